package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// The commands of the orchestrator.
const (
	nextCommand   = "conductor dispatch next"
	reportCommand = "conductor dispatch report"
)

// Launch is the input of a call of the Agent tool.
type Launch struct {
	Subagent    string `json:"subagent_type"`
	Description string `json:"description"`
	Prompt      string `json:"prompt"`
	Model       string `json:"model,omitempty"`
	Background  *bool  `json:"run_in_background,omitempty"`
}

// Board is how a desk stands.
type Board struct {
	// Output is what the driver has printed since the last look.
	Output string `json:"output"`
	// Over says that the driver has ended, and Asking that it waits for a person.
	Over   bool `json:"over"`
	Asking bool `json:"asking"`
	// Ready has the calls to make, Ended the tickets to report, and AtWork the other tickets' nodes.
	Ready  []Launch `json:"ready"`
	Ended  []string `json:"ended"`
	AtWork []string `json:"at_work"`
}

func (d Desk) board() Board {
	board := Board{Over: !d.Driven(), Asking: d.Asking(), Ready: []Launch{}, Ended: []string{}, AtWork: []string{}}
	for _, t := range d.tickets() {
		stage := t.stage()
		if t.withdrawn() {
			continue
		}
		switch stage {
		case offered, launched: // Claude Code may have refused the launch
			board.Ready = append(board.Ready, Launch{Subagent: t.Subagent, Description: t.Node, Prompt: t.ID})
		case working:
			board.AtWork = append(board.AtWork, t.Node)
		case ended:
			board.Ended = append(board.Ended, t.ID)
		case closing:
		}
	}
	return board
}

func (b Board) hasWork() bool { return len(b.Ready)+len(b.Ended) > 0 }

// mostShown is in bytes, and within what Claude Code passes on of a command's or a hook's output.
const mostShown = 9000

func (d Desk) lastPart(output string) string {
	if len(output) <= mostShown {
		return output
	}
	return "… (the start is cut off here; read it in " + d.path(outputFile) + ")\n" + strings.ToValidUTF8(output[len(output)-mostShown:], "")
}

// Next waits until there is something for the session to do, or ctx ends.
func (d Desk) Next(ctx context.Context) (board Board, err error) {
	if !d.has(outputFile) {
		return board, fmt.Errorf("nothing has been started in this session, and only the user can do that. Ask them to type %s new TASK, or %[1]s resume. "+
			"If they just have, the plugin's hooks are turned off, and nothing can run here without them", Command)
	}
	await(ctx, func() bool {
		board = d.board()
		return board.Over || board.Asking || board.hasWork()
	})
	shown := d.offset(shownFile)
	news := d.readFrom(outputFile, shown)
	board.Output = d.lastPart(news)
	return board, d.write(shownFile, strconv.FormatInt(shown+int64(len(news)), 10))
}

// Report hands the engine what a ticket's subagent has answered.
func (d Desk) Report(id string) error {
	t := d.find(func(t *ticket) bool { return t.ID == id })
	reason := "it is no open ticket. A step gets one when all before it has passed, and it is closed once it is reported or its run stops"
	if t != nil {
		switch t.stage() {
		case ended:
			return t.write(reportFile, "")
		case offered, launched:
			reason = "no subagent has been started for it, and only a subagent's own answer counts"
		case working:
			reason = "its subagent is still at work"
		case closing:
			reason = "its call is over"
		}
	}
	return fmt.Errorf("the report for %q is refused: %s. For what to do now, run: %s", id, reason, nextCommand)
}

// Advice tells the orchestrator what to do next.
func (b Board) Advice() string {
	switch {
	case b.Over:
		return "conductor has stopped, so there is nothing to dispatch. Tell the user how things stand, and end your turn. " +
			"If the run waits, the decision is the user's: in place of `conductor approve`, `reject`, `answer`, `rerun`, `revise`, `cancel` or `resume`, " +
			"they can type the same words after " + Command + ". Run none of those yourself."
	case b.Asking:
		return "conductor has a question that only the user can answer. Put it to them, and end your turn. " +
			"They reply by typing " + Command + " yes, " + Command + " no, or " + Command + " answer TEXT."
	case !b.hasWork() && len(b.AtWork) > 0:
		return "Subagents are at work on " + strings.Join(b.AtWork, ", ") + ". End your turn, and when one has finished, run: " + nextCommand
	case !b.hasWork():
		return "conductor is busy with work of its own, such as tests. Run again: " + nextCommand
	}
	var advice strings.Builder
	then := nextCommand
	if len(b.Ready) > 0 {
		advice.WriteString("Call the Agent tool once for each of these inputs, all in one message. conductor supplies the real prompt.\n")
		for _, launch := range b.Ready {
			input, _ := json.Marshal(launch) // it holds only strings
			fmt.Fprintf(&advice, "  %s\n", input)
		}
		advice.WriteString("Then run: ")
	} else {
		advice.WriteString("A subagent has ended. Run: ")
	}
	if len(b.Ended) > 0 {
		then = reportCommand + " " + strings.Join(b.Ended, " ")
	}
	return advice.String() + then
}
