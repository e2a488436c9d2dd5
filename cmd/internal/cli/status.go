package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

func (a *app) readRun(ctx context.Context, visit func(machine.Event, *machine.State)) (*workplace, *store.Snapshot, error) {
	w, id, err := a.findRun(ctx)
	if err != nil {
		return nil, nil, err
	}
	run, err := w.Store.Read(id, visit)
	return w, run, err
}

func noteDrift(status *report.Status, state *machine.State) {
	location, err := project.Find(state.Place.PolicyDir, state.Place.Policy)
	if err != nil { // it is gone, so all of it has drifted
		location = project.Location{Dir: state.Place.PolicyDir}
	}
	status.PolicyDrift = location.Drift(state.Plan.Sources)
}

func (a *app) showRun(status *report.Status, state *machine.State, everyNode bool) error {
	noteDrift(status, state)
	_ = a.log.Flush() // progress comes before the result
	if a.driver != nil {
		a.driver.SumsUp()
	}
	return show(a, status, func() {
		a.out.Summary(status, a.gitCommand, everyNode)
		if a.driver != nil && !status.Status.Over() {
			a.out.Textf("\nTo go on here, type %s in place of conductor.", dispatch.Command)
		}
	})
}

func (a *app) statusCommand() *cobra.Command {
	var watch bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show how a run stands, and what to do next",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if watch {
				return a.watch(cmd.Context())
			}
			w, id, err := a.findRunToShow(cmd.Context())
			if err != nil {
				return err
			}
			status, run, err := w.Status(cmd.Context(), id, w.repo)
			if err != nil {
				return err
			}
			if run.Driven {
				a.warnIfStuck(cmd.Context(), w, run.State)
			}
			return a.showRun(status, run.State, true)
		},
	}
	command.Flags().BoolVar(&watch, "watch", false, "follow the run until it stops, and exit as apply would")
	return a.withRunFlag(command)
}

func (a *app) runsCommand() *cobra.Command {
	var fetch bool
	command := &cobra.Command{
		Use:   "runs",
		Short: "List this project's runs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := a.workplace(cmd.Context())
			if err != nil {
				return err
			}
			if _, err := a.refreshAll(cmd.Context(), w, fetch); err != nil {
				return err
			}
			runs, err := w.Store.List()
			if err != nil {
				return err
			}
			document := struct {
				FormatVersion int            `json:"format_version"`
				Runs          []report.Entry `json:"runs"`
			}{report.FormatVersion, runs}
			return show(a, document, func() {
				if len(runs) == 0 {
					a.out.Textf("There are no runs here yet.")
				} else {
					a.out.Runs(runs)
				}
			})
		},
	}
	command.Flags().BoolVar(&fetch, "fetch", false, fetchUsage)
	return command
}
