package report

import (
	"cmp"
	"strings"

	"github.com/conductor/conductor/runtime/machine"
)

// Summary is a page about what a job of CI did to a run.
type Summary struct {
	// Remark is what the job has to say for itself, such as an error.
	Remark string
	// State is nil if there is no run.
	State *machine.State
	// Replies has the comments that would move the run on, by node, or by "" for the run.
	Replies map[string][]string
	// Changes has the diff that each waiting node asks about.
	Changes map[string]string
}

// Markdown fits the page into the 1 MiB that GitHub shows.
func (s Summary) Markdown() string {
	const mostBytes, mostPerText = 1_000_000, 200_000
	m := s.news(mostPerText)
	if s.State == nil {
		return m.String()
	}
	var own *machine.Line
	for line := range s.State.Lines() {
		if own = cmp.Or(own, line); line.Item != nil {
			m.paragraphf("# %s", text(TitleOf(s.State, line)))
		}
		m.gates(line)
		m.findings(line.Nodes)
	}
	m.footer(s.State, own)
	return cut(m.String(), mostBytes)
}

// Comment is the page for the issue. It leaves the diffs and findings to the job's own, at jobURL.
func (s Summary) Comment(jobURL string) string {
	const mostPerText = 4000
	s.Changes = nil
	m := s.news(mostPerText)
	m.paragraphf("[The job's summary](%s) has the rest. Read it before you decide.", inURL.Replace(jobURL))
	return m.String()
}

// news says how the run stands, what it waits for, and how to reply.
func (s Summary) news(mostPerText int) *markdown {
	m := &markdown{}
	quote := func(words string) {
		if words == "" {
			return
		}
		if m.fenced(cut(words, mostPerText)); len(words) > mostPerText {
			m.paragraphf("**Only the first %d of its %d bytes are shown.**", mostPerText, len(words))
		}
	}
	offer := func(node string) {
		if replies := s.Replies[node]; len(replies) > 0 {
			m.paragraphf("To go on, comment on the issue with one of these lines:")
			m.fenced(strings.Join(replies, "\n"))
		}
	}
	if s.State == nil {
		m.paragraphf("# No run was started or changed")
		quote(s.Remark)
		return m
	}
	run := Build(s.State, "", false)
	m.paragraphf("# Run %s is %s\n\n%s", run.RunID, run.Status, text(run.Title))
	quote(s.Remark)
	offer("")
	m.outcomes(run)
	for _, wait := range run.Waiting {
		m.paragraphf("## %s needs you", code(wait.Node))
		quote(wait.Message)
		for _, concern := range wait.Concerns {
			m.paragraphf("- %s: %s", code(concern.Path), text(concern.Reason))
		}
		if proposed := wait.Commands; proposed != nil {
			m.fenced("setup: " + proposed.Setup + "\ntest: " + proposed.Test + "\nstart: " + proposed.Start)
		}
		offer(wait.Node)
		quote(s.Changes[wait.Node])
	}
	return m
}

func cut(words string, most int) string {
	return strings.ToValidUTF8(words[:min(len(words), most)], "")
}

func (m *markdown) outcomes(run *Status) {
	var results, decisions [][]string
	for _, result := range run.Results {
		if result.PullRequest != nil {
			results = append(results, []string{text(result.Title), result.Outcome.Words(), inURL.Replace(result.PullRequest.URL)})
		} else if result.Outcome == NoChange {
			results = append(results, []string{text(result.Title), result.Outcome.Words(), "none"})
		}
	}
	for _, decision := range run.Decisions {
		if decision.Action != machine.Moved {
			decisions = append(decisions, []string{string(decision.Action), text(decision.Node), text(decision.By), text(decision.Note)})
		}
	}
	m.table([]string{"Work", "Outcome", "Pull request"}, results)
	m.table([]string{"Decision", "Node", "By", "Note"}, decisions)
}
