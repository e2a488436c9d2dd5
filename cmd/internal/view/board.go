package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/machine"
)

// quietAfter is how long a job prints nothing before the board says so.
const quietAfter = time.Minute

// board lays out how a run stands at one moment.
type board struct {
	*machine.State
	standing
	actionOf func(*machine.Node) activity.Action
	now      time.Time
	cells    int
}

const labelWidth = 8

// rows leaves a third of a tall screen to the story. In a short one, the work and
// what needs a person are the last to go.
func (b *board) rows(screenRows int) []row {
	height := min(screenRows-1, max(8, screenRows*2/3))
	head := []row{b.title(), b.labelled("Phases", "done", b.phases), b.labelled("Items", "done", b.items), b.labelled("Gates", "passed", b.gates), b.spend()}
	needed := min(3, max(1, len(b.running)+len(b.needy)))
	room := func() int {
		return height - len(slices.DeleteFunc(slices.Clone(head), func(r row) bool { return r == nil }))
	}
	for _, leastUseful := range []int{2, 3, 1, 4, 0} {
		if room() < needed {
			head[leastUseful] = nil
		}
	}
	needs := abridged(b.needy, max(min(1, room()), room()/2, room()-2*len(b.running)), "need you", b.need)
	all := slices.Concat(head, b.work(room()-len(needs)), needs)
	all = slices.DeleteFunc(all, func(r row) bool { return r == nil })
	for i, r := range all {
		all[i] = r.fit(b.cells)
	}
	return all
}

func (b *board) title() row {
	progress := fmt.Sprintf("%d/%d", b.done, b.total)
	if b.cells >= 70 {
		progress = b.Tier.Name + " · " + progress + " done ·"
	}
	facts := row{faint(" " + progress + " "), bold(stopwatch(b.now.Sub(b.Started)))}
	title := row{faint("── "), bold(excerpt(b.Pin.Title(), 400))}.fit(b.cells - facts.width() - 2)
	return slices.Concat(title, row{faint(" " + strings.Repeat("─", max(0, b.cells-title.width()-facts.width()-1)))}, facts)
}

func (b *board) label(text string) row {
	if b.cells < 40 {
		return row{}
	}
	return row{faint(text)}.padded(labelWidth)
}

func (b *board) labelled(text, done string, chips []chip) row {
	if len(chips) == 0 {
		return nil
	}
	label := b.label(text)
	return append(label, strip(chips, done, b.cells-label.width())...)
}

// spend has a bar for the cap that the run is nearest to.
func (b *board) spend() row {
	const barWidth, nearly = 10, 0.8
	active := b.Active
	if !b.Idle() {
		active += max(0, b.now.Sub(b.Updated))
	}
	used, text := active.Seconds()/b.Budget.Seconds, wholeSeconds(active)+" of "+duration(b.Budget.Time())
	if b.Tier.HasAgents {
		used = max(used, b.Spend.USD/b.Budget.USD, float64(b.Spend.Calls)/float64(b.Budget.Calls))
		text = joined(spent(b.State), fmt.Sprintf("%d of %d calls", b.Spend.Calls, b.Budget.Calls), text, when(b.Spend.Unpriced > 0, fmt.Sprintf("%d unpriced", b.Spend.Unpriced)))
	}
	label, paint, filled := b.label("Budget"), green, barWidth
	if used < 1 {
		filled = max(0, int(used*barWidth+0.5))
	}
	if used >= nearly {
		paint = yellow
	}
	if label.width()+barWidth+1+width(text) > b.cells {
		return append(label, plain(text))
	}
	return append(label, paint(strings.Repeat("━", filled)), faint(strings.Repeat("╌", barWidth-filled)), plain(" "+text))
}

func spent(state *machine.State) string {
	return when(state.Tier.HasAgents, dollars(state.Spend.USD)+" of "+dollars(state.Budget.USD))
}

func paused(state *machine.State, now time.Time) string {
	wake, ok := state.Wake()
	return when(ok && wake.After(now), "paused until "+clock(wake))
}

// work gives each job a second row for its action, if all can have one.
func (b *board) work(height int) (rows []row) {
	if pause := paused(b.State, b.now); pause != "" && height > min(1, len(b.running)) {
		rows, height = []row{{yellow("‖ A provider has " + pause)}}, height-1
	}
	names := 0
	for _, node := range b.running[:min(len(b.running), height)] {
		names = max(names, min(width(node.ID), b.cells/2))
	}
	job := func(node *machine.Node, detail span) row {
		return slices.Concat(row{cyan("▸ ")}, row{bold(ending(node.ID, names))}.padded(names), row{plain(fmt.Sprintf(" %6s  ", wholeSeconds(b.now.Sub(node.Since)))), detail})
	}
	if 2*len(b.running) > height {
		return append(rows, abridged(b.running, height, "running", func(node *machine.Node) row {
			return job(node, faint(cmp.Or(b.action(node), doing(node, b.State))))
		})...)
	}
	for _, node := range b.running {
		rows = append(rows, job(node, plain(doing(node, b.State))))
		if action := b.action(node); action != "" {
			rows = append(rows, row{faint("  └ " + action)})
		}
	}
	return rows
}

// ending cuts an id from the front, since its end tells it from the others.
func ending(id string, cells int) string {
	if width(id) <= cells {
		return id
	}
	for id != "" && width(id) >= cells {
		id, _ = skipCharacter(id)
	}
	return "…" + id
}

func (b *board) action(node *machine.Node) string {
	action := b.actionOf(node)
	quiet := b.now.Sub(action.At)
	return joined(when(quiet >= quietAfter, "quiet for "+duration(quiet.Truncate(time.Minute))), action.Text)
}

func doing(node *machine.Node, state *machine.State) string {
	return cmp.Or(strings.TrimPrefix(tellStart(node, state), "starts: "), string(node.Work))
}

func (b *board) need(node *machine.Node) row {
	wait := b.WaitOf(node)
	return row{yellow("? " + node.ID + " " + waitTitles[wait.Kind]), plain(when(wait.Message != "", ": "+excerpt(wait.Message, 400)))}
}

// abridged has a row for each node or, if they are too many, a last one that counts the rest.
func abridged(nodes []*machine.Node, height int, predicate string, describe func(*machine.Node) row) (rows []row) {
	for i, node := range nodes {
		if left := len(nodes) - i; i >= height {
			break
		} else if i == height-1 && left > 1 {
			return append(rows, row{faint(fmt.Sprintf("… %d %s%s", left, when(i > 0, "more "), predicate))})
		}
		rows = append(rows, describe(node))
	}
	return rows
}

func wholeSeconds(d time.Duration) string {
	if d = max(0, d).Truncate(time.Second); d < 10*time.Second {
		return d.String()
	} else if d >= time.Hour {
		d = d.Truncate(time.Minute)
	}
	return duration(d)
}

func stopwatch(elapsed time.Duration) string {
	elapsed = max(0, elapsed).Round(time.Second)
	return fmt.Sprintf("%d:%02d:%02d", int(elapsed.Hours()), int(elapsed.Minutes())%60, int(elapsed.Seconds())%60)
}
