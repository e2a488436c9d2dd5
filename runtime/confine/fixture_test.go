//go:build linux

package confine_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/process"
)

// secret is in every made-up credential.
const secret = "made-up-secret"

// project is a user's home, checkout and remote, with a worktree for a job.
// Scripts find them in $HOME, $CHECKOUT, $REMOTE, $STATE and $WORKTREE.
type project struct {
	testing.TB
	root, home, checkout string
	config               confine.Config
	ws                   confine.Workspace
	credentials          []string
}

const makeCheckout = `
	git init -q -b main "$CHECKOUT" && cd "$CHECKOUT"
	echo one > file && git add . && git commit -qm first
	echo two > file && git commit -qam second
	git branch packed && git pack-refs --all
	git clone -q --bare . "$REMOTE" && git remote add origin "$REMOTE" && git fetch -q`

// newProject replaces the environment, then runs any scripts before it adds the worktree.
func newProject(tb testing.TB, scripts ...string) *project {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "CI" {
			tb.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	p := &project{TB: tb, root: root, home: root + "/home", checkout: root + "/home/src/app"}
	state := p.home + "/.local/state/conductor"
	p.ws = confine.Workspace{Dir: state + "/worktrees/job", GitDir: p.checkout + "/.git/worktrees/job", Scratch: state + "/scratch/job"}
	p.config = confine.Config{CommonDir: p.checkout + "/.git", Protected: []string{p.checkout, state, root + "/remote.git"}}
	for name, value := range map[string]string{
		"HOME": p.home, "CHECKOUT": p.checkout, "REMOTE": root + "/remote.git", "STATE": state, "WORKTREE": p.ws.Dir,
		"GIT_CONFIG_NOSYSTEM": "1", "XDG_RUNTIME_DIR": root + "/run",
	} {
		tb.Setenv(name, value)
	}
	p.outside(`mkdir -p "$STATE/scratch/job"; echo record > "$STATE/journal.jsonl"
		printf '[user]\nname = Test\nemail = test@example.com\n' > ~/.gitconfig` + makeCheckout + "\n" +
		strings.Join(scripts, "\n") + `
		git -C "$CHECKOUT" worktree add -q --detach "$WORKTREE"`)
	return p
}

// newConfinedProject skips the test where there is no sandbox, except in CI.
func newConfinedProject(tb testing.TB, scripts ...string) *project {
	tb.Helper()
	if reason := confine.Unavailable(tb.Context(), compiler.Sandbox{}); reason != "" {
		need.Met(tb, errors.New(reason))
	}
	return newProject(tb, scripts...)
}

func run(ctx context.Context, site process.Site, script string) (string, error) {
	output := process.Tail{Limit: 1 << 20}
	err := site.Run(ctx, process.Command{Argv: []string{"sh", "-ec", script}, Stdout: &output, Stderr: &output})
	return output.String(), err
}

func (p *project) mustRun(site process.Site, script string) string {
	p.Helper()
	output, err := run(p.Context(), site, script)
	if err != nil {
		p.Fatalf("%s\n%v: %s", script, err, output)
	}
	return output
}

// outside runs a script as the user, and returns all that it printed.
func (p *project) outside(script string) string {
	p.Helper()
	return p.mustRun(process.Site{Dir: p.root, Env: os.Environ(), Owner: p.root}, script)
}

// inside runs a script as a job, and returns all that it printed.
func (p *project) inside(script string) string {
	p.Helper()
	return p.mustRun(p.site(), script)
}

func (p *project) site() process.Site {
	p.Helper()
	prefix, err := confine.New(p.Context(), p.config).Prefix(p.ws, p.credentials)
	if err != nil {
		p.Fatal(err)
	}
	return process.Site{Dir: p.ws.Dir, Env: confine.Environ(os.Environ(), p.config.Policy.PassEnv), Owner: p.root, Sandbox: prefix}
}

// collect uses a new Sandbox, as an engine does after a crash.
func (p *project) collect() {
	p.Helper()
	if err := confine.New(p.Context(), p.config).Collect(p.Context(), p.ws); err != nil {
		p.Fatal(err)
	}
}

func (p *project) equal(got, want string) {
	p.Helper()
	if got != want {
		p.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// contents describes every file of the project, but for the sandbox's own.
func (p *project) contents() map[string]string {
	p.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(p.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if path == p.ws.Scratch {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path) // a folder has none
		files[path] = fmt.Sprintf("%s %q", info.Mode(), content)
		return nil
	})
	if err != nil {
		p.Fatal(err)
	}
	return files
}
