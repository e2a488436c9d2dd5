package view

import (
	"time"

	"github.com/fatih/color"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// RunPage is a run as the web page and the HTML report show it. Like the other
// pages, it has the terminal's words and leaves only the drawing to the script.
type RunPage struct {
	ID      string         `json:"id"`
	Status  machine.Status `json:"status"`
	Remark  string         `json:"remark"`
	Project string         `json:"project"`
	Title   string         `json:"title"`
	Task    string         `json:"task"`
	Tier    string         `json:"tier"`
	Issue   *runtime.Issue `json:"issue,omitempty"`
	// StoppedBy is the error that ended the last process to work on it.
	StoppedBy string `json:"stopped_by,omitempty"`
	// Seen names this state of the run, for a decision to refer to.
	Seen     int       `json:"seen"`
	Scripted bool      `json:"scripted"`
	Started  time.Time `json:"started"`
	// Active is the seconds with work running, up to Updated.
	Updated     time.Time      `json:"updated"`
	Active      float64        `json:"active"`
	PausedUntil time.Time      `json:"paused_until,omitzero"`
	Spend       machine.Spend  `json:"spend"`
	Budget      machine.Budget `json:"budget"`

	Needs        []Need                `json:"needs,omitempty"`
	Next         []Command             `json:"next,omitempty"`
	Working      []Working             `json:"working,omitempty"`
	Lanes        []Lane                `json:"lanes,omitempty"`
	Bars         []Bar                 `json:"bars,omitempty"`
	Decisions    []Ruling              `json:"decisions,omitempty"`
	Branches     []Branch              `json:"branches,omitempty"`
	Findings     []Flaw                `json:"findings,omitempty"`
	Late         []Late                `json:"late,omitempty"`
	Requirements []runtime.Requirement `json:"requirements,omitempty"`
	Criteria     []Criterion           `json:"criteria,omitempty"`
}

// Tone is the colour of a word or a node.
type Tone string

var tones = map[color.Attribute]Tone{color.FgGreen: "good", color.FgCyan: "busy", color.FgYellow: "warn", color.FgRed: "bad"}

func (s span) tone() Tone {
	if tone, ok := tones[s.style]; ok {
		return tone
	}
	return "idle"
}

// Change is two commits to compare.
type Change struct {
	Repo string `json:"repo"`
	From string `json:"from"`
	To   string `json:"to"`
}

func changeOf(line *machine.Line, from, to machine.Rev) *Change {
	if from.Commit == "" || to.Commit == "" || from.Tree == to.Tree {
		return nil
	}
	return &Change{line.Repo.Name, from.Commit, to.Commit}
}

// Need is something that waits for a person.
type Need struct {
	Node     string            `json:"node"`
	Title    string            `json:"title"`
	Message  string            `json:"message"`
	Concerns []machine.Concern `json:"concerns,omitempty"`
	Commands *lang.Commands    `json:"commands,omitempty"`
	Change   *Change           `json:"change,omitempty"`
	// Takes lists the decisions that answer it. With none, Next has the commands that do.
	Takes []machine.EventType `json:"takes,omitempty"`
	Next  []Command           `json:"next,omitempty"`
	// Overrides says that an approval overrides a gate, and SendsBack that the note of
	// a rejection goes to an agent.
	Overrides bool `json:"overrides"`
	SendsBack bool `json:"sends_back"`
}

// Command is one to run as it stands.
type Command struct {
	Line    string `json:"line"`
	Purpose string `json:"purpose"`
}

// Working is a job that is running.
type Working struct {
	// Node is the gate, for a member of a panel.
	Node  string    `json:"node"`
	Who   string    `json:"who"`
	Since time.Time `json:"since"`
	// Action is the latest thing that it did, and Heard is when that was, or else Since.
	Action string    `json:"action,omitempty"`
	Heard  time.Time `json:"heard"`
}

// Lane is a phase, or an item of a fan-out. A phase waits for all of the one before it.
type Lane struct {
	Phase string `json:"phase"`
	// Item and Remark are empty for a phase.
	Item   string `json:"item,omitempty"`
	Remark string `json:"remark,omitempty"`
	Boxes  []Box  `json:"boxes"`
}

// Box is a node in a lane.
type Box struct {
	ID     string        `json:"id"`
	Kind   compiler.Kind `json:"kind"`
	Mode   compiler.Mode `json:"mode,omitempty"`
	Writes bool          `json:"writes,omitempty"`
	Title  string        `json:"title"`
	Detail string        `json:"detail"`
	// After has the places, in the lane, of the boxes that it waits for. They come before it.
	After []int `json:"after,omitempty"`
	// The rest is set in a run.
	Status  machine.Status `json:"status,omitempty"`
	Outcome string         `json:"outcome,omitempty"`
	Tone    Tone           `json:"tone,omitempty"`
}

// Bar is a job on the timeline. That counts the seconds with work running, so a night's
// wait for a person takes no room.
type Bar struct {
	Node string  `json:"node"`
	From float64 `json:"from"`
	// To is nil while it runs.
	To   *float64 `json:"to,omitempty"`
	Tone Tone     `json:"tone"`
	Text string   `json:"text"`
}

// Ruling is a person's decision, with its place on the timeline.
type Ruling struct {
	report.Decision
	At float64 `json:"at"`
}

// Branch is one result of a run.
type Branch struct {
	Title       string               `json:"title"`
	Name        string               `json:"name"`
	Outcome     string               `json:"outcome"`
	PullRequest *runtime.PullRequest `json:"pull_request,omitempty"`
	Change      *Change              `json:"change,omitempty"`
}

// Flaw is a finding of a node.
type Flaw struct {
	Node     string           `json:"node"`
	Severity runtime.Severity `json:"severity"`
	Grave    bool             `json:"grave"`
	About    string           `json:"about"`
	Message  string           `json:"message"`
}

// Late lists the paths that changed after a node's judge or approver looked.
type Late struct {
	Node  string   `json:"node"`
	Paths []string `json:"paths"`
}

// Criterion is one of the task's or of an item's, with the tests that were seen to pass.
type Criterion struct {
	ID    string   `json:"id"`
	Item  string   `json:"item,omitempty"`
	Text  string   `json:"text"`
	Tests []string `json:"tests,omitempty"`
}
