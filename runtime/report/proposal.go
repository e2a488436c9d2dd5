package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
)

// BaseBranch returns the branch that a repository's pull requests are merged into.
func BaseBranch(baseName string, repo *compiler.Repo) string {
	return strings.TrimPrefix(baseName, repo.Delivery.Remote+"/")
}

// Proposal writes the pull request of a line, or returns nil if it is to have none.
func Proposal(state *machine.State, line *machine.Line, escalated bool) *runtime.Proposal {
	if state.DestinationOf(line) == nil || !line.Changed() {
		return nil
	}
	baseName, _ := state.Pin.BaseOf(line.Repo.Name)
	proposal := &runtime.Proposal{
		Head: RemoteBranch(state, line), Base: BaseBranch(baseName, line.Repo), Escalated: escalated,
		Title: strings.ReplaceAll(oneLine(TitleOf(state, line)), "@", "@\u2060"), Review: review(line, escalated),
	}
	var body markdown
	if stuck := line.Stuck(); escalated && stuck != nil {
		body.notReady(state, stuck)
	}
	body.purpose(state, line)
	body.changes(line)
	body.rationale(line)
	body.mergeOrder(state, line, proposal.Base)
	if !body.requirements(state, line) {
		body.criteria(state, line)
	}
	body.gates(line)
	body.footer(state, line)
	if len(line.Stack) == 1 {
		proposal.Base = RemoteBranch(state, line.Stack[0])
	} else if len(line.Stack) > 1 {
		proposal.Base = proposal.Head + ".base" // no key has a dot, so this is no item's branch
	}
	proposal.Body = body.String()
	return proposal
}

func firstLine(words string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(words), "\n")
	return first
}

func (m *markdown) notReady(state *machine.State, stuck *machine.Node) {
	m.linef("> **Not ready: this needs a person.** The %s %s did not pass. %s\n>", stuck.Kind, code(bareName(stuck)), text(firstLine(stuck.Wait.Message)))
	advice := fmt.Sprintf("Push a fix here and run `conductor resume --run %s`", state.ID)
	if stuck.Gate != nil && len(stuck.Fix) > 0 {
		advice += fmt.Sprintf(", or leave comments and run `conductor revise --run %s`", state.ID)
	}
	m.paragraphf("> %s.", advice)
}

