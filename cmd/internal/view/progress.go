package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// heartbeat is how often a log that is not a terminal hears of work that goes on.
const heartbeat = 30 * time.Second

// Progress shows a run as it goes: a line for each event and, on a terminal, a board
// below them that says how the run stands. It implements local.Observer, and has the
// printer to itself until Clear.
type Progress struct {
	*Printer
	// ActionOf may be nil, where the logs are elsewhere.
	ActionOf func(*machine.Node) activity.Action

	screen *screen
	// nextBoard is the time before which no board is drawn.
	nextBoard time.Time
	lastLine  time.Time
	// joining is set from the start of a replay until what runs now has been told.
	joining bool
	// announced maps each of the fan-outs to the first of the items that were told of.
	eaches    []*machine.Node
	announced map[*machine.Node]*machine.Line
}

// story returns where the lines go.
func (p *Progress) story() *Printer {
	if !p.terminal {
		return p.Printer
	} else if p.screen == nil {
		p.screen = newScreen(p.Printer)
	}
	return p.screen.Printer
}

// Event implements local.Observer.
func (p *Progress) Event(event machine.Event, state *machine.State) {
	if p.announced == nil || state.LiftedAt == state.Events || event.Type == machine.RunStarted || event.Type == machine.Adopted {
		p.findFanouts(state)
	}
	p.story().Event(event, state)
	p.lastLine, p.joining = event.Time, p.joining || event.Type == machine.RunStarted
	if event.Type == machine.WorkEnded && state.Subject.Line().Item == nil {
		p.announceItems(state)
	}
}

// announceItems renews the estimate of calls when a fan-out has learnt its items.
func (p *Progress) announceItems(state *machine.State) {
	for _, node := range p.eaches {
		if len(node.Items) == 0 || p.announced[node] == node.Items[0] {
			continue
		}
		p.announced[node] = node.Items[0]
		p.story().hanging(storyIndent, row{plain("        "), cyan("∀ "), bold(node.ID), plain(fmt.Sprintf(" has %s. The run now takes %s.", count(len(node.Items), "item"), report.Outlook(state)))})
	}
}

// findFanouts takes the items that a resumed run already has as told of.
func (p *Progress) findFanouts(state *machine.State) {
	p.announced = map[*machine.Node]*machine.Line{}
	p.eaches = slices.DeleteFunc(slices.Clone(state.Nodes), func(node *machine.Node) bool { return node.Each == nil })
	for _, node := range p.eaches {
		if len(node.Items) > 0 {
			p.announced[node] = node.Items[0]
		}
	}
}

// Flush implements local.Observer.
func (p *Progress) Flush(state *machine.State) {
	if p.terminal {
		p.redraw(state)
		return
	}
	if (p.joining || time.Since(p.lastLine) > heartbeat) && !state.Idle() {
		p.beat(state)
	}
	p.joining = false
	_ = p.Printer.Flush() // a closed pipe must not stop the run from saving
}

// redraw spends at most a fiftieth of the time on boards, whose cost grows with the
// plan, and draws at most 20 a second. What a quiet spell has saved up goes to the
// first few events after it, so that those show at once.
func (p *Progress) redraw(state *machine.State) {
	const share, leastCost, mostSaved = 50, 50 * time.Millisecond, time.Second
	now := time.Now()
	if now.Before(p.nextBoard) {
		return
	}
	story := p.story()
	columns, rows := sizeOf(p.file)
	story.columns = columns
	b := &board{State: state, standing: standingOf(state), actionOf: p.actionOf, now: now, cells: columns - 1}
	laid := b.rows(rows)
	if saved := now.Add(-mostSaved); p.nextBoard.Before(saved) {
		p.nextBoard = saved
	}
	p.nextBoard = p.nextBoard.Add(min(max(share*time.Since(now), leastCost), 2*mostSaved))
	p.draw(laid)
}

// draw spares a watcher that joins a long run the most of its past.
func (p *Progress) draw(board []row) {
	const mostPast = 200
	if p.joining {
		p.screen.keepLast(mostPast, func(dropped int) span {
			return faint(fmt.Sprintf("… %d earlier lines, which conductor logs shows", dropped))
		})
	}
	p.joining = false
	p.screen.draw(board)
}

func (p *Progress) actionOf(node *machine.Node) activity.Action {
	if p.ActionOf == nil {
		return activity.Action{At: time.Now()}
	}
	return p.ActionOf(node)
}

// beat says in plain lines what is running.
func (p *Progress) beat(state *machine.State) {
	const most = 4
	running := standingOf(state).running
	for _, r := range abridged(running, most, "running", func(node *machine.Node) row {
		return row{plain("… " + joined(node.ID+" "+wholeSeconds(time.Since(node.Since)), spent(state), excerpt(p.actionOf(node).Text, 100)))}
	}) {
		p.line(append(row{plain("        ")}, r...)...)
	}
	p.lastLine = time.Now()
}

// Clear writes out the lines that are left, and takes the board off the screen.
func (p *Progress) Clear() {
	if p.screen != nil {
		p.draw(nil)
	}
	_ = p.Printer.Flush() // as for Flush
}
