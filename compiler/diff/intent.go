package diff

import (
	"cmp"
	"strings"

	"github.com/conductor/conductor/compiler"
)

func (s subject) intent() {
	was, now := s.was.Intent, s.now.Intent
	s.named("intent").list("objective", was.Objectives, now.Objectives, Unclear, Unclear)
	s.named("intent").list("autonomous", was.Delegation.Autonomous, now.Delegation.Autonomous, Weaker, Stronger)
	match(was.TradeOffs, now.TradeOffs, func(choice compiler.TradeOff) string { return choice.Decision }, func(name string, was, now *compiler.TradeOff) {
		switch choice := s.named("trade_off " + name); {
		case now == nil:
			choice.removed(Unclear, "")
		case was == nil:
			choice.added(Unclear, "")
		default:
			choice.text("rationale", was.Rationale, now.Rationale, Unclear)
			choice.list("implication", was.Implications, now.Implications, Unclear, Unclear)
		}
	})
	match(was.Delegation.HumanInLoop, now.Delegation.HumanInLoop, func(b compiler.Boundary) string { return b.Name }, func(name string, was, now *compiler.Boundary) {
		switch boundary := s.named("human_in_loop " + name); {
		case now == nil:
			boundary.removed(Weaker, "")
		case was == nil:
			boundary.added(Stronger, "")
		default:
			boundary.guarded(was.Paths, now.Paths)
		}
	})
	match(was.HardLimits, now.HardLimits, func(l compiler.HardLimit) string { return cmp.Or(l.Name, "“"+l.Text+"”") }, s.hardLimit)
}

// hardLimit leaves the limit's checks to the gates that run them.
func (s subject) hardLimit(name string, was, now *compiler.HardLimit) {
	switch s = s.named("hard_limit " + name); {
	case now == nil:
		s.removed(Weaker, unlessInName(was))
	case was == nil:
		s.added(Stronger, unlessInName(now))
	default:
		s.text("text", was.Text, now.Text, Unclear)
		s.list("keyword", was.Keywords, now.Keywords, Stronger, Weaker)
		s.guarded(was.Paths, now.Paths)
	}
}

// guarded compares the paths of a limit or a boundary. One with none applies everywhere.
func (s subject) guarded(was, now []string) {
	if len(was) == 0 && len(now) > 0 {
		s.report(Unclear, "paths", "", strings.Join(now, ", "), "judges and early checks now watch only these")
	} else {
		s.paths("paths", globsOf(was), globsOf(now), Stronger)
	}
}

func unlessInName(limit *compiler.HardLimit) string {
	if limit.Name == "" {
		return ""
	}
	return limit.Text
}
