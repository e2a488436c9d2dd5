package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// patient is what the probes look at.
type patient struct {
	// policy has an empty plan if it does not compile.
	policy *project.Policy
	// proposal and draft are nil where `apply` would not get as far as a draft.
	proposal *proposal
	draft    *local.Draft
}

// probe looks at one kind of thing that a run needs. It calls no model and changes nothing.
type probe func(context.Context, *patient) []view.Diagnosis

// probes run side by side, and are shown in this order.
func probes() []probe {
	return []probe{probeExecutors, probePrices, probeSandbox, probeHooks, probeContainers, probeTools, probeOutlets}
}

func (a *app) doctorCommand() *cobra.Command {
	var installTools bool
	command := a.withPolicyFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check all that a run needs, and say how to mend it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			p, checks := a.examineBasics(ctx)
			checks = append(checks, a.offerTools(ctx, p.policy, installTools)...)
			checks = append(checks, sideBySide(probes(), func(look probe) []view.Diagnosis { return look(ctx, p) })...)
			if p.draft != nil {
				if err := errors.Join(p.draft.Discard(), ctx.Err()); err != nil {
					return err
				}
			}
			secrets := local.Secrets(machine.Place{}, nil)
			checkup := view.Checkup{FormatVersion: report.FormatVersion, Ready: true, Checks: checks}
			for i, check := range checks {
				if checks[i].Detail = secrets.String(check.Detail); check.Status == view.Broken {
					checkup.Ready, a.exitCode = false, exitCheckFailed
				}
			}
			checkup.BlockedTiers = blockedTiers(p.policy.Plan, checks)
			return show(a, checkup, func() { a.out.Checkup(checkup) })
		},
	})
	command.Flags().BoolVar(&installTools, "install-tools", false, installToolsUsage)
	return command
}

// examineBasics goes the way of `apply` as far as a draft, which the other checks build on.
func (a *app) examineBasics(ctx context.Context) (*patient, []view.Diagnosis) {
	version, gitErr := git.Version(ctx)
	home, homeErr := checkStateFolder()
	checks := []view.Diagnosis{diagnose("git", version, gitErr), diagnose("state", home, homeErr)}

	p, err := a.propose(ctx, &request{caps: caps{flags: &pflag.FlagSet{}}}, nil)
	if err != nil {
		if _, invalid := errors.AsType[*project.InvalidError](err); invalid {
			err = fmt.Errorf("%w\nSee each mistake in its place with: conductor validate%s", err, a.policyFlag())
		}
		return &patient{policy: &project.Policy{Plan: &compiler.Plan{}}}, append(checks, diagnose("policy", "", err))
	}
	examined := &patient{policy: p.Policy}
	policy := func() view.Diagnosis {
		return diagnose("policy", cmp.Or(strings.Join(p.Policy.Roots, ", "), p.Policy.Std), checkHasTest(p))
	}
	if gitErr != nil || homeErr != nil {
		return examined, append(checks, policy(), view.Diagnosis{ID: "repository", Status: view.Warned, Detail: "not checked, nor is its forge, until the above is mended"})
	}
	w, err := a.workplace(ctx)
	if err == nil && p.inEmptyFolder(w) {
		p.bare = p.founding() != nil
		return examined, append(checks, policy(), view.Diagnosis{ID: "repository", Status: view.Warned, Detail: "there is none yet, and apply will offer to create it"})
	} else if err == nil {
		err = p.locate(ctx, w)
	}
	checks = append(checks, policy())
	if errors.Is(err, git.ErrNoRepository) {
		err = fmt.Errorf("%w; make one with git init, or name one with --chdir", err)
	} else if err == nil {
		examined.draft, err = w.Draft(ctx, p.order())
	}
	if err == nil {
		examined.proposal = p
		a.signals.guard(examined.draft.ID())
	}
	return examined, append(checks, diagnose("repository", fmt.Sprintf("%s, from %s at %.10s", p.place.RepoDir, p.Pin.BaseName, p.Pin.Base.Commit), err))
}

func (a *app) policyFlag() string {
	if a.policy == "" {
		return ""
	}
	return " --policy " + view.Word(a.policy)
}

func checkStateFolder() (string, error) {
	home, err := store.Home()
	if err != nil {
		return "", err
	}
	trial := ""
	if err = os.MkdirAll(home, 0o700); err == nil {
		trial, err = os.MkdirTemp(home, "doctor-")
	}
	if err != nil {
		return "", fmt.Errorf("runs cannot be kept in %s: %w\nSet CONDUCTOR_HOME to a folder that you can write to", home, err)
	}
	return home, os.Remove(trial)
}

// diagnose makes a row that has failed if there is an error, and otherwise has the detail.
func diagnose(id, detail string, err error) view.Diagnosis {
	if err != nil {
		return view.Diagnosis{ID: id, Status: view.Broken, Detail: err.Error()}
	}
	return view.Diagnosis{ID: id, Status: view.Sound, Detail: detail}
}

// sideBySide looks at all items at once, and keeps their order.
func sideBySide[T any](items []T, look func(T) []view.Diagnosis) []view.Diagnosis {
	found := make([][]view.Diagnosis, len(items))
	var looking sync.WaitGroup
	for i, item := range items {
		looking.Go(func() { found[i] = look(item) })
	}
	looking.Wait()
	return slices.Concat(found...)
}
