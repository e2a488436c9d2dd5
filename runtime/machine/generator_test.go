package machine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }

// sketch is a random policy, in a form that is easy to edit.
type sketch struct {
	items     []item
	named     int
	hardLimit bool
	// lift holds the settings for a change that touches the hard limit, if there is a tier to lift to.
	lift string
	// onLimit holds the default executor's settings for a usage limit.
	onLimit string
}

type itemKind int

const (
	agentItem itemKind = iota
	commandItem
	gateItem
	approvalItem
	phaseItem
)

// item is a block of the workflow. References to steps that are not above it are
// left out, so any edit of a sketch gives a valid policy.
type item struct {
	kind itemKind
	name string
	// wording changes what the node does, and so calls for a rerun.
	wording         int
	retries, cycles int
	writes, typed   bool
	after, fix      []string
	mode, covers    string
	judge           bool
	// seats is 0 for a judge that sits alone.
	seats int
	// checks says of each whether it runs once.
	checks []bool
}

func newSketch(d dice) *sketch {
	s := &sketch{
		hardLimit: d.chance(25),
		lift:      pick(d, []string{"", "auto_lift = false", "auto_lift = true"}),
		onLimit:   pick(d, []string{"", "", `on_limit = "stop"`, "fallback = executor.spare"}),
	}
	for range 2 + d.IntN(11) {
		s.items = append(s.items, s.newItem(d))
	}
	return s
}

func (s *sketch) newItem(d dice) item {
	s.named++
	kinds := []itemKind{agentItem, agentItem, agentItem, agentItem, commandItem, commandItem, gateItem, gateItem, gateItem, approvalItem, phaseItem}
	it := item{
		kind: pick(d, kinds), name: fmt.Sprint("n", s.named), retries: d.IntN(3), cycles: d.IntN(3),
		writes: d.chance(60), typed: d.chance(40), judge: d.chance(65), seats: pick(d, []int{0, 0, 0, 1, 2, 3}),
		mode: pick(d, []string{"blocking", "blocking", "blocking", "blocking", "advisory", "skip"}),
	}
	for _, other := range s.items {
		if d.chance(30) {
			it.after = append(it.after, other.name)
		}
		if other.kind == agentItem && d.chance(50) {
			it.fix = append(it.fix, other.name)
		}
	}
	if d.chance(60) {
		it.covers = pick(d, []string{"**", s.folder(d) + "/**"})
	}
	for n := d.IntN(3); len(it.checks) < n || len(it.checks) == 0 && !it.judge; {
		it.checks = append(it.checks, d.chance(20))
	}
	return it
}

// folder returns one that some step may write.
func (s *sketch) folder(d dice) string { return fmt.Sprint("n", 1+d.IntN(s.named)) }

// edited returns a copy with one change of the kind that a person might adopt.
func (s *sketch) edited(d dice) *sketch {
	next := *s
	next.items = slices.Clone(s.items)
	at := d.IntN(len(next.items))
	switch it := &next.items[at]; d.IntN(6) {
	case 0:
		it.wording++
	case 1:
		it.retries, it.cycles = d.IntN(3), it.cycles+1
	case 2:
		next.items = slices.Insert(next.items, at, next.newItem(d))
	case 3:
		if len(next.items) > 1 {
			next.items = slices.Delete(next.items, at, at+1)
		}
	case 4:
		it.after = []string{pick(d, s.items).name}
	default:
		other := d.IntN(len(next.items))
		next.items[at], next.items[other] = next.items[other], next.items[at]
	}
	return &next
}

func (s *sketch) wordingOf(id string) int {
	_, name, _ := strings.Cut(id, ".")
	if at := slices.IndexFunc(s.items, func(it item) bool { return it.name == name }); at >= 0 {
		return s.items[at].wording
	}
	return 0
}

