package survey

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/conductor/conductor/runtime/process"
)

const installTimeout = 30 * time.Minute

// way is how one package manager puts a tool in a folder.
type way struct {
	commands [][]string
	env      []string
	// bin is where the program ends up, within the folder.
	bin string
}

func (w way) manager() string { return w.commands[0][0] }

// ways lists those that fetch a built program first. None links files to the
// manager's cache, through which an agent could rewrite them.
func (t Tool) ways(folder string) (ways []way) {
	bin, pinned := filepath.Join(folder, "bin"), t.PyPI+"=="+t.Version
	if t.NPM != "" {
		install := []string{"npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", "--save-exact", t.NPM + "@" + t.Version}
		ways = append(ways, way{commands: [][]string{append(install, t.Peers...)}, bin: "node_modules/.bin"})
	}
	if t.PyPI != "" {
		ways = append(ways,
			way{[][]string{{"uv", "tool", "install", pinned}}, []string{"UV_TOOL_DIR=" + folder, "UV_TOOL_BIN_DIR=" + bin, "UV_LINK_MODE=copy"}, "bin"},
			way{[][]string{{"pipx", "install", pinned}}, []string{"PIPX_HOME=" + folder, "PIPX_BIN_DIR=" + bin, "PIPX_MAN_DIR=" + filepath.Join(folder, "man"), "UV_LINK_MODE=copy"}, "bin"})
	}
	if t.Conda != "" {
		create := []string{"micromamba", "create", "--yes", "--quiet", "--always-copy", "--prefix", filepath.Join(folder, "env"), "--override-channels", "--channel", "conda-forge", t.Conda + "==" + t.Version}
		ways = append(ways, way{commands: [][]string{create}, bin: "env/bin"})
	}
	if t.PyPI != "" {
		scripts := "env/bin"
		if runtime.GOOS == "windows" {
			scripts = "env/Scripts"
		}
		ways = append(ways, way{commands: [][]string{{"python3", "-m", "venv", "env"}, {filepath.Join(folder, scripts, "python"), "-m", "pip", "install", "--quiet", pinned}}, bin: scripts})
	}
	if t.Go != "" {
		ways = append(ways, way{[][]string{{"go", "install", t.Go + "@v" + t.Version}}, []string{"GOBIN=" + bin, "GOFLAGS=-trimpath", "CGO_ENABLED=0", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}, "bin"})
	}
	return ways
}

// usableWays keeps the ways whose manager this machine has.
func (t Tool) usableWays(folder string) (usable []way, err error) {
	var absent []string
	for _, way := range t.ways(folder) {
		if _, err := exec.LookPath(way.manager()); err == nil {
			usable = append(usable, way)
		} else {
			absent = append(absent, way.manager())
		}
	}
	switch {
	case len(usable) > 0:
		return usable, nil
	case len(absent) == 0:
		return nil, fmt.Errorf("conductor cannot install %s; %s", t.Name, t.Manual)
	}
	return nil, fmt.Errorf("installing %s needs %s on PATH", t.Name, strings.Join(absent, " or "))
}

// CanInstall returns what keeps Install from trying, or nil.
func (t Tool) CanInstall() error {
	_, err := t.usableWays("")
	return err
}

// Install puts the pinned version in conductor's own folder, unless it is there, and
// returns its path. It tries each package manager on PATH until one succeeds, and
// writes what they print to log. One that is cut short leaves the tool missing.
func (t Tool) Install(ctx context.Context, log io.Writer) (string, error) {
	if path, ok := t.Installed(); ok {
		return path, nil
	}
	folder, err := t.folder()
	if err != nil {
		return "", err
	}
	ways, err := t.usableWays(folder)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("wait for another install of %s: %w", t.Name, err)
	}
	defer func() { _ = lock.Close() }() // the lock ends with the process in any case
	var failures []error
	for _, way := range ways {
		if _, ok := t.Installed(); ok || ctx.Err() != nil {
			break
		}
		if err := t.installBy(ctx, way, folder, log); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", way.manager(), err), os.RemoveAll(folder))
		}
	}
	if path, ok := t.Installed(); ok {
		return path, nil
	}
	return "", fmt.Errorf("install %s %s: %w", t.Name, t.Version, errors.Join(slices.Concat(failures, []error{ctx.Err()})...))
}

// installBy works in the tool's folder, so that no setting of the project applies.
func (t Tool) installBy(ctx context.Context, way way, folder string, log io.Writer) error {
	if err := errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)); err != nil {
		return err
	}
	site := process.Site{Dir: folder, Env: process.Environ(), Owner: fmt.Sprintf("install-%d/%s", os.Getpid(), t.Name)}
	for _, argv := range way.commands {
		fmt.Fprintln(log, strings.Join(argv, " "))
		if err := site.Run(ctx, process.Command{Argv: argv, Env: way.env, Stdout: log, Stderr: log}); err != nil {
			return err
		}
	}
	program := filepath.Join(way.bin, t.Name)
	if _, err := exec.LookPath(filepath.Join(folder, program)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, receipt), []byte(program), 0o600)
}
