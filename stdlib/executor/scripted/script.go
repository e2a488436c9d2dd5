package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// anyNode is the label that answers for nodes with no block of their own.
const anyNode = "*"

// plainLabels are the labels that have no dot.
var plainLabels = []string{runtime.ClassifierNode, runtime.ShaperNode, anyNode}

// Turn is a checked answer block.
type Turn struct {
	Label string
	// At is where the label is written.
	At hcl.Range
	// Answer is a JSON object.
	Answer  json.RawMessage
	CostUSD float64
	Sleep   time.Duration

	commits []commit
	edits   edits
	failure string
	// faultKind, if set, makes the failure one of the provider's.
	faultKind string
	resetsIn  time.Duration
}

// answerBlock is an answer block as written. The parts of the answer are left
// untyped, so that a script can also show what becomes of a malformed one.
type answerBlock struct {
	Label      string    `hcl:"node,label"`
	LabelRange hcl.Range `hcl:"node,label_range"`

	Outputs       cty.Value `hcl:"outputs,optional"`
	Summary       cty.Value `hcl:"summary,optional"`
	NotApplicable cty.Value `hcl:"not_applicable,optional"`
	Verdict       cty.Value `hcl:"verdict,optional"`
	Findings      cty.Value `hcl:"findings,optional"`
	Question      cty.Value `hcl:"question,optional"`
	Decisions     cty.Value `hcl:"decisions,optional"`
	Commands      cty.Value `hcl:"commands,optional"`

	CostUSD     float64           `hcl:"cost_usd,optional"`
	CostRange   hcl.Range         `hcl:"cost_usd,attr_value_range"`
	Files       map[string]string `hcl:"files,optional"`
	FilesRange  hcl.Range         `hcl:"files,attr_value_range"`
	Copy        string            `hcl:"copy,optional"`
	CopyRange   hcl.Range         `hcl:"copy,attr_value_range"`
	Delete      []string          `hcl:"delete,optional"`
	DeleteRange hcl.Range         `hcl:"delete,attr_value_range"`
	Sleep       string            `hcl:"sleep,optional"`
	SleepRange  hcl.Range         `hcl:"sleep,attr_value_range"`
	Error       string            `hcl:"error,optional"`
	ErrorKind   string            `hcl:"error_kind,optional"`
	KindRange   hcl.Range         `hcl:"error_kind,attr_value_range"`
	ResetsIn    string            `hcl:"resets_in,optional"`
	ResetsRange hcl.Range         `hcl:"resets_in,attr_value_range"`

	Commits []commitBlock `hcl:"commit,block"`
}

// commitBlock is a commit block as written. Its edits repeat those of answerBlock: decoded
// apart, from the rest of the body, a misspelt attribute would get no suggestion.
type commitBlock struct {
	Subject      string    `hcl:"subject,label"`
	SubjectRange hcl.Range `hcl:"subject,label_range"`

	Files       map[string]string `hcl:"files,optional"`
	FilesRange  hcl.Range         `hcl:"files,attr_value_range"`
	Copy        string            `hcl:"copy,optional"`
	CopyRange   hcl.Range         `hcl:"copy,attr_value_range"`
	Delete      []string          `hcl:"delete,optional"`
	DeleteRange hcl.Range         `hcl:"delete,attr_value_range"`
}

// readScript returns the turns of each label, or every problem in the file.
func readScript(path string) (Script, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the script: %w", err)
	}
	text, err := lang.DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	body, diags := lang.ParseData(path, text)
	if diags.HasErrors() {
		return nil, errorOf(diags)
	}
	script, diags := Decode(body, filepath.Dir(path))
	return script, errorOf(diags)
}

// Decode reads a body of answer blocks, which must be plain data. Paths start at dir.
func Decode(body hcl.Body, dir string) (Script, hcl.Diagnostics) {
	var script struct {
		Answers []answerBlock `hcl:"answer,block"`
	}
	diags := gohcl.DecodeBody(body, nil, &script)
	turns := Script{}
	for _, block := range script.Answers {
		checked, blockDiags := block.check(dir)
		diags = append(diags, blockDiags...)
		turns[block.Label] = append(turns[block.Label], checked)
	}
	return turns, diags
}

func errorOf(diags hcl.Diagnostics) error {
	lang.SortDiagnostics(diags)
	return errors.Join(diags.Errs()...)
}

