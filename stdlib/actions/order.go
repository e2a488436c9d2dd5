package actions

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Verb is what is to be done. All but Start are the names of commands.
type Verb string

// The verbs.
const (
	Start   Verb = "start"
	Approve Verb = "approve"
	Reject  Verb = "reject"
	Answer  Verb = "answer"
	Resume  Verb = "resume"
	Cancel  Verb = "cancel"
)

const prefix = "/conductor"

// Order is a label, or a comment such as "/conductor approve 1a2b3c4d It reads well".
type Order struct {
	Verb Verb
	// stamp ties a decision to the pause that its author saw, so that a comment which
	// is repeated, late or run again decides no later one.
	stamp, rest string
}

func parseOrder(comment string) (order Order, err error) {
	first, rest := cutWord(strings.ReplaceAll(comment, "\r\n", "\n"))
	verb, rest := cutWord(rest)
	order = Order{Verb: Verb(strings.ToLower(verb)), rest: rest}
	switch {
	case !strings.EqualFold(first, prefix) || !slices.Contains([]Verb{Approve, Reject, Answer, Resume, Cancel}, order.Verb):
		err = fmt.Errorf("a comment must start with %s, and then approve, reject, answer, resume or cancel", prefix)
	case order.Verb != Resume && order.Verb != Cancel:
		order.stamp, order.rest = cutWord(rest)
	}
	return order, err
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func stampOf(notice report.Notice, wait report.Wait) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(notice.ID+wait.Node)))
}

// Arguments returns those of the command that carries the order out on a run.
func (o Order) Arguments(state *machine.State) ([]string, error) {
	switch o.Verb {
	case Resume:
		flags, _, _ := strings.Cut(o.rest, "\n")
		return strings.Fields(flags), nil
	case Cancel:
		return []string{"--note=" + o.rest}, nil
	}
	notice := report.NoticeOf(state, "")
	for _, wait := range notice.Waiting {
		if stampOf(notice, wait) == o.stamp {
			return []string{wait.Node, "--note=" + o.rest}, nil
		}
	}
	return nil, fmt.Errorf("nothing was decided, since run %s is at no pause with the stamp %q; copy the reply from the latest comment or summary", state.ID, o.stamp)
}

// Replies lists the comments that would move a run on, by the node that waits for
// them, or by "" for a run that was stopped.
func Replies(state *machine.State) map[string][]string {
	notice, replies := report.NoticeOf(state, ""), map[string][]string{}
	add := func(node string, verb Verb, rest string) {
		replies[node] = append(replies[node], strings.TrimSpace(fmt.Sprintf("%s %s %s", prefix, verb, rest)))
	}
	if notice.Event == machine.Stopped {
		add("", Resume, "")
	}
	for _, wait := range notice.Waiting {
		switch stamp := stampOf(notice, wait); {
		case wait.Takes(machine.Answered):
			add(wait.Node, Answer, stamp+" YOUR ANSWER")
		case wait.Takes(machine.Approved):
			if state.Node(wait.Node).Gate != nil {
				add(wait.Node, Approve, stamp+" YOUR REASON TO OVERRIDE IT")
			} else {
				add(wait.Node, Approve, stamp)
			}
			if wait.Fixable {
				add(wait.Node, Reject, stamp+" WHAT TO CHANGE")
			}
		case wait.Kind == machine.ForBudget:
			add(wait.Node, Resume, "--budget USD --max-calls N --max-time DURATION")
		default:
			add(wait.Node, Resume, "")
		}
		add(wait.Node, Cancel, "")
	}
	return replies
}
