package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
)

// steering makes a command that acts on a run and then drives it on.
func (a *app) steering(command *cobra.Command, act func(ctx context.Context, session *local.Session, args []string) error) *cobra.Command {
	opts := driving{takeOver: command.Name() == "resume"}
	opts.register(command.Flags())
	command.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		w, id, err := a.findRun(ctx)
		if err != nil {
			return errors.Join(refuseAgents(), err)
		}
		return a.steer(ctx, w, id, opts, func(session *local.Session) error { return act(ctx, session, args) })
	}
	return a.withRunFlag(a.withVarFlags(command))
}

// deciding is steering for an answer to a wait, which can be tied to what was seen of the run.
func (a *app) deciding(command *cobra.Command, act func(ctx context.Context, session *local.Session, args []string) error) *cobra.Command {
	seen := command.Flags().Int("seen", 0, "refuse unless the run still has exactly `N` events")
	return a.steering(command, func(ctx context.Context, session *local.Session, args []string) error {
		if state := session.State(); command.Flags().Changed("seen") && state.Events != *seen {
			return movedOn(state.ID)
		}
		return act(ctx, session, args)
	})
}

func movedOn(id string) error {
	return fmt.Errorf("the run has moved on since you were asked; see it with: conductor status --run %s", id)
}

func (a *app) resumeCommand() *cobra.Command {
	var (
		raised  caps
		fixBase bool
	)
	adopt := &a.variables.mayChange
	command := &cobra.Command{
		Use:   "resume",
		Short: "Go on with a run that stopped or waits",
		Long: "Go on with a run. Finished steps are not repeated; a step that failed gets a fresh set of retries.\n" +
			"Edits in the run's worktree, and commits on its branch, become part of the run.",
		Args: cobra.NoArgs,
	}
	raised.register(command.Flags())
	registerFixBase(command.Flags(), &fixBase)
	command.Flags().BoolVar(adopt, "adopt-policy", false, "go on under the policy as it is now, and rerun what the edit affects")
	return a.steering(command, func(ctx context.Context, session *local.Session, _ []string) error {
		if err := raised.checkCaps(); err != nil {
			return err
		}
		if session.State().Status(false) == machine.Done && !*adopt {
			return nil // driving it only clears up
		}
		changesNothing := !*adopt && !fixBase && raised.applyTo(session.State().Budget) == session.State().Budget
		if session.Keeper().Driven() && changesNothing {
			return nil // it is followed, and given a workflow if it has lost its own
		}
		if *adopt {
			if err := errors.Join(a.takeEdits(ctx, session), a.adopt(ctx, session)); err != nil {
				return err
			}
		}
		resumed := machine.Event{Type: machine.Resumed, SkipBaseTest: fixBase}
		if budget := raised.applyTo(session.State().Budget); budget != session.State().Budget {
			resumed.Budget = &budget
		}
		return a.decide(ctx, session, resumed)
	})
}

func (a *app) adopt(ctx context.Context, session *local.Session) error {
	state := session.State()
	a.variables.pinned = state.Plan.Sources.PinnedInputs()
	policy, err := a.loadPolicyFrom(state.Place.PolicyDir, state.Place.Policy, state.Plan.Sources)
	if err == nil {
		err = a.keepCommands(policy, state.Plan.Repo)
	}
	if err != nil {
		return err
	}
	tier, err := findTier(policy.Plan, state.Tier.Name)
	if err != nil {
		return fmt.Errorf("the run's tier cannot change, but %w", err)
	}
	if lacksTest(tier) {
		return errors.New("the edited policy has no test command")
	}
	pin := *state.Pin
	pin.Sources, pin.Outline, pin.Budget = policy.Plan.Sources, tier.Outline(), state.Budget
	// A cap that the edit leaves alone stays as a person may have set it.
	was, now := machine.BudgetOf(state.Tier), machine.BudgetOf(tier)
	pin.Budget = machine.Budget{
		USD: ifChanged(was.USD, now.USD, pin.Budget.USD), Calls: ifChanged(was.Calls, now.Calls, pin.Budget.Calls), Seconds: ifChanged(was.Seconds, now.Seconds, pin.Budget.Seconds),
	}
	return session.Decide(ctx, machine.Event{Type: machine.Adopted, Pin: &pin})
}

func ifChanged[T comparable](was, now, otherwise T) T {
	if was != now {
		return now
	}
	return otherwise
}

func (a *app) approveCommand() *cobra.Command {
	decision := machine.Event{Type: machine.Approved}
	command := &cobra.Command{
		Use:   "approve [NODE]",
		Short: "Approve what a run waits on, or override a gate, and go on",
		Args:  cobra.MaximumNArgs(1),
	}
	command.Flags().StringVar(&decision.Note, "note", "", "record `TEXT` as the reason, which an override needs")
	command.Flags().IntSliceVar(&decision.Findings, "finding", nil, "override only the finding numbered `N` (repeatable)")
	return a.deciding(command, func(ctx context.Context, session *local.Session, args []string) error {
		node, err := waitingNode(session.State(), decision.Type, args)
		if err != nil {
			return err
		}
		if decision.Node = node.ID; node.Gate != nil && strings.TrimSpace(decision.Note) == "" {
			return fmt.Errorf("%s has not passed, so approving it is an override; give the reason with --note", node.ID)
		}
		if command.Flags().Changed("seen") {
			return approveAsSeen(ctx, session, decision)
		}
		return a.decide(ctx, session, decision)
	})
}

