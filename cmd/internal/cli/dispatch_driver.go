package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
	"github.com/conductor/conductor/stdlib/plugin"
)

// sessionOrder is a command that a person has typed in Claude Code.
type sessionOrder struct {
	Session dispatch.Session
	// Args is as on the command line, and Input stands for stdin.
	Args  []string
	Input string
}

// startDriver returns once a conductor in the background has the desk.
func startDriver(desk dispatch.Desk, self string, order sessionOrder) error {
	if err := plugin.CheckInstalled(os.Getenv(pluginVariable)); err != nil {
		return err
	}
	output, err := desk.Clear()
	if err != nil {
		return err
	}
	order.Session.PID, _ = strconv.Atoi(os.Getenv(pidVariable)) // without it, the driver outlives a killed session by its patience
	order.Session.Plugin, order.Session.Patience = os.Getenv(pluginVariable), dispatch.Patience
	_, err = process.StartBackground(process.Background{Argv: []string{self, "dispatch", "drive"}, Output: output}, order)
	return err
}

// serveSession runs an ordinary command, whose questions and calls go to a session.
func (a *app) serveSession(ctx context.Context) error {
	start, err := process.Backgrounded[sessionOrder]()
	if err != nil {
		return err
	}
	order := start.Order
	desk, err := deskOf(order.Session.ID)
	if err == nil {
		a.driver, err = dispatch.Attach(ctx, desk, order.Session, a.signals.cancel)
	}
	// The run's programs are not the plugin's hooks, and may send the session no message.
	for _, name := range []string{pluginVariable, "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN"} {
		err = errors.Join(err, os.Unsetenv(name))
	}
	if start.Ready(err); err != nil {
		return err
	}
	a.in = bufio.NewReader(strings.NewReader(order.Input))
	root := a.rootCommand()
	root.SetArgs(withLongFlags(root, order.Args))
	if err := root.ExecuteContext(ctx); err != nil {
		a.fail(ctx, err)
	}
	return errors.Join(a.log.Flush(), a.out.Flush(), a.driver.Close()) // the session reads all once the desk is let go
}

// inSession has the session, if there is one, do the calls that would start Claude Code.
func (a *app) inSession(engine *local.Engine) *local.Engine {
	if a.driver != nil {
		kind := a.driver.Kind(func(run string) dispatch.Folders { // the copies of its other repositories are among its worktrees
			return dispatch.Folders{Readable: []string{engine.Store.LogDir(run), engine.Store.WorktreeRoot(run)}, Checkout: engine.Checkout}
		})
		engine.Kinds[kind.Schema.Kind] = kind
		engine.Through = "" // no tool call started this, but a person's own command
	}
	return engine
}

// heldByOtherSession reports whether a run could not be opened because a session other
// than the one around this process conducts it.
func heldByOtherSession(w *workplace, openErr error) bool {
	busy, isBusy := errors.AsType[*store.BusyError](openErr)
	if !isBusy {
		return false
	}
	session := dispatch.DrivenBy(w.Store.Home, busy.PID)
	return session != "" && session != os.Getenv(sessionVariable)
}
