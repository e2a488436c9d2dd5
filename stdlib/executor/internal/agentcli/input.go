package agentcli

import (
	"encoding/json"
	"fmt"
	"os"
)

// Input is a CLI's standard input, to which lines of JSON are sent in order. Its
// methods never wait for the CLI, and are not safe for concurrent use.
type Input struct {
	// Reader is the CLI's end.
	Reader *os.File
	writer *os.File
	// sent is closed once all that was asked for so far has been done.
	sent chan struct{}
}

// OpenInput returns an input that must be closed.
func OpenInput() (*Input, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("open the agent's input: %w", err)
	}
	in := &Input{Reader: reader, writer: writer, sent: make(chan struct{})}
	close(in.sent)
	return in, nil
}

// Send sends a message. That fails only if the CLI has gone, and its exit says why.
func (in *Input) Send(message any) {
	in.queue(func() { _ = json.NewEncoder(in.writer).Encode(message) })
}

// End ends the input after what has been sent, which lets the CLI exit.
func (in *Input) End() {
	in.queue(func() { _ = in.writer.Close() }) // it may be closed already
}

// Close drops what the CLI has not read.
func (in *Input) Close() {
	_, _ = in.writer.Close(), in.Reader.Close() // nothing is left to report them to
}

func (in *Input) queue(do func()) {
	earlier, done := in.sent, make(chan struct{})
	in.sent = done
	go func() {
		defer close(done)
		<-earlier
		do()
	}()
}
