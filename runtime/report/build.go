package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// Build describes a run that is stored in dir. Driven says that a process is at work on it.
func Build(state *machine.State, dir string, driven bool) *Status {
	pin := state.Pin
	status := &Status{
		FormatVersion: FormatVersion, RunID: state.ID, Status: state.Status(driven),
		ProjectName: filepath.Base(state.Place.RepoDir), Task: pin.Task, Title: pin.Title(), Issue: pin.Issue,
		InitiatedAt: state.Started, LastUpdated: state.Updated,
		Tier: state.Tier.Name, TierSignals: map[string]json.Number{}, LiftedFrom: pin.Classification.LiftedFrom, LiftedBecause: pin.Classification.LiftedBecause,
		Branch: state.Branch, Base: pin.BaseName, BaseCommit: pin.Base.Commit, Commit: state.Tip.Commit, Dir: dir,
		CostUSD: state.Spend.USD, Calls: state.Spend.Calls, UnpricedCalls: state.Spend.Unpriced,
		EstimatedCalls: Estimate(state), Results: []Result{},
		ActiveSeconds: state.Active.Seconds(), Budget: state.Budget, Intent: state.Plan.Intent,
		SavedRefs: append([]string{}, state.Saved...), Waiting: []Wait{}, TaskQueue: []string{}, CompletedTasks: []string{}, Decisions: []Decision{},
		Nodes:        make([]Node, 0, len(state.Nodes)),
		Verification: Verification{Gates: map[string]string{}, GateFailures: []GateFailure{}},
	}
	status.Requirements = requirementsOf(state)
	status.BRDProgress = progressOf(status.Requirements)
	maps.Copy(status.TierSignals, pin.Classification.Signals)
	if pin.Classification.Score != "" {
		status.TierScore = &pin.Classification.Score
	}
	if status.Status == machine.Done {
		if status.Outcome = Ready; state.NoChange() {
			status.Outcome = NoChange
		}
	}
	if wake, ok := state.Wake(); ok && wake.After(state.Updated) {
		status.PausedUntil = wake
	}
	status.Scripted = pin.Classification.By == machine.ByAgent && state.Plan.Classifier != nil && state.Plan.Classifier.Executor.Scripted ||
		pin.Shaping.Calls > 0 && state.Plan.Shaper != nil && state.Plan.Shaper.Executor.Scripted
	for _, cell := range state.Tier.Gates {
		if status.Verification.Gates[cell.Gate] = string(machine.Pending); cell.Mode == compiler.Skip {
			status.Verification.Gates[cell.Gate] = string(compiler.Skip)
		}
	}
	for node := range state.EveryNode() {
		if status.UnfinishedCalls += unfinishedCalls(node); node.Kind != "" {
			status.addNode(state, node, driven)
		}
	}
	for line := range state.Lines() {
		if line.Item != nil || line.HasBranch() {
			status.Results = append(status.Results, resultOf(state, line))
		}
	}
	for _, node := range state.Needy() {
		wait := state.WaitOf(node)
		heldByExecutor := node.Status == machine.Pending && wait.Kind == machine.ForRepair
		status.Waiting = append(status.Waiting, Wait{Node: node.ID, Item: itemID(node.Line()), Wait: *wait, Fixable: node.Fixable(), UsageLimit: heldByExecutor})
	}
	for _, event := range state.Decisions {
		status.Decisions = append(status.Decisions, *decisionOf(&event))
	}
	return status
}

func unfinishedCalls(nodes ...*machine.Node) (calls int) {
	for _, node := range nodes {
		if node.Status == machine.Running && node.Work.CallsModel() {
			calls++
		}
	}
	return calls
}

func decisionOf(event *machine.Event) *Decision {
	if event == nil {
		return nil
	}
	return &Decision{Action: event.Type, Node: event.Node, By: event.By, Note: event.Note, Time: event.Time}
}

