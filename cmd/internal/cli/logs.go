package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/worker"
)

// logDocument is what `logs --json` prints.
type logDocument struct {
	FormatVersion int             `json:"format_version"`
	RunID         string          `json:"run_id"`
	Events        []machine.Event `json:"events"`
	Logs          []attemptLog    `json:"logs"`
}

type attemptLog struct {
	Node    string `json:"node"`
	Attempt int    `json:"attempt"`
	Path    string `json:"path"`
	// Text is given only when a node is named.
	Text string `json:"text,omitempty"`
}

func (a *app) logsCommand() *cobra.Command {
	var prompts bool
	command := &cobra.Command{
		Use:   "logs [NODE]",
		Short: "Show what happened in a run, with all that its steps printed",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.logs(cmd.Context(), args, prompts) },
	}
	command.Flags().BoolVar(&prompts, "prompts", false, "show what agents were told, in place of what they printed")
	return a.withRunFlag(command)
}

func (a *app) logs(ctx context.Context, args []string, prompts bool) error {
	w, run, err := a.readRun(ctx, nil)
	if err != nil {
		return err
	}
	attempts, only, err := attemptsOf(run.State, args)
	if err != nil {
		return err
	}
	document := logDocument{FormatVersion: report.FormatVersion, RunID: run.ID, Events: []machine.Event{}, Logs: []attemptLog{}}
	// The story is told in a second replay, now that the first has accepted the journal.
	_, err = w.Store.Read(run.ID, func(event machine.Event, state *machine.State) {
		if only != nil && !slices.Contains(only, event.Node) {
			return
		}
		if event.Pin = nil; a.json {
			document.Events = append(document.Events, event)
		} else {
			a.out.Event(event, state)
		}
	})
	pathOf := worker.LogPath
	if prompts {
		pathOf = worker.PromptPath
	}
	for _, attempt := range attempts {
		attempt.Path = pathOf(w.Store.LogDir(run.ID), attempt.Node, attempt.Attempt)
		err = errors.Join(err, a.addLog(&document, attempt, only != nil))
	}
	if err != nil || !a.json {
		return err
	}
	return view.JSON(a.out, document)
}

// attemptsOf lists the attempts of the node that args names and of its panel's members, or of all.
func attemptsOf(state *machine.State, args []string) (attempts []attemptLog, only []string, err error) {
	add := func(node string, count int) {
		for attempt := 1; attempt <= count && (only == nil || slices.Contains(only, node)); attempt++ {
			attempts = append(attempts, attemptLog{Node: node, Attempt: attempt})
		}
	}
	if len(args) > 0 && (args[0] == runtime.ShaperNode || args[0] == runtime.ClassifierNode) {
		only = args
	} else if len(args) > 0 {
		node, err := namedNode(state, args[0])
		if err != nil {
			return nil, nil, err
		}
		only = []string{node.ID}
		for _, seat := range node.Seats {
			only = append(only, seat.ID)
		}
	}
	add(runtime.ShaperNode, state.Pin.Shaping.Calls)
	add(runtime.ClassifierNode, state.Pin.Classification.Spend.Calls)
	for node := range state.EveryNode() {
		add(node.ID, node.Attempts)
	}
	return attempts, only, nil
}

func (a *app) addLog(document *logDocument, attempt attemptLog, withText bool) error {
	file, err := os.Open(attempt.Path)
	if errors.Is(err, os.ErrNotExist) { // it printed nothing
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if !a.json {
		a.out.Textf("")
		a.out.Heading(fmt.Sprintf("%s, attempt %d", attempt.Node, attempt.Attempt))
		return a.out.Copy(file)
	}
	if withText {
		text, err := os.ReadFile(attempt.Path)
		if err != nil {
			return err
		}
		attempt.Text = string(text)
	}
	document.Logs = append(document.Logs, attempt)
	return nil
}
