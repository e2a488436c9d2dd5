package view

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// heartbeat is how often a log that is not a terminal hears of work that goes on.
const heartbeat = 30 * time.Second

// Progress shows a run as it goes: a line for each event and, on a terminal, a
// last line that says what is running now. It implements local.Observer.
type Progress struct {
	*Printer
	running  []*machine.Node
	lastLine time.Time
	// announced maps each of the fan-outs to the first of the items that were told of.
	eaches    []*machine.Node
	announced map[*machine.Node]*machine.Line
	// footer is set while the last line is on the screen.
	footer bool
}

// Event implements local.Observer.
func (p *Progress) Event(event machine.Event, state *machine.State) {
	node := state.Subject
	if p.announced == nil || state.LiftedAt == state.Events {
		p.findFanouts(state)
	}
	if event.Type == machine.WorkStarted {
		p.running = append(p.running, node)
	} else {
		p.running = slices.DeleteFunc(p.running, func(other *machine.Node) bool { return other == node })
	}
	p.Clear()
	p.Printer.Event(event, state)
	p.lastLine = event.Time
	if event.Type == machine.WorkEnded && node.Line().Item == nil {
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
		p.line(plain("        "), cyan("∀ "), bold(node.ID), plain(fmt.Sprintf(" has %s. The run now takes %s.", count(len(node.Items), "item"), report.Outlook(state))))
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
		p.Clear()
		columns, _, err := term.GetSize(int(p.file.Fd()))
		if err != nil || columns < 10 {
			columns = 80
		}
		p.write(faint(excerpt(p.now(state), columns-1)))
		p.footer = true
	} else if len(p.running) > 0 && time.Since(p.lastLine) > heartbeat {
		p.line(plain("        … " + p.now(state)))
		p.lastLine = time.Now()
	}
	_ = p.Printer.Flush() // a closed terminal must not stop the run from saving
}

// Clear takes the last line off the screen.
func (p *Progress) Clear() {
	if p.footer {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.footer = false
	}
}

func (p *Progress) now(state *machine.State) string {
	var running []string
	for _, node := range p.running {
		running = append(running, node.ID+" "+duration(time.Since(node.Since).Truncate(time.Second)))
	}
	if wake, ok := state.Wake(); ok && len(running) == 0 && wake.After(time.Now()) {
		running = append(running, "paused until "+clock(wake))
	}
	spent := when(state.Tier.HasAgents, fmt.Sprintf("%s of %s", dollars(state.Spend.USD), dollars(state.Budget.USD)))
	return joined(spent, some(running, 4))
}