// inURL keeps a URL in one piece. A forge reads "Closes" only before a bare one.
var inURL = strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E", "[", "%5B", "]", "%5D", "`", "%60")

func (m *markdown) purpose(state *machine.State, line *machine.Line) {
	whole := !slices.ContainsFunc(slices.Collect(state.Lines()), func(other *machine.Line) bool {
		return other != line && other.IsResult() && (other.Item != nil || other.Changed())
	})
	if line.Item != nil {
		if description := descriptionOf(line.Item); description != "" {
			m.paragraphf("%s", text(description))
		}
		m.paragraphf("%s: %s", map[bool]string{true: "Task", false: "Part of"}[whole], text(state.Pin.Title()))
	} else if task := strings.TrimSpace(cmp.Or(state.Contract.Task, state.Pin.Task)); task != state.Pin.Title() && task != "" {
		m.fenced(strings.TrimPrefix(task, state.Pin.Title()+"\n"))
	}
	if issue := state.Pin.Issue; issue != nil { // merging one part must not close the whole
		m.paragraphf("%s %s", map[bool]string{true: "Closes", false: "Issue:"}[whole], inURL.Replace(oneLine(issue.URL)))
	}
}

func descriptionOf(item *compiler.Item) string {
	if value := item.Value; !value.IsNull() && value.Type().IsObjectType() && value.Type().HasAttribute("description") {
		return strings.Join(wordsOf(value.GetAttr("description")), " ")
	}
	return ""
}

// changes lists every answer of the writers, since the summary of a fix tells only of that fix.
func (m *markdown) changes(line *machine.Line) {
	var list []string
	for _, node := range machine.WithCombinedItems(line.Nodes) {
		for i, round := range node.Rounds {
			if node.Writes == nil || round.Summary == "" || i == 0 && round.Commit == "" || node.TracesRequirements() {
				continue
			}
			label := text(bareName(node))
			if item := node.Line().Item; node.Line() != line {
				label += " " + text(item.Key)
			}
			if node.FixOnly {
				label += fmt.Sprintf(", fix %d", i+1)
			} else if i > 0 {
				label += fmt.Sprintf(", fix %d", i)
			}
			if round.Commit == "" {
				label += ", no change"
			}
			list = append(list, fmt.Sprintf("- **%s:** %s", label, text(round.Summary)))
		}
	}
	if len(list) > 0 {
		m.paragraphf("## Changes\n\n%s", strings.Join(list, "\n"))
	}
}

func (m *markdown) rationale(line *machine.Line) {
	var rows [][]string
	for _, node := range line.Nodes {
		for _, choice := range node.Rationale {
			rows = append(rows, []string{text(bareName(node)), text(choice.Decision), text(choice.Rationale), text(choice.Intent)})
		}
	}
	if len(rows) > 0 {
		m.paragraphf("## Decisions")
		m.table([]string{"Step", "Decision", "Why", "Intent"}, rows)
	}
}

func bareName(node *machine.Node) string { return node.ID[strings.LastIndexByte(node.ID, '.')+1:] }

func (m *markdown) mergeOrder(state *machine.State, line *machine.Line, base string) {
	upstream := slices.DeleteFunc(line.Upstream(), func(other *machine.Line) bool { return !other.Changed() })
	if len(upstream) == 0 {
		return
	}
	m.paragraphf("## Merge order")
	for i, other := range upstream {
		where := "branch " + code(state.BranchOf(other))
		if other.PullRequest != nil {
			where = other.PullRequest.URL
		}
		if other.Repo != line.Repo {
			where += ", in " + code(other.Repo.Name)
		}
		m.linef("%d. %s: %s", i+1, text(TitleOf(state, other)), where)
	}
	m.paragraphf("%d. This one", len(upstream)+1)
	if len(line.Stack) > 0 {
		m.paragraphf("This is stacked on the work above, so its diff shows only its own part. Once that work is merged, make sure that this one's base is %s before you merge it.", code(base))
	}
}

func (m *markdown) criteria(state *machine.State, line *machine.Line) {
	var rows [][]string
	for _, node := range line.Nodes {
		for _, proof := range node.Proofs {
			var tests []string
			for _, test := range proof.Tests {
				tests = append(tests, code(test))
			}
			rows = append(rows, []string{text(proof.ID), text(proof.Criterion), strings.Join(tests, "<br>")})
		}
	}
	if len(rows) == 0 && line.Item == nil {
		for _, criterion := range state.Contract.Criteria {
			rows = append(rows, []string{criterion.ID, text(criterion.String()), "none was traced"})
		}
	}
	if len(rows) > 0 {
		m.paragraphf("## Criteria")
		m.table([]string{"", "Criterion", "Tests that conductor saw pass"}, rows)
	}
}

func (m *markdown) gates(line *machine.Line) {
	var rows [][]string
	for _, node := range line.Nodes {
		if node.Kind != compiler.GateNode && node.Kind != compiler.ApprovalNode {
			continue
		}
		var checks []string
		for _, check := range node.Checks {
			checks = append(checks, map[bool]string{true: "✓ ", false: "✗ "}[check.Passed]+text(check.Name))
		}
		mode := "a person"
		if node.Gate != nil {
			mode = string(node.Gate.Mode)
		}
		if panel := node.Panel(); panel != nil {
			mode += fmt.Sprintf("<br>panel of %d%s", len(panel.Members), map[bool]string{true: ", of one vendor"}[panel.OneVendor()])
		}
		verdict := verdictOf(node)
		if node.Judged.Commit != "" && node.Judged.Tree != line.Tip.Tree {
			verdict += fmt.Sprintf("<br>last read at %.10s, before later changes", node.Judged.Commit)
		}
		rows = append(rows, []string{text(bareName(node)), mode, verdict, strings.Join(checks, "<br>"), fmt.Sprint(node.FixCycles)})
	}
	if len(rows) > 0 {
		m.paragraphf("## Gates")
		m.table([]string{"Gate", "Mode", "Result", "Checks", "Fix cycles"}, rows)
	}
}

func verdictOf(node *machine.Node) string {
	switch decision := node.Decision; {
	case decision != nil && node.Gate == nil:
		return "approved by " + text(decision.By)
	case decision != nil:
		return fmt.Sprintf("%s, **overridden** by %s: %s", node.Verdict, text(decision.By), text(decision.Note))
	}
	return cmp.Or(string(node.Verdict), "not reached")
}

func (m *markdown) footer(state *machine.State, line *machine.Line) {
	own := resultOf(state, line)
	unpriced, scripted := 0, ""
	for _, node := range line.Nodes {
		unpriced += node.Spend.Unpriced
		if node.Scripted() {
			scripted = " The agents' answers were **scripted**, not a model's."
		}
	}
	if line.Item == nil {
		own.Calls, own.CostUSD, unpriced = state.Spend.Calls, state.Spend.USD, state.Spend.Unpriced
	}
	cost := fmt.Sprintf("\\$%.2f in %d model call", own.CostUSD, own.Calls)
	if own.Calls != 1 {
		cost += "s"
	}
	if unpriced > 0 {
		cost = fmt.Sprintf("at least %s, %d of unknown cost", cost, unpriced)
	}
	m.linef("---\nCost: %s. Made by conductor in run `%s`, tier %s.%s Only a person approves or merges it.",
		cost, state.ID, text(state.Tier.Name), scripted)
}
