package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
)

// Grace is how long a program may stay after it has answered. Only tests change it.
var Grace = 5 * time.Second

const (
	// lookEvery is how often a running program's output is checked for an answer.
	lookEvery = 250 * time.Millisecond
	// stderrKept is how many bytes of standard error a failure quotes.
	stderrKept = 2 << 10
)

var errOverstayed = errors.New("the program answered and did not exit")

// Output takes a program's standard output and knows when it holds an answer.
// Its methods are called from different goroutines.
type Output interface {
	io.Writer
	// AnsweredAt says when the answer came, if it is the program's last word so far.
	AnsweredAt() (time.Time, bool)
}

// ErrorFilter is an Output that also reads a program's standard error.
type ErrorFilter interface {
	// FilterErrors passes on to rest the lines that are for people.
	FilterErrors(rest io.Writer) *Lines
}

// Run runs command at the request's site, with its standard output going to
// output and its standard error to the request's log. A program that answers
// and does not exit is ended after a short grace, which is not an error.
// A failure quotes the end of standard error.
func Run(ctx context.Context, request runtime.Request, command process.Command, output Output) error {
	runCtx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go endAfterAnswer(runCtx, output, Grace, stop)

	stderr := &process.Tail{Limit: stderrKept}
	command.Stdout, command.Stderr = output, io.MultiWriter(stderr, request.ErrorLog)
	filtered := &Lines{}
	if filter, ok := output.(ErrorFilter); ok {
		filtered = filter.FilterErrors(command.Stderr)
		command.Stderr = filtered
	}
	err := request.Site.Run(runCtx, command)
	filtered.Flush()
	switch {
	case errors.Is(err, errOverstayed):
		fmt.Fprintf(request.Log, "\nThe program answered and was still running %s later, so it was ended.\n", Grace)
		return process.Sweep(request.Site.Owner) // fails if something outlived it
	case err == nil || ctx.Err() != nil:
		return err
	case stderr.String() == "":
		return fmt.Errorf("%s: %w", command.Argv[0], err)
	}
	return fmt.Errorf("%s: %w: %s", command.Argv[0], err, stderr)
}

func endAfterAnswer(ctx context.Context, output Output, grace time.Duration, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if at, ok := output.AnsweredAt(); ok && time.Since(at) >= grace {
				stop(errOverstayed)
			}
		}
	}
}
