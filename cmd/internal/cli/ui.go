package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/cmd/internal/web"
	"github.com/conductor/conductor/runtime/report"
)

func (a *app) uiCommand() *cobra.Command {
	var (
		port  int
		fetch bool
	)
	command := &cobra.Command{
		Use:   "ui",
		Short: "Serve a page with the policy and the runs, where you can also approve",
		Long: "Serve a page with the policy, every run and figures across them, until Ctrl-C. Only this machine can reach it,\n" +
			"and only with the link that is printed. Whoever has that link can approve a run, so never give it to an agent.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseAgents(); err != nil {
				return err
			} else if agent := enclosingAgent(); agent != "" {
				return fmt.Errorf("only a person may have the page's link, which approves runs, and this command was started from inside %s.\n"+
					"Ask the user to run it in a terminal of their own", agent)
			}
			w, workErr := a.workplace(cmd.Context())
			self, selfErr := os.Executable()
			dir, hereErr := here()
			if err := errors.Join(workErr, selfErr, hereErr); err != nil {
				return err
			}
			if w.repo != nil {
				dir = w.repo.Dir
			}
			site, err := a.refreshAll(cmd.Context(), w, fetch)
			if err != nil {
				return err
			}
			server := web.Server{Runs: a.runsOf(w), Project: filepath.Base(dir), Policy: a.policyPages(), Program: self, Env: personsEnvironment()}
			go keepFresh(cmd.Context(), w, site, &server.Behind)
			return server.Serve(cmd.Context(), port, a.showLink)
		},
	}
	command.Flags().IntVar(&port, "port", 0, "listen on port `N` of 127.0.0.1 (default: any that is free)")
	command.Flags().BoolVar(&fetch, "fetch", false, fetchUsage)
	return a.withPolicyFlag(command)
}

func (a *app) runsOf(w *workplace) *web.Runs { return &web.Runs{Engine: w.Engine, Git: a.gitCommand} }

func (a *app) showLink(url string) error {
	a.log.Textf("Open this link. It lets you approve runs, so keep it from agents. Ctrl-C stops the page, and no run.")
	document := struct {
		FormatVersion int    `json:"format_version"`
		URL           string `json:"url"`
	}{report.FormatVersion, url}
	return errors.Join(a.log.Flush(), show(a, document, func() { a.out.Textf("%s", url) }), a.out.Flush())
}

// policyPages returns a function that reads the policy anew at each call.
func (a *app) policyPages() func() (view.PolicyPage, error) {
	var loading sync.Mutex
	return func() (view.PolicyPage, error) {
		loading.Lock()
		defer loading.Unlock()
		policy, err := a.loadPolicy()
		if invalid, ok := errors.AsType[*project.InvalidError](err); ok {
			return view.PolicyPage{Mistakes: view.Validate(invalid).Diagnostics}, nil
		} else if err != nil {
			return view.PolicyPage{}, err
		}
		return view.PolicyPageOf(policy.Plan), nil
	}
}

func (a *app) reportCommand() *cobra.Command {
	var (
		out         string
		transcripts bool
	)
	command := &cobra.Command{
		Use:   "report",
		Short: "Write a run as one HTML file, to attach to a pull request",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, id, err := a.findRun(cmd.Context())
			if err != nil {
				return err
			}
			page, err := a.runsOf(w).Report(cmd.Context(), id, transcripts)
			if err != nil {
				return err
			}
			if out == "" {
				out = filepath.Join(w.Store.Dir(id), "report.html")
			}
			if err := maybe.WriteFile(out, []byte(page), 0o600); err != nil {
				return fmt.Errorf("write %s: %w", out, err)
			}
			document := struct {
				FormatVersion int    `json:"format_version"`
				RunID         string `json:"run_id"`
				File          string `json:"file"`
			}{report.FormatVersion, id, out}
			return show(a, document, func() { a.out.Textf("%s", out) })
		},
	}
	command.Flags().StringVar(&out, "out", "", "write to `FILE` (default: report.html in the run's folder)")
	command.Flags().BoolVar(&transcripts, "transcripts", false, "also include prompts and transcripts, which can hold any file that an agent read")
	command.Flags().Bool("no-transcripts", false, "")
	_ = command.Flags().MarkHidden("no-transcripts") // scripts may still ask for what is now the default
	command.MarkFlagsMutuallyExclusive("transcripts", "no-transcripts")
	return a.withRunFlag(command)
}
