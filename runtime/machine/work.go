package machine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

func (s *State) startWork(e Event) error {
	node, err := s.find(e.Node)
	if err != nil {
		return err
	}
	if err := s.checkStart(node, e); err != nil {
		return err
	}
	s.dequeue(node)
	s.running++
	s.touch(node)
	node.Status, node.Since = Running, e.Time
	if node.Began.IsZero() {
		node.Began = e.Time
	}
	if e.Work != Combine && !node.midAttempt {
		node.Attempts++
	}
	node.midAttempt, node.begun = false, node.begun || e.Work != Combine
	if node.gate != nil {
		node.gate.begun = true
	}
	if e.Work.CallsModel() {
		node.Executor = e.Executor
		for _, spend := range s.accounts(node) {
			spend.Calls++
		}
	}
	return nil
}

func (s *State) checkStart(node *Node, e Event) error {
	if node.Work != e.Work || !s.isReady(node) {
		return s.whyNotReady(node, e.Work)
	}
	if reason := s.overBudget(e.Work); reason != "" {
		return fmt.Errorf("%s starts over budget: %s", node.ID, reason)
	}
	if !e.Work.CallsModel() {
		return nil
	}
	if own := node.Agent.Executor; e.Executor != own.Name && (own.Fallback == nil || e.Executor != own.Fallback.Name) {
		return fmt.Errorf("%s starts on executor %q, which the policy does not give it", node.ID, e.Executor)
	}
	return nil
}

func (s *State) whyNotReady(node *Node, work Work) error {
	for _, earlier := range node.line.Nodes[:min(max(0, node.Index), len(node.line.Nodes))] {
		if !node.finished && node.blockers > 0 && !earlier.finished && (earlier.Phase != node.Phase || slices.Contains(node.parents, earlier)) {
			return fmt.Errorf("%s starts before %s of phase %q has finished", node.ID, earlier.ID, earlier.Phase)
		}
	}
	return fmt.Errorf("%s starts %s work out of order: it is %s, and that is not due", node.ID, work, node.Status)
}

func (s *State) endWork(e Event) error {
	node, err := s.find(e.Node)
	if err != nil {
		return err
	}
	result := e.Result
	if node.Status != Running || node.Work != e.Work || result == nil {
		return fmt.Errorf("%s ends %s work that it has not started", node.ID, e.Work)
	}
	if err := node.checkResult(result); err != nil {
		return err
	}
	s.running--
	s.touch(node)
	if result.Failure == nil || result.Failure.Kind != Lost {
		node.Elapsed += max(0, e.Time.Sub(node.Since))
	}
	if result.Rev != nil && (!s.Knows(result.Rev.Commit) || e.Work == Combine && result.Failure == nil) {
		s.record(*result.Rev, node.heads()...)
	}
	if result.Saved != "" {
		s.Saved = append(s.Saved, result.Saved)
	}
	if e.Work.CallsModel() {
		s.recordCall(node, result)
	}
	switch {
	case result.Failure != nil:
		s.fail(node, *result.Failure, e.Time)
	case e.Work == Combine:
		s.combined[node.combinationKey()] = *result.Rev
		s.arrive(node, *result.Rev)
	case e.Work == RunChecks:
		s.checksEnded(node, result)
	case node.gate != nil:
		s.voted(node, result)
	case e.Work == Tally:
		s.tallyEnded(node, result)
	case e.Work == CallJudge:
		s.judgeEnded(node, result)
	case e.Work == Prepare:
		s.tested[node.line.Repo.Name] = true
		s.complete(node)
	case e.Work == Deliver:
		s.deliveryEnded(node, result)
	default:
		s.offer(node, result)
	}
	s.escalateIfStuck(node.line)
	return nil
}

// checkResult refuses a result that no job of this kind could have given.
func (n *Node) checkResult(result *Result) error {
	switch {
	case result.Failure != nil:
	case result.Rev == nil && (n.Work == Combine || len(result.Concerns) > 0), result.Rev != nil && result.Rev.Commit == "":
		return fmt.Errorf("the result of %s lacks its commit", n.ID)
	case result.Rev != nil && n.Work != Combine && n.Writes == nil && result.Rev.Tree != n.at.Tree:
		return fmt.Errorf("%s is read-only, but its result changes the tree", n.ID)
	case result.Question == "" && n.Work == CallAgent && n.proposes() != (result.Commands != nil):
		return fmt.Errorf("the result of %s must propose commands if, and only if, it was asked to", n.ID)
	case n.Work == RunChecks:
		due := n.due
		if !slices.EqualFunc(due, result.Checks, func(check compiler.Check, ran CheckResult) bool { return check.Name == ran.Name }) {
			return fmt.Errorf("the result of %s does not have its %d checks", n.ID, len(due))
		}
		if slices.ContainsFunc(result.Checks, CheckResult.failed) && !slices.ContainsFunc(result.Findings, runtime.Finding.Fails) {
			return fmt.Errorf("the result of %s has a failed check and no finding that fails it", n.ID)
		}
	}
	return nil
}

func (s *State) stepEnded(node *Node, result *Result) {
	before := node.at.Rev
	if result.Rev != nil {
		s.move(node, *result.Rev)
	}
	if result.Requirements != nil {
		node.requirements, node.tracedAt = result.Requirements, s.Events
	}
	if node.task.kind == fix {
		node.line.fixes++
	}
	if before.Tree != node.at.Tree {
		node.wrote, node.NoChange = true, false
		if node.finished {
			node.line.lapseApprovals(node)
		}
	}
	node.Rationale = append(node.Rationale, result.Rationale...)
	if s.noteTouched(result.Touches); s.liftFor(result.Touches) != nil {
		s.lifting = result.Touches
		node.Status, node.Wait, node.held = Done, nil, nil
		return
	}
	if result.Question != "" {
		node.held = nil
		node.wait(ForAnswer, result.Question)
		return
	}
	if node.finished && !maps.EqualFunc(node.Outputs, result.Outputs, sameJSON) {
		node.line.revisions++
		node.line.lapseApprovals(node)
	}
	if node.finished && before.Tree == node.at.Tree && before.Commit != node.at.Commit {
		node.line.revisions++ // a mixed commit is mended by new commits that end in the same tree
	}
	if node.From = before; !node.finished {
		node.From = node.origin.Rev
		node.NoChange = result.NotApplicable == "" && node.Writes != nil && !node.wrote &&
			slices.ContainsFunc(node.Produces, (*compiler.Artifact).IsChange)
	}
	node.To = node.at.Rev
	node.Outputs, node.Summary, node.NotApplicable = result.Outputs, result.Summary, result.NotApplicable
	node.recordAnswer(before)
	s.complete(node)
}

// sameJSON compares canonical values as the journal stores them. Storing escapes
// some characters, so a value that was replayed may differ from a fresh one.
func sameJSON(a, b json.RawMessage) bool {
	var storedA, storedB bytes.Buffer
	json.HTMLEscape(&storedA, a)
	json.HTMLEscape(&storedB, b)
	return bytes.Equal(storedA.Bytes(), storedB.Bytes())
}
