//go:build unix

package process

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"time"
)

// RunWhole is cmd.Run for a command with a context. Its writers get all that the program
// printed, however slow they are, which exec's own copying does not promise once it has a
// WaitDelay. The error is exec.ErrWaitDelay if the program exited 0, and something that it
// left behind still held its output after the grace.
func RunWhole(cmd *exec.Cmd) error {
	var relays []*relay
	shared := reflect.ValueOf(cmd.Stdout).Comparable() && cmd.Stdout == cmd.Stderr
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		if _, direct := (*stream).(*os.File); direct || *stream == nil {
			continue
		}
		r, err := newRelay(*stream)
		if err != nil {
			return err
		}
		defer r.in.Close() //nolint:errcheck // it is closed already, unless the next pipe fails
		relays = append(relays, r)
		if *stream = r.in; shared {
			cmd.Stderr = r.in
		}
	}

	startGrace := sync.OnceFunc(func() {
		for _, r := range relays {
			_ = r.out.SetReadDeadline(time.Now().Add(grace)) // it may be closed already
		}
	})
	cancel := cmd.Cancel
	cmd.Cancel = func() error {
		startGrace()
		return cancel()
	}
	cmd.WaitDelay = grace
	err := cmd.Start()
	for _, r := range relays {
		_ = r.in.Close() // the program has its own copy
	}
	if err == nil {
		err = cmd.Wait()
	}
	if errors.Is(err, exec.ErrWaitDelay) { // exec copies only the input, which nobody needs now
		err = nil
	}
	startGrace()
	for _, r := range relays {
		err = cmp.Or(err, <-r.done)
	}
	return err
}

// relay copies from a pipe to a writer, until the pipe's end or its deadline.
type relay struct {
	in, out *os.File
	done    chan error
}

func newRelay(to io.Writer) (*relay, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &relay{in: in, out: out, done: make(chan error, 1)}
	go func() {
		_, err := io.Copy(to, out)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = drain(to, out)
		}
		_ = out.Close() // if the writer has failed, so does the program's next write
		r.done <- err
	}()
	return r, nil
}