func (s *sketch) hcl() string {
	var top, flow strings.Builder
	fmt.Fprintf(&top, "tier \"only\" {\nworkflow = workflow.main\nmax_score = 1\n}\ntier \"high\" { workflow = workflow.main }\nexecutor \"default\" {\n%s\n}\n", s.onLimit)
	members := []string{"member \"a\" {}\n", "member \"b\" { executor = executor.spare }\n", "member \"c\" {}\n"}
	for i := range members {
		fmt.Fprintf(&top, "panel \"of%d\" {\n%s}\n", i+1, strings.Join(members[:i+1], ""))
	}
	if s.lift != "" {
		fmt.Fprintf(&top, "hard_limits {\nlift_to = tier.high\n%s\n}\n", s.lift)
	}
	top.WriteString("executor \"spare\" { kind = \"other\" }\nagent \"critic\" { prompt = \"Judge.\" }\n")
	if s.hardLimit {
		top.WriteString("intent {\nhard_limit \"safe\" {\ntext = \"Be safe\"\ncheck \"scan\" { run = \"scan\" }\n}\n}\n")
	}
	var above []string
	for _, it := range s.items {
		it.write(&top, &flow, above)
		if it.kind == agentItem || it.kind == commandItem {
			above = append(above, it.name)
		}
	}
	if !slices.ContainsFunc(s.items, func(it item) bool { return it.kind != phaseItem }) {
		flow.WriteString("step \"idle\" { run = \"true\" }\n")
	}
	return fmt.Sprintf("%sworkflow \"main\" {\nphase \"first\" {\n%s}\n}\n", &top, &flow)
}

func (it item) write(top, flow *strings.Builder, above []string) {
	steps := func(attr string, names []string) string {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(above, name) })
		if len(names) == 0 {
			return ""
		}
		return fmt.Sprintf("%s = [step.%s]\n", attr, strings.Join(names, ", step."))
	}
	common := fmt.Sprintf("retries = %d\n%s", it.retries, steps("after", it.after))
	if it.writes {
		common += fmt.Sprintf("writes = [\"%s/**\"]\n", it.name)
	}
	switch it.kind {
	case phaseItem:
		fmt.Fprintf(flow, "}\nphase %q {\n", it.name)
	case commandItem:
		fmt.Fprintf(flow, "step %q {\nrun = \"make %d\"\n%s}\n", it.name, it.wording, common)
	case agentItem:
		fmt.Fprintf(top, "agent %q {\nprompt = \"Work %d.\"\n", it.name, it.wording)
		if it.typed {
			fmt.Fprintf(top, "produces = [artifact.%s]\n}\nartifact %[1]q {\ntype = string\n", it.name)
		}
		top.WriteString("}\n")
		fmt.Fprintf(flow, "step %q {\nagent = agent.%[1]s\n%s}\n", it.name, common)
	case approvalItem:
		fmt.Fprintf(flow, "approval %q {\nmessage = \"Go %d?\"\n%s}\n", it.name, it.wording, steps("fix", it.fix))
	case gateItem:
		it.declareGate(top)
		fmt.Fprintf(flow, "gate %q {\nmax_fix_cycles = %d\n%s}\n", it.name, it.cycles, steps("fix", it.fix))
	}
}

func (it item) declareGate(top *strings.Builder) {
	fmt.Fprintf(top, "gate %q {\nmode = { only = %q, high = %[2]q }\nretries = %d\ncriteria = [\"Rule %d\"]\n", it.name, it.mode, it.retries, it.wording)
	if it.judge {
		top.WriteString("judge = agent.critic\n")
	}
	if it.judge && it.seats > 0 {
		fmt.Fprintf(top, "panel = panel.of%d\n", it.seats)
	}
	if it.judge && it.covers != "" {
		fmt.Fprintf(top, "covers = [%q]\n", it.covers)
	}
	for i, once := range it.checks {
		fmt.Fprintf(top, "check \"c%d\" {\nrun = \"test\"\nonce = %t\n}\n", i, once)
	}
	top.WriteString("}\n")
}
