package dispatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/process"
)

const ticketPrefix = "ticket-"

// The files of a ticket's folder, in the order in which they appear.
const (
	promptFile = "prompt"
	// ticketFile is there for as long as the ticket is open.
	ticketFile = "ticket.json"
	// launchFile says that a call of the Agent tool has been let through.
	launchFile = "launch"
	// agentFile has the id of the subagent, and activityFile what that does.
	agentFile    = "agent"
	activityFile = "activity"
	// transcriptFile has the path of Claude Code's record of the subagent.
	transcriptFile = "transcript"
	// remindedFile says that it has ended once without an answer.
	remindedFile = "reminded"
	// messageFile has the subagent's last words.
	messageFile = "message"
	// Either of these ends the call. faultFile says what only a person can mend.
	reportFile = "report"
	faultFile  = "fault"
)

// ticket is one call of an agent.
type ticket struct {
	folder `json:"-"`
	ID     string `json:"id"`
	// Node also names the seat, in a panel.
	Node string `json:"node"`
	// Subagent has the plugin's prefix. Model is empty where the subagent's own is right.
	Subagent string   `json:"subagent"`
	Model    string   `json:"model"`
	Tools    []string `json:"tools"`
	// Site is where its commands run. A name alone in its Env stands for the
	// session's own value, so that no secret is written down.
	Site process.Site `json:"site"`
	Folders
}

// Folders are those outside its worktree that matter to what a subagent may read.
type Folders struct {
	// Readable needs no permission from the user.
	Readable []string `json:"readable"`
	// Checkout is the user's, and is refused.
	Checkout string `json:"checkout"`
}

type stage int

const (
	offered stage = iota
	launched
	working
	ended
	closing
)

func (t *ticket) stage() stage {
	switch {
	case t.has(reportFile), t.has(faultFile):
		return closing
	case t.has(messageFile):
		return ended
	case t.has(agentFile):
		return working
	case t.has(launchFile):
		return launched
	}
	return offered
}

const stoppedEarly = "its subagent was stopped, or failed, before it answered"

// fail ends the call without waiting for a report, and spends no retry.
func (t *ticket) fail(reason string) error { return t.tell(faultFile, reason) }

// tell writes a file for the driver, which has no use for it if it has just withdrawn the ticket.
func (t *ticket) tell(name, text string) error {
	if err := t.write(name, text); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// note adds a line to the step's log, which also shows that the subagent has not stalled.
func (t *ticket) note(line string) {
	if file, err := os.OpenFile(t.path(activityFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintln(file, line)
		_ = file.Close() // the journal is the record
	}
}

// readTicket returns nil unless the folder is that of an open ticket.
func readTicket(dir string) *ticket {
	t := &ticket{folder: folder(dir)}
	if json.Unmarshal([]byte(t.read(ticketFile)), t) != nil {
		return nil
	}
	return t
}

// tickets lists the open ones, by node. A dead driver's are not open.
func (d Desk) tickets() (open []*ticket) {
	if !d.Driven() {
		return nil
	}
	entries, _ := os.ReadDir(string(d.folder)) // the desk has been removed just now
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ticketPrefix) {
			continue
		}
		if t := readTicket(filepath.Join(string(d.folder), entry.Name())); t != nil {
			open = append(open, t)
		}
	}
	slices.SortFunc(open, func(a, b *ticket) int { return strings.Compare(a.Node, b.Node) })
	return open
}

// find returns nil if no open ticket matches.
func (d Desk) find(matches func(*ticket) bool) *ticket {
	for _, t := range d.tickets() {
		if matches(t) && !t.withdrawn() {
			return t
		}
	}
	return nil
}

// withdrawn is to be asked after a ticket's other files have been read. Its own file is
// the first to go, so if that is still there, so were they.
func (t *ticket) withdrawn() bool { return !t.has(ticketFile) }

func (d Desk) heldBy(agentID string) *ticket {
	if agentID == "" {
		return nil
	}
	return d.find(func(t *ticket) bool { return t.read(agentFile) == agentID })
}

// WorktreeOf returns where a subagent's commands run, or "" if it has no ticket.
func (d Desk) WorktreeOf(agentID string) string {
	if t := d.heldBy(agentID); t != nil {
		return t.Site.Dir
	}
	return ""
}

func (d Desk) namedIn(text string) *ticket {
	return d.find(func(t *ticket) bool { return strings.Contains(text, t.ID) })
}
