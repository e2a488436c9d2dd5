package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// maxAnswer is the size of the longest answer, in bytes.
const maxAnswer = 4 << 20

// answerFields tell an answer from a line of a program's own JSON log.
var answerFields = []string{"outputs", "verdict", "summary", "not_applicable", "question"}

// output passes a program's standard output to a log, and keeps its last line.
type output struct {
	log io.Writer

	mu        sync.Mutex
	lines     program.Lines
	lastEnded program.Line
	printedAt time.Time
}

func newOutput(log io.Writer) *output {
	o := &output{log: log}
	o.lines = program.Lines{Limit: maxAnswer, Take: func(line program.Line) {
		o.lastEnded = program.Line{Text: append(o.lastEnded.Text[:0], line.Text...), Cut: line.Cut}
	}}
	return o
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(bytes.TrimSpace(p)) > 0 {
		o.printedAt = time.Now()
	}
	return io.MultiWriter(&o.lines, o.log).Write(p)
}

func (o *output) AnsweredAt() (time.Time, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fields := fieldsOf(o.lastLine())
	return o.printedAt, faultOf(fields) != nil || slices.ContainsFunc(answerFields, func(name string) bool { return fields[name] != nil })
}

// fault returns the error that the last line reports, if any.
func (o *output) fault() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	fields := fieldsOf(o.lastLine())
	if fault := faultOf(fields); fault != nil {
		return fault
	}
	// An answer may have nothing in it, so an error of another form must not pass for one.
	if report := fields["error"]; !slices.Contains([]string{"", "null", "false", `""`}, string(report)) {
		return fmt.Errorf("the program reported an error whose kind is not %s: %s", program.FaultKinds, excerpt(string(report)))
	}
	return nil
}

// reply returns the last line as it stands: whether it is a good answer is for
// the engine to say.
func (o *output) reply() (runtime.Reply, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	line := o.lastLine()
	switch {
	case len(line.Text) == 0:
		return runtime.Reply{}, errors.New("the program printed nothing; the last line of its standard output must be a JSON object, if only {}")
	case line.Cut:
		return runtime.Reply{}, fmt.Errorf("the program's last line is over the limit of %d MiB for an answer; put large results in files", maxAnswer>>20)
	}
	fields := fieldsOf(line)
	return runtime.Reply{Answer: bytes.Clone(line.Text), CostUSD: program.Cost(fields["cost_usd"]), Usage: usageOf(fields["usage"])}, nil
}

// usageOf reads one count of tokens or a list of them. Anything else gives nil,
// so that counts under other names are not taken for a call that was free.
func usageOf(reported json.RawMessage) (usage []runtime.Usage) {
	if bytes.HasPrefix(reported, []byte("{")) {
		reported = slices.Concat([]byte("["), reported, []byte("]"))
	}
	var counts []struct {
		runtime.Usage
		Input  *int `json:"input_tokens"`
		Output *int `json:"output_tokens"`
	}
	if json.Unmarshal(reported, &counts) != nil {
		return nil
	}
	for _, count := range counts {
		if count.Input == nil || count.Output == nil || min(*count.Input, count.CachedInput, *count.Output) < 0 {
			return nil
		}
		usage = append(usage, runtime.Usage{Model: count.Model, Input: *count.Input, CachedInput: count.CachedInput, Output: *count.Output})
	}
	return usage
}

func (o *output) lastLine() program.Line {
	if line, ok := o.lines.Pending(); ok {
		return line
	}
	return o.lastEnded
}

// fieldsOf returns nil unless the line is a whole JSON object.
func fieldsOf(line program.Line) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if line.Cut || json.Unmarshal(line.Text, &fields) != nil {
		return nil
	}
	return fields
}
