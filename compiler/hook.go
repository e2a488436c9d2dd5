package compiler

import (
	"slices"
	"time"

	"github.com/conductor/conductor/lang"
)

// DefaultHookTimeout also bounds a notification.
const DefaultHookTimeout = time.Minute

// Hook is a command of the user's that hears of events in a run.
type Hook struct {
	Name    string
	On      []HookEvent
	Command *Command
	Timeout time.Duration
}

// HookEvent is something that a hook can hear of.
type HookEvent string

// The events. A hook can veto the first three.
const (
	// OnTask comes before a task reaches any model.
	OnTask HookEvent = "task"
	// OnDispatch comes before each call of an agent or judge.
	OnDispatch HookEvent = "dispatch"
	// OnOutbound comes before a push and its pull request, and before a notification.
	OnOutbound HookEvent = "outbound"
	// OnRecall asks for background to give to the agents of a new run.
	OnRecall  HookEvent = "recall"
	OnVerdict HookEvent = "verdict"
	// OnEnd comes when a run is done or cancelled.
	OnEnd HookEvent = "end"
)

// Hooks are in the order written.
type Hooks []Hook

// On returns those that hear of an event.
func (h Hooks) On(event HookEvent) Hooks {
	return slices.DeleteFunc(slices.Clone(h), func(hook Hook) bool { return !slices.Contains(hook.On, event) })
}

func (s scope) resolveHooks() {
	for _, block := range s.policy.Root.All("hook") {
		hook := Hook{Name: block.Name, Command: s.command(block, "command"), Timeout: s.duration(block.Attr("timeout"), DefaultHookTimeout)}
		on := block.Attr("on")
		for _, event := range s.choices(on) {
			hook.On = append(hook.On, HookEvent(event))
		}
		if _, given := s.constant(on); given && len(hook.On) == 0 {
			s.errorf(on.Expr.Range(), "Invalid value", "%s would never run. %s", block.Address(), lang.Suggest("", on.Schema.Choices))
		}
		s.plan.Hooks = append(s.plan.Hooks, hook)
	}
}

// choices reads a list of which each element must be one of those allowed.
func (s scope) choices(attr *lang.Attr) []string {
	given := s.strs(attr)
	for _, choice := range given {
		if allowed := attr.Schema.Choices; !slices.Contains(allowed, choice) {
			s.errorf(elementRange(attr, choice), "Invalid value", "%q cannot have %q. %s", attr.Name, choice, lang.Suggest(choice, allowed))
		}
	}
	return given
}
