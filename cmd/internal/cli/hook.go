package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/toolguard"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

func (a *app) hookCommand() *cobra.Command {
	handlers := map[string]toolguard.Handler{
		"session-start": (*toolguard.Guard).SessionStart, "pre-tool-use": (*toolguard.Guard).BeforeTool, "post-tool-use": (*toolguard.Guard).AfterTool,
	}
	return &cobra.Command{
		Use:       "hook session-start | pre-tool-use | post-tool-use",
		Short:     "Answer one of Claude Code's hooks",
		Long:      "Answer one of Claude Code's hooks, whose event comes as JSON on stdin. The plugin calls this.",
		ValidArgs: []string{"session-start", "pre-tool-use", "post-tool-use"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(cmd *cobra.Command, args []string) error { return a.hook(cmd.Context(), handlers[args[0]]) },
	}
}

func readEvent[T any](stdin io.Reader) (event T, err error) {
	err = json.NewDecoder(io.LimitReader(stdin, 64<<20)).Decode(&event)
	// Another tool may give one of the same names another type. The other fields are still read.
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!ok || mismatch.Field == "") {
		return event, fmt.Errorf("stdin must hold a hook's event, as Claude Code writes it: %w", err)
	}
	return event, nil
}

// hook exits with 0 or 1, and never with the 2 by which Claude Code would block the tool.
func (a *app) hook(ctx context.Context, handle toolguard.Handler) error {
	event, eventErr := readEvent[toolguard.Event](a.in)
	home, err := store.Home()
	if err = errors.Join(eventErr, err); err != nil {
		return err
	}
	dir, _ := here() // only for an event that names no folder
	event.Dir = cmp.Or(event.Dir, dir)
	guard := &toolguard.Guard{
		Home: home, Compile: a.compiler.Compile, SessionDir: os.Getenv("CLAUDE_PROJECT_DIR"),
		Engine: func(runs *store.Store) *local.Engine { return &local.Engine{Store: runs, Log: hclog.NewNullLogger()} },
	}
	if desk, err := dispatch.DeskOf(home, event.Session); err == nil {
		guard.Conducted = desk.Conducting()
		event.Dir = cmp.Or(desk.WorktreeOf(event.AgentID), event.Dir) // Claude Code takes a subagent to be in the checkout
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	if reply := handle(guard, ctx, event); reply != nil {
		return view.JSON(a.out, reply)
	}
	return nil
}
