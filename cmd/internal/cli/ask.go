package cli

import (
	"context"
	"os"
	"strings"

	"golang.org/x/term"
)

func interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// hasPerson reports whether someone can be asked, at a terminal or in Claude Code.
func (a *app) hasPerson() bool { return a.driver != nil || interactive() }

// canAsk reports whether an answer could come: from a terminal, or from a pipe that
// has not ended. It is for before a question that costs money to reach.
func (a *app) canAsk(ctx context.Context) bool {
	if a.hasPerson() {
		return true
	}
	a.progressf("Waiting for a yes on stdin, which is not a terminal; --auto-approve needs none.")
	return unlessDone(ctx, func() bool {
		_, err := a.in.Peek(1)
		return err == nil
	})
}

// confirm returns true only for an explicit yes.
func (a *app) confirm(ctx context.Context, question string) bool {
	a.log.Ask(question)
	defer a.log.Textf("")
	return strings.EqualFold(a.readLine(ctx), "yes")
}

// readLine returns "" at the end of input, and on Ctrl-C.
func (a *app) readLine(ctx context.Context) string {
	_, _ = a.out.Flush(), a.log.Flush() // a question that cannot be shown gets no answer
	if a.driver != nil {
		return a.driver.Ask(ctx)
	}
	return unlessDone(ctx, func() string {
		line, _ := a.in.ReadString('\n')
		return strings.TrimSpace(line)
	})
}

func unlessDone[T any](ctx context.Context, read func() T) (result T) {
	results := make(chan T, 1)
	go func() { results <- read() }()
	select {
	case result = <-results:
	case <-ctx.Done():
	}
	return result
}