// approveAsSeen is for a person who was shown the run's own work. Edits by hand are in no
// event yet, so they were not shown those.
func approveAsSeen(ctx context.Context, session *local.Session, approval machine.Event) error {
	if err := session.Decide(ctx, approval); err != nil {
		return err
	}
	edits, err := session.TakeEdits(ctx)
	if len(edits) > 0 {
		return fmt.Errorf("nothing is approved: the run's worktree or branch has edits by hand, which you were not shown. "+
			"Undo them, or take them in and be asked again with: conductor resume --run %s", session.State().ID)
	}
	return err
}

func (a *app) rejectCommand() *cobra.Command {
	var note string
	command := &cobra.Command{
		Use:   "reject [NODE]",
		Short: "Send the work back with a note or, with none, end the run",
		Long: "Refuse what a run waits on. With --note the work goes back to its fixer, through the gates, and returns to you.\n" +
			"Without a note, or where there is no fixer, the run is cancelled. Its branch is kept.",
		Args: cobra.MaximumNArgs(1),
	}
	command.Flags().StringVar(&note, "note", "", "tell the fixer `TEXT`")
	return a.deciding(command, func(ctx context.Context, session *local.Session, args []string) error {
		node, err := waitingNode(session.State(), machine.Rejected, args)
		if err != nil {
			return err
		}
		rejection := machine.Event{Type: machine.Rejected, Node: node.ID, Note: note}
		if strings.TrimSpace(note) != "" && (node.Fixable() || node.Wait.Kind == machine.ForLift) {
			return a.decide(ctx, session, rejection)
		}
		if err := session.CheckDecider(rejection); err != nil {
			return err
		}
		if err := session.Cancel(ctx, strings.TrimSpace("rejected at "+node.ID+". "+note)); err != nil {
			return err
		}
		return errStop
	})
}

func (a *app) answerCommand() *cobra.Command {
	var note string
	command := &cobra.Command{
		Use:     "answer [NODE] TEXT",
		Short:   "Answer an agent's question, and go on",
		Example: "  conductor answer 'Use PostgreSQL'",
		Args:    cobra.MaximumNArgs(2),
	}
	command.Flags().StringVar(&note, "note", "", "give the answer as `TEXT` here, in place of the last argument")
	return a.deciding(command, func(ctx context.Context, session *local.Session, args []string) error {
		if last := len(args) - 1; note == "" && last >= 0 && session.State().Node(args[last]) == nil {
			note, args = args[last], args[:last]
		}
		node, err := waitingNode(session.State(), machine.Answered, args)
		if err != nil {
			return err
		}
		return a.decide(ctx, session, machine.Event{Type: machine.Answered, Node: node.ID, Note: note})
	})
}

func (a *app) rerunCommand() *cobra.Command {
	var (
		note   string
		rewind bool
	)
	command := &cobra.Command{
		Use:   "rerun NODE",
		Short: "Run a node again, and all that depends on it",
		Long: "Run a node again, and all that depends on it, approvals included. It starts on the code as it is now or,\n" +
			"with --rewind, on the commit that it first started on. The later work is saved to a ref.",
		Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVar(&note, "note", "", "tell its agent `TEXT`")
	command.Flags().BoolVar(&rewind, "rewind", false, "first take the code back to where the node started")
	return a.steering(command, func(ctx context.Context, session *local.Session, args []string) error {
		node, err := namedNode(session.State(), args[0])
		if err != nil {
			return err
		}
		if err := a.takeEdits(ctx, session); err != nil {
			return err
		}
		if rewind {
			return session.Decide(ctx, machine.Event{Type: machine.Rewound, Node: node.ID, Note: note})
		}
		return session.Decide(ctx, machine.Event{Type: machine.Rerun, Node: node.ID, Note: note})
	})
}

// namedNode takes an id, or a name that only one node has.
func namedNode(state *machine.State, name string) (*machine.Node, error) {
	if node := state.Node(name); node != nil {
		return node, nil
	}
	var ids, named []string
	for node := range state.EveryNode() {
		if ids = append(ids, node.ID); node.Kind != "" && strings.HasSuffix(node.ID, "."+name) {
			named = append(named, node.ID)
		}
	}
	switch len(named) {
	case 0:
		return nil, fmt.Errorf("run %s has no node %q. %s", state.ID, name, lang.Suggest(name, ids))
	case 1:
		return state.Node(named[0]), nil
	}
	return nil, fmt.Errorf("%q could be %s; say which", name, strings.Join(named[:min(len(named), 5)], " or "))
}

// waitingNode returns the node that args names, or else the only one, among those
// that wait for this kind of decision.
func waitingNode(state *machine.State, decision machine.EventType, args []string) (*machine.Node, error) {
	candidates := slices.DeleteFunc(state.Needy(), func(node *machine.Node) bool { return node.Wait == nil || !node.Wait.Takes(decision) })
	subject := "nothing in run " + state.ID + " is"
	if len(args) > 0 {
		named, err := namedNode(state, args[0])
		if err != nil {
			return nil, err
		}
		subject = named.ID + " is not"
		candidates = slices.DeleteFunc(candidates, func(node *machine.Node) bool { return node != named })
	}
	switch len(candidates) {
	case 0:
		return nil, fmt.Errorf("%s waiting to be %s; see how it stands with: conductor status --run %s", subject, decision, state.ID)
	case 1:
		return candidates[0], nil
	}
	return nil, fmt.Errorf("%d nodes are waiting to be %s, %s and %s among them; name the one that you mean", len(candidates), decision, candidates[0].ID, candidates[1].ID)
}
