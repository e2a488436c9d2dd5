package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/machine"
)

// longestNote keeps a note well within what one argument of a program can hold.
const longestNote = 64 << 10

// Decision is what a person chose in the page.
type Decision struct {
	Action machine.EventType `json:"action"`
	Node   string            `json:"node"`
	Note   string            `json:"note"`
	// Seen is that of the RunPage which they looked at.
	Seen int `json:"seen"`
	// Ends confirms a rejection that cancels the run.
	Ends bool `json:"ends"`
}

// Decided says that a decision is recorded.
type Decided struct{}

// decide has the command line carry out a decision, so that the same rules hold for
// both, and the run goes on when the page is closed.
func (s *Server) decide(r *http.Request) (Decided, error) {
	var decision Decision
	if err := json.NewDecoder(io.LimitReader(r.Body, 16*longestNote)).Decode(&decision); err != nil {
		return Decided{}, fmt.Errorf("read the decision: %w", err)
	}
	arguments, err := decision.arguments(r.PathValue("run"))
	if err != nil {
		return Decided{}, err
	}
	command := exec.Command(s.Program, arguments...) // it runs to its end, though the request may not last
	command.Env = s.Env
	printed, err := command.Output()
	var failure view.Failure
	if err != nil && json.Unmarshal(printed, &failure) == nil && failure.Error != "" {
		err = errors.New(failure.Error)
	}
	return Decided{}, err
}

// arguments joins each value to its flag, or puts it after "--", so that none is read as a flag.
func (d Decision) arguments(run string) ([]string, error) {
	command := map[machine.EventType]string{machine.Approved: "approve", machine.Rejected: "reject", machine.Answered: "answer"}[d.Action]
	switch {
	case command == "" || d.Node == "" || d.Seen < 1:
		return nil, errors.New("a decision needs an action, a node and the state of the run that it is about")
	case len(d.Note) > longestNote || strings.ContainsRune(d.Note, 0):
		return nil, fmt.Errorf("a note holds up to %d KiB of text, and no NUL", longestNote>>10)
	case strings.TrimSpace(d.Note) == "" && d.Action != machine.Approved && !d.Ends:
		return nil, fmt.Errorf("%s cannot be %s without a note", d.Node, d.Action)
	}
	return []string{command, "--json", "--detach", "--run=" + run, "--seen=" + strconv.Itoa(d.Seen), "--note=" + d.Note, "--", d.Node}, nil
}
