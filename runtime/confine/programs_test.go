//go:build linux

package confine_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/process"
)

// TestMain lets this program play a second engine.
func TestMain(m *testing.M) {
	ctx := context.Background()
	switch {
	case len(os.Args) == 2 && os.Args[1] == "probe":
		fmt.Print(confine.Unavailable(ctx, compiler.Sandbox{}))
	case len(os.Args) > 2 && os.Args[1] == "engine":
		site := process.Site{Dir: "/", Env: os.Environ(), Owner: os.Getenv("HOME"), Sandbox: os.Args[3:]}
		if err := site.Run(ctx, process.Command{Argv: []string{"sh", "-c", os.Args[2]}, Stdout: os.Stdout}); err != nil {
			fmt.Println(err)
		}
	default:
		m.Run()
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGoBuildUsesItsCache(t *testing.T) {
	need.Program(t, "go")
	p := newConfinedProject(t)
	p.inside(`printf 'module example.com/sum\n' > go.mod; printf 'package sum\nfunc Sum(a, b int) int { return a + b }\n' > sum.go; go build ./...`)
	p.equal(p.inside(`go list -f '{{.Stale}}' .`), "false")
	p.outside(`ls ~/.cache/go-build/*/*-d`)
}

func TestNpmInstallAndLoopback(t *testing.T) {
	need.Program(t, "npm")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
	defer server.Close()
	p := newConfinedProject(t)
	p.equal(p.inside(`mkdir package; echo '{"name": "get", "version": "1.0.0"}' > package/package.json
		echo 'module.exports = url => fetch(url).then(r => r.text())' > package/index.js; tar czf get.tgz package
		echo '{}' > package.json; npm install --silent --offline --no-audit --no-update-notifier ./get.tgz
		node --no-warnings -e 'require("get")("`+server.URL+`").then(console.log)'`), "served")
	p.outside(`test -d ~/.npm/_cacache`)
}

func TestHomeStaysWritable(t *testing.T) {
	p := newConfinedProject(t, `mkdir ~/.claude; echo '{}' > ~/.claude/settings.json; echo old > ~/.claude/.credentials.json`)
	p.credentials = []string{"ANTHROPIC_API_KEY"}
	// A link, unlike mv, fails if the two folders are on different mounts.
	p.inside(`echo new > ~/token; ln -f ~/token ~/.claude/.credentials.json`)
	p.equal(p.outside(`cat ~/.claude/.credentials.json`), "new")
}

func TestStdinEnvironmentAndExitCodesPassThrough(t *testing.T) {
	p := newConfinedProject(t)
	site := p.site()
	var output strings.Builder
	for _, command := range []process.Command{
		{Argv: []string{"cat"}, Stdin: strings.NewReader("in "), Stdout: &output},
		{Argv: []string{"printenv", "odd.name"}, Env: []string{"odd.name=kept"}, Stdout: &output},
	} {
		if err := site.Run(t.Context(), command); err != nil {
			t.Fatal(err)
		}
	}
	p.equal(output.String(), "in kept\n")

	for want, argv := range map[int][]string{127: {"no-such-program"}, 126: {"./file"}, 3: {"sh", "-c", "exit 3"}} {
		err := site.Run(t.Context(), process.Command{Argv: argv, Env: []string{"PATH=/usr/bin:/bin"}})
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != want {
			t.Errorf("%q: got %v, want exit %d", argv, err, want)
		}
	}
}

// stubborn leaves a process that holds standard output, and that neither a
// signal to the group nor Sweep would find.
const stubborn = `mkfifo ~/ready; env -i HOME="$HOME" setsid sh -c 'trap "" TERM; echo > ~/ready; exec sleep 60' & read _ < ~/ready; echo ready; `

// watchedOutput returns a pipe that reaches its end once all its holders are gone.
func watchedOutput(t *testing.T) (*bufio.Reader, *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	if err := r.SetReadDeadline(time.Now().Add(30 * time.Second)); err != nil {
		t.Fatal(err)
	}
	return bufio.NewReader(r), w
}

func rest(t *testing.T, r io.Reader, w io.Closer) string {
	t.Helper()
	_ = w.Close()
	output, err := io.ReadAll(r)
	if err != nil {
		t.Fatalf("a process outlived its sandbox: %v", err)
	}
	return string(output)
}

func TestNothingOutlivesTheCommand(t *testing.T) {
	p := newConfinedProject(t)
	r, w := watchedOutput(t)
	if err := p.site().Run(t.Context(), process.Command{Argv: []string{"sh", "-c", stubborn}, Stdout: w}); err != nil {
		t.Fatal(err)
	}
	p.equal(rest(t, r, w), "ready\n")
}

func TestNothingOutlivesAKilledEngine(t *testing.T) {
	p := newConfinedProject(t)
	r, w := watchedOutput(t)
	engine := exec.Command(self(t), append([]string{"engine", stubborn + "wait"}, p.site().Sandbox...)...)
	engine.Stdout = w
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := r.ReadString('\n')
	_, _ = engine.Process.Kill(), engine.Wait()
	p.equal(line+rest(t, r, w), "ready\n")
}

func TestCancelledProgramGetsItsGrace(t *testing.T) {
	p := newConfinedProject(t)
	r, w := watchedOutput(t)
	ctx, cancel := context.WithCancel(t.Context())
	site, done := p.site(), make(chan error)
	go func() {
		done <- site.Run(ctx, process.Command{Argv: []string{"sh", "-c", `trap 'sleep 0.2; echo saved; exit 1' TERM; ` + stubborn + "wait"}, Stdout: w})
	}()
	line, _ := r.ReadString('\n')
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("Run = %v", err)
	}
	p.equal(line+rest(t, r, w), "ready\nsaved\n")
}

func TestNestedEngineWorksOrSaysWhyNot(t *testing.T) {
	p := newConfinedProject(t)
	site := p.site()
	if reason := p.mustRun(site, "'"+self(t)+"' probe"); reason != "" {
		if !strings.Contains(reason, "cannot start a sandbox here (bwrap: ") {
			t.Errorf("reason = %q", reason)
		}
		return
	}
	p.equal(p.mustRun(site, `bwrap --unshare-pid --bind / / --proc /proc --dev /dev sh -c 'test -w "$CHECKOUT" || echo read-only'`), "read-only")
}

func TestMissingBubblewrapIsExplained(t *testing.T) {
	probe := exec.Command(self(t), "probe")
	probe.Env = []string{"PATH=" + t.TempDir()}
	if reason, err := probe.Output(); err != nil || !strings.Contains(string(reason), "install the bubblewrap package") {
		t.Errorf("reason = %q, %v", reason, err)
	}
}

func BenchmarkJob(b *testing.B) {
	p := newConfinedProject(b, `cd; mkdir -p .ssh .aws .config/gh .claude; touch .bashrc .profile .netrc .claude/settings.json`)
	sandbox, confined := confine.New(b.Context(), p.config), p.site()
	start := func(site process.Site, argv ...string) error {
		return site.Run(b.Context(), process.Command{Argv: argv})
	}
	measure := func(name string, step func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := step(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("start unconfined", func() error { return start(process.Site{Dir: p.ws.Dir}, "true") })
	measure("start confined", func() error { return start(confined, "true") })
	measure("prefix", func() error { _, err := sandbox.Prefix(p.ws, nil); return err })
	measure("collect nothing", func() error { return sandbox.Collect(b.Context(), p.ws) })
	measure("commit and collect", func() error {
		return errors.Join(start(confined, "sh", "-c", "echo >> file; git commit -qam more"), sandbox.Collect(b.Context(), p.ws))
	})
	p.outside(`cd "$CHECKOUT"; seq 10000 | xargs touch; git add .`)
	measure("observe 10000 files", func() error {
		_, err := confine.Observe(b.Context(), p.config.CommonDir, p.checkout, nil)
		return err
	})
}
