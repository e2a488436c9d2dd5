// Package container runs a project's commands in the user's own container.
//
// The engine's client needs the socket that the sandbox hides, so it runs outside. It
// is given nothing that an agent can write: it starts in the policy's folder, with the
// user's environment, and whatever belongs to the command goes to the container alone.
package container

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/process"
)

// Site is a container with a worktree in it. Each path is the same inside as outside.
type Site struct {
	*compiler.Container
	// Client is where the engine's program runs.
	Client process.Site
	// Project is compose's name for the services of this site, which runs one command at a time.
	Project string
	// Dir is the worktree, and Home a folder that lasts from one command to the next.
	Dir, Home string
	// Writable and Readable are further paths to mount.
	Writable, Readable []string
	// Env has NAME=VALUE, or a NAME whose value the client's environment has.
	Env []string
}

// inside runs a command, and leaves a file that says how it ended. Exit codes alone
// cannot tell: docker's own is 125, compose's is 1, and a detached container gives 0.
const inside = `if ! test -O "${0%/*}"; then
  echo "The container's user, $(id -u), does not own the worktree. Add --user to the container setting; rootless Docker and Podman need --user=0." >&2
  exit 125
fi
. "$0.env"
if "$@"; then : >"$0.passed"; else code=$?; : >"$0.failed"; exit $code; fi`

// Run is process.Site.Run in a new container, which is gone when it returns. If the
// command did not run there to its end, the error is a process.ErrNotRun.
func (s Site) Run(ctx context.Context, command process.Command) error {
	name := "conductor-" + strings.ToLower(rand.Text())
	mark := filepath.Join(s.Home, name)
	argv, err := s.arguments(name)
	defer os.Remove(mark + ".env") //nolint:errcheck // the folder is private, and goes with the worktree
	if err = errors.Join(err, os.MkdirAll(s.Home, 0o700), os.WriteFile(mark+".env", exports(command.Env), 0o600)); err != nil {
		return fmt.Errorf("%w: %w", process.ErrNotRun, err)
	}
	remove, err := s.removeLater(name)
	if err != nil {
		return err
	}
	command.Argv, command.Env = slices.Concat(argv, []string{"sh", "-c", inside, mark}, command.Argv), nil
	err = s.Client.Run(ctx, command)
	remove()
	passed, failed := os.Remove(mark+".passed") == nil, os.Remove(mark+".failed") == nil
	switch {
	case err == nil && passed && !failed, err != nil && (failed || ctx.Err() != nil):
		return err
	case err == nil:
		return fmt.Errorf("%w: %s exited 0, but the command did not; it must not detach, and the image's entry point must hand on its arguments and their exit code", process.ErrNotRun, s.Engine[0])
	}
	return fmt.Errorf("%w: %s: %s", process.ErrNotRun, s.Engine[0], err.Error()) // not wrapped, since the exit code is not the command's
}

// exports writes a command's own variables as a script. They may be secrets, which the
// client's arguments would show to every user of the machine.
func exports(env []string) []byte {
	var script []byte
	for _, entry := range env {
		script = fmt.Appendf(script, "export '%s'\n", strings.ReplaceAll(entry, "'", `'\''`))
	}
	return script
}

// arguments puts defaults before the user's options and the rest after, since the last wins.
func (s Site) arguments(name string) ([]string, error) {
	argv := append(s.engine(), "run", "-e", "HOME="+s.Home)
	if os.Getuid() >= 0 && !s.IsPodman() { // rootless Podman's root is the user already
		argv = append(argv, "--user", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid()))
	}
	plainStreams := "-i"
	if s.IsCompose() {
		plainStreams = "-T"
	}
	argv = slices.Concat(argv, s.Options, []string{"--rm", plainStreams, "--name", name, "-w", s.Dir})
	writable := append([]string{s.Dir, s.Home}, s.Writable...)
	for i, path := range slices.Concat(writable, s.Readable) {
		if strings.Contains(path, ":") {
			return nil, fmt.Errorf("%s cannot be mounted, since its name has a colon", path)
		}
		mount := path + ":" + path
		if i >= len(writable) {
			mount += ":ro"
		}
		argv = append(argv, "-v", mount)
	}
	for _, entry := range s.Env {
		argv = append(argv, "-e", entry)
	}
	return append(argv, s.Image), nil
}

// engine keeps compose away from the user's own project, which may be up.
func (s Site) engine() []string {
	if s.IsCompose() {
		return slices.Concat(s.Engine, []string{"-p", s.Project})
	}
	return slices.Clone(s.Engine)
}