func (s *Status) addNode(state *machine.State, node *machine.Node, driven bool) {
	described := describe(node)
	switch {
	case node.Status == machine.Running && driven:
		described.Since = node.Since
	case node.Sitting() && driven:
		described.Status = machine.Running
	case node.Status == machine.Running: // nothing runs it any more
		described.Status = machine.Pending
	case node.Status == machine.Pending && slices.ContainsFunc(append([]*machine.Node{node}, node.Seats...), func(n *machine.Node) bool { return state.WaitOf(n) != nil }):
		described.Status = machine.Waiting
	case node.Status == machine.Pending && node.Items != nil && s.Status != machine.Stopped: // its items are what runs or waits
		described.Status = s.Status
	}
	s.Nodes = append(s.Nodes, described)
	s.Scripted = s.Scripted || described.Scripted
	if node.Gate != nil {
		s.addGate(node)
	}
	if node.Status == machine.Done {
		s.CompletedTasks = append(s.CompletedTasks, node.ID)
		return
	}
	s.TaskQueue = append(s.TaskQueue, node.ID)
	if s.CurrentStep == nil {
		s.CurrentStep = &Step{Number: node.Index, Name: node.ID, AssignedAgent: described.Agent, Status: described.Status}
		first := max(0, slices.IndexFunc(state.Nodes, func(other *machine.Node) bool { return other.Phase == node.Phase }))
		s.CurrentPhase = &Phase{Number: slices.Index(state.Tier.Phases, node.Phase), Name: node.Phase, StartedAt: state.Nodes[first].Began}
	}
}

func describe(node *machine.Node) Node {
	described := Node{
		ID: node.ID, Status: node.Status, Attempts: node.Attempts, Kind: node.Kind, Phase: node.Phase, Item: itemID(node.Line()), Proofs: node.Proofs,
		Model: node.Model, Executor: node.Executor, Calls: node.Spend.Calls, CostUSD: node.Spend.USD, Seconds: node.Elapsed.Seconds(),
		Summary: node.Summary, NotApplicable: node.NotApplicable, NoChange: node.NoChange, Outputs: node.Outputs, Rationale: node.Rationale,
		Verdict: node.Verdict, FixCycles: node.FixCycles, Checks: node.Checks, Decision: decisionOf(node.Decision),
		CheckedTree: node.Checked.Tree, JudgedTree: node.Judged.Tree,
		UnpricedCalls: node.Spend.Unpriced, UnfinishedCalls: unfinishedCalls(node) + unfinishedCalls(node.Seats...),
	}
	if node.To != node.From {
		described.Commit = node.To.Commit
	}
	if node.Agent != nil {
		described.Agent = node.Agent.Name
		described.Scripted = node.Scripted()
	}
	if len(node.Seats) > 0 {
		described.addPanel(node)
	}
	if node.Gate != nil {
		described.Mode = node.Gate.Mode
	}
	for _, finding := range node.Findings {
		described.Findings = append(described.Findings, Finding{finding, slices.Contains(node.Waived, finding)})
	}
	return described
}

func (s *Status) addGate(node *machine.Node) {
	name := strings.TrimPrefix(node.ID, "gate.")
	delete(s.Verification.Gates, bareName(node)) // in a fan-out, each item has its own
	s.Verification.Gates[name] = cmp.Or(string(node.Verdict), string(machine.Pending))
	if node.Verdict == "" || node.Verdict == machine.Pass {
		return
	}
	failure := GateFailure{Gate: name, Reason: "no verdict was reached", Timestamp: node.Since}
	if at := slices.IndexFunc(node.Findings, runtime.Finding.Fails); at >= 0 {
		failure.Reason, _, _ = strings.Cut(node.Findings[at].Message, "\n")
	}
	s.Verification.GateFailures = append(s.Verification.GateFailures, failure)
}

// Repository is what a status asks of git.
type Repository interface {
	SavedRefs(ctx context.Context, runID string) ([]string, error)
	ChangedSince(ctx context.Context, trees []string, now string) (map[string][]string, error)
}

// AddFromRepository fills in what the journal does not hold: what changed after
// each judge or person looked, and the work that was saved outside any job.
func (s *Status) AddFromRepository(ctx context.Context, repo Repository, tip machine.Rev) error {
	var asking errgroup.Group
	asking.Go(func() error { return s.addLateChanges(ctx, repo, tip) })
	saved, err := repo.SavedRefs(ctx, s.RunID)
	for _, ref := range saved {
		if !slices.Contains(s.SavedRefs, ref) {
			s.SavedRefs = append(s.SavedRefs, ref)
		}
	}
	return errors.Join(err, asking.Wait())
}

func (s *Status) addLateChanges(ctx context.Context, repo Repository, tip machine.Rev) error {
	var seen []string
	for _, node := range s.Nodes {
		if node.Item == "" && node.JudgedTree != "" && node.JudgedTree != tip.Tree && !slices.Contains(seen, node.JudgedTree) {
			seen = append(seen, node.JudgedTree)
		}
	}
	if len(seen) == 0 {
		return nil
	}
	changes, err := repo.ChangedSince(ctx, seen, tip.Tree)
	for i := range s.Nodes {
		if node := &s.Nodes[i]; node.Item == "" {
			node.ChangedSince = changes[node.JudgedTree]
		}
	}
	return err
}
