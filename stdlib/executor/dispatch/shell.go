package dispatch

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/conductor/conductor/runtime/process"
)

var errWithdrawn = errors.New("your step is over, so nothing more is run for it. Stop now")

// withoutInherited leaves only the name of each entry that this process has too.
func withoutInherited(env []string) (short []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if own, set := os.LookupEnv(name); set && own == value {
			entry = name
		}
		short = append(short, entry)
	}
	return short
}

// withInherited undoes withoutInherited, in another process of the same session.
func withInherited(short []string) (env []string) {
	for _, entry := range short {
		if strings.Contains(entry, "=") {
			env = append(env, entry)
		} else if value, set := os.LookupEnv(entry); set {
			env = append(env, entry+"="+value)
		}
	}
	return env
}

// Shell runs a subagent's command as an executor would: in the worktree and its sandbox,
// without the user's credentials. It ends the command if the ticket is withdrawn.
func (d Desk) Shell(ctx context.Context, ticketID, script string, stdout, stderr io.Writer) (exitCode int, err error) {
	t := d.find(func(t *ticket) bool { return t.ID == ticketID && t.stage() == working })
	if t == nil {
		return 0, errWithdrawn
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		await(ctx, func() bool { return !t.has(ticketFile) || !d.Driven() })
		cancel(errWithdrawn)
	}()
	shell := "bash"
	if _, err := exec.LookPath(shell); err != nil {
		shell = "sh"
	}
	site := t.Site
	site.Env = withInherited(site.Env)
	err = site.Run(ctx, process.Command{Argv: []string{shell, "-c", script}, Stdout: stdout, Stderr: stderr})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return exit.ExitCode(), nil
	}
	return 0, err
}