func (b answerBlock) check(scriptDir string) (Turn, hcl.Diagnostics) {
	checked := Turn{Label: b.Label, At: b.LabelRange, failure: b.Error, faultKind: b.ErrorKind, CostUSD: b.CostUSD}
	var diags hcl.Diagnostics
	checked.edits, diags = b.uncommitted().edits(scriptDir)
	for _, block := range b.Commits {
		changes, commitDiags := block.edits(scriptDir)
		diags = append(diags, commitDiags...)
		if strings.TrimSpace(block.Subject) == "" {
			diags = append(diags, lang.Errorf(block.SubjectRange, "Missing subject", "The label of a commit block is the commit's subject."))
		}
		checked.commits = append(checked.commits, commit{subject: block.Subject, edits: changes})
	}

	if !slices.Contains(plainLabels, b.Label) && !strings.Contains(b.Label, ".") {
		diags = append(diags, lang.Errorf(b.LabelRange, "Invalid label",
			`Write a node's id, such as "step.%s", or "agent.NAME", %q, %q or %q.`, b.Label, runtime.ClassifierNode, runtime.ShaperNode, anyNode))
	}
	if b.CostUSD < 0 {
		diags = append(diags, lang.Errorf(b.CostRange, "Invalid cost", "A cost cannot be negative."))
	}
	if b.ErrorKind != "" && program.Fault(b.ErrorKind, "", time.Time{}) == nil {
		diags = append(diags, lang.Errorf(b.KindRange, "Invalid error kind", "This must be %s.", program.FaultKinds))
	}
	if b.ResetsIn != "" && b.ErrorKind != "usage_limit" {
		diags = append(diags, lang.Errorf(b.ResetsRange, "Nothing to reset", `Add error_kind = "usage_limit", or remove resets_in.`))
	}
	duration := func(text string, place hcl.Range) time.Duration {
		d, err := time.ParseDuration(cmp.Or(text, "0"))
		if err != nil || d < 0 {
			diags = append(diags, lang.Errorf(place, "Invalid duration", "This must be %s.", lang.Duration.Name))
		}
		return d
	}
	checked.Sleep, checked.resetsIn = duration(b.Sleep, b.SleepRange), duration(b.ResetsIn, b.ResetsRange)
	// A value is unknown only after an error that has been reported.
	if answer := b.answer(); answer.IsWhollyKnown() {
		var err error
		if checked.Answer, err = (ctyjson.SimpleJSONValue{Value: answer}).MarshalJSON(); err != nil {
			diags = append(diags, lang.Errorf(b.LabelRange, "Invalid answer", "It cannot be written as JSON: %v.", err))
		}
	}
	return checked, diags
}

func (b answerBlock) answer() cty.Value {
	fields := map[string]cty.Value{
		"outputs": b.Outputs, "summary": b.Summary, "not_applicable": b.NotApplicable,
		"verdict": b.Verdict, "findings": b.Findings, "question": b.Question, "decisions": b.Decisions, "commands": b.Commands,
	}
	maps.DeleteFunc(fields, func(_ string, value cty.Value) bool { return value.IsNull() })
	return cty.ObjectVal(fields)
}

// uncommitted returns the answer's own edits, which are left for the engine to commit.
func (b answerBlock) uncommitted() commitBlock {
	return commitBlock{Files: b.Files, FilesRange: b.FilesRange, Copy: b.Copy, CopyRange: b.CopyRange, Delete: b.Delete, DeleteRange: b.DeleteRange}
}

func (b commitBlock) edits(scriptDir string) (edits, hcl.Diagnostics) {
	checked := edits{remove: b.Delete, files: b.Files}
	diags := slices.Concat(checkPaths(b.Delete, b.DeleteRange), checkPaths(slices.Sorted(maps.Keys(b.Files)), b.FilesRange))
	if b.Copy != "" {
		checked.overlay = startingAt(scriptDir, b.Copy)
		if info, err := os.Stat(checked.overlay); err != nil || !info.IsDir() {
			diags = append(diags, lang.Errorf(b.CopyRange, "Missing folder", "There is no folder %s. The path starts at the script's folder.", checked.overlay))
		}
	}
	return checked, diags
}

func checkPaths(paths []string, place hcl.Range) (diags hcl.Diagnostics) {
	for _, path := range paths {
		first, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(path)), "/")
		if !filepath.IsLocal(path) || first == "." || first == gitDir {
			diags = append(diags, lang.Errorf(place, "Invalid path", "%q must be a relative path to something inside the worktree, and not in %s.", path, gitDir))
		}
	}
	return diags
}
