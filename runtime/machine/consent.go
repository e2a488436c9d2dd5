package machine

import (
	"fmt"

	"github.com/conductor/conductor/compiler"
)

// offer takes a step's result, unless a person must accept it first. One approval
// covers all that it needs.
func (s *State) offer(node *Node, result *Result) {
	switch {
	case s.mustAskToLift(result.Touches):
		s.askToLift(node, result.Touches)
	case result.Commands != nil:
		node.wait(ForCommands, "The repository has no test command, so it proposes these. They will run for the rest of the run.")
	case len(result.Concerns) > 0:
		node.wait(ForConsent, "It changed files that only a person may accept.")
	default:
		s.stepEnded(node, result)
		return
	}
	node.held, node.Wait.Concerns, node.Wait.Commands = result, result.Concerns, result.Commands
	if result.Rev != nil {
		node.Wait.Rev = *result.Rev
	}
}

// accept takes a result that was held.
func (s *State) accept(node *Node) error {
	held := node.held
	if held.Commands != nil {
		if err := s.adoptCommands(node); err != nil {
			return fmt.Errorf("the proposed commands cannot be used: %w", err)
		}
		node = s.Node(node.ID)
	}
	if node.held != nil { // a prompt that reads the commands has had the step start again
		s.Accepted = append(s.Accepted, held.Concerns...)
		s.stepEnded(node, held)
	}
	return nil
}

func (s *State) adoptCommands(node *Node) (err error) {
	pin := *s.Pin
	pin.Budget = s.Budget
	if pin.Sources, err = pin.Sources.WithCommands(s.Repo.Name, *node.held.Commands); err != nil {
		return err
	}
	replaced := s.Replaced
	err = s.adopt(&pin)
	s.Replaced = replaced // the policy is completed, and not edited
	return err
}

// proposes reports whether the step's answer must have the repository's commands.
func (n *Node) proposes() bool {
	return n.Kind == compiler.StepNode && n.ProposesCommands && n.line.Repo.Test == nil
}
