// Package process runs the programs of a run, and sees to it that they and
// their descendants end.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/lang"
)

// grace is how long a program has to end after it is asked to, and how long
// its output is read after it has exited.
const grace = 2 * time.Second

// ownerVariable is inherited by every descendant, whatever group or session it
// moves to, so that Sweep can find it even after conductor itself was killed.
const ownerVariable = "CONDUCTOR_OWNER"

// Site is where, and on whose behalf, programs run.
type Site struct {
	Dir string
	// Env is the whole environment.
	Env []string
	// Owner marks the programs for Sweep. It is a path such as "RUN/NODE".
	Owner string
	// Sandbox goes in front of each command's arguments, to confine it. On Linux
	// it is taken to run the command as its child, and is spared the SIGTERM.
	Sandbox []string
}

// Command is one program to run. A nil stream is the null device.
type Command struct {
	Argv []string
	// Env is added to the site's environment.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs a command to its end, then kills what is left of its process group.
// When ctx is done the program gets SIGTERM, and SIGKILL after a short grace;
// Run then returns the context's cause. A non-zero exit is an *exec.ExitError.
func (s Site) Run(ctx context.Context, command Command) error {
	argv := slices.Concat(s.Sandbox, command.Argv)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = s.Dir
	cmd.Env = slices.Concat(s.Env, command.Env, []string{"PWD=" + s.Dir, ownerVariable + "=" + s.Owner + "/"})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, command.Stdout, command.Stderr
	Isolate(cmd)
	cmd.Cancel = func() error { return terminateGroup(cmd.Process) }
	if len(s.Sandbox) > 0 {
		cmd.Cancel = func() error { return terminateSandboxed(cmd.Process) }
		// A sandbox dies with the thread that started it, so that one must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}

	err := RunWhole(cmd)
	if cmd.Process != nil {
		killGroup(cmd.Process)
	}
	switch {
	case ctx.Err() != nil && err != nil:
		return errors.Join(context.Cause(ctx), Sweep(s.Owner))
	case errors.Is(err, exec.ErrWaitDelay): // it exited 0 and left a child holding its output
		return Sweep(s.Owner)
	}
	return err
}

// RunAndSweep is Run that also ends what the command left outside its process group.
func (s Site) RunAndSweep(ctx context.Context, command Command) error {
	err := s.Run(ctx, command)
	if left := Sweep(s.Owner); left != nil {
		return errors.Join(err, left)
	}
	return err
}

// ErrNotRun says that a container gave no outcome of the command that it was to run.
var ErrNotRun = errors.New("the container did not run it")

// CouldNotStart reports whether err means that a program was missing or not
// executable, as opposed to having run and failed. A shell reports that with
// the exit codes 126 and 127.
func CouldNotStart(err error) bool {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode() == 126 || exit.ExitCode() == 127
	}
	_, notFound := errors.AsType[*exec.Error](err)
	_, notRunnable := errors.AsType[*os.PathError](err)
	return notFound || notRunnable || errors.Is(err, ErrNotRun)
}

// Environ returns this process's environment without the variables that tie git
// to one repository. They are set inside git hooks, and would send the work of
// a worktree to the user's checkout. It also leaves out the values of a policy's
// variables, which may be sensitive.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name) || strings.HasPrefix(name, lang.EnvPrefix)
	})
}

var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
}
