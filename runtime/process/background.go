package process

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
)

// Background is a program that outlives this process and its terminal. It calls
// Backgrounded, and then Ready.
type Background struct {
	Argv []string
	// Output is the file that all it prints is added to.
	Output string
	// File, if set, is passed on open.
	File *os.File
}

// readyWord is the reply of a program that has started well. Any other is an error.
const readyWord = "ready"

// StartBackground starts a program in a session of its own, and returns once that has
// called Ready. The order goes by a pipe, so it may hold secrets. After an error the
// program is gone.
func StartBackground[T any](program Background, order T) (*os.Process, error) {
	encoded, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	output, err := os.OpenFile(program.Output, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close() //nolint:errcheck // only the program writes to it
	replies, replying, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer replies.Close() //nolint:errcheck // it is only read
	cmd := exec.Command(program.Argv[0], program.Argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(encoded), output, output
	cmd.ExtraFiles = []*os.File{replying, program.File}
	Isolate(cmd)
	err = cmd.Start()
	_ = replying.Close() // the reply ends when the program closes its own copy
	if err != nil {
		return nil, err
	}
	reply, _ := io.ReadAll(replies) // whatever else is read, it is not ready
	if string(reply) == readyWord {
		go cmd.Wait() //nolint:errcheck // it is only reaped
		return cmd.Process, nil
	}
	_ = cmd.Process.Kill() // it may have ended already
	ended := cmd.Wait()
	return nil, errors.New(cmp.Or(string(reply), fmt.Sprintf("it ended at once (%v); see %s", ended, program.Output)))
}

// Start is what a Background program was started with.
type Start[T any] struct {
	Order T
	// File is Background.File, if that was set. No program started from here gets it.
	File *os.File
	// Ready lets the starter go on, or with an error tells it why this program cannot.
	// Only the first call counts.
	Ready func(error)
}

// Backgrounded is for a program that StartBackground has started.
func Backgrounded[T any]() (*Start[T], error) {
	const replyFD, fileFD = 3, 4
	reply := inherited(replyFD, os.ModeNamedPipe)
	if reply == nil {
		return nil, errors.New("this command is only for conductor itself to start")
	}
	closeInheritedAfter(fileFD)
	var once sync.Once
	start := &Start[T]{File: inherited(fileFD, 0), Ready: func(err error) {
		once.Do(func() {
			text := readyWord
			if err != nil {
				text = err.Error()
			}
			_, _ = reply.WriteString(text) // a starter that has gone needs no reply
			_ = reply.Close()
		})
	}}
	if err := json.NewDecoder(os.Stdin).Decode(&start.Order); err != nil {
		return nil, fmt.Errorf("read the order: %w", err)
	}
	return start, nil
}
