//go:build unix

package main

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/conductor/conductor/cmd/internal/blackbox"
	"github.com/conductor/conductor/cmd/internal/cli"
)

var record = flag.Bool("record", false, "add a history, as the workflow is now, to those that must replay")

// TestMain puts this binary on PATH as both programs, so that every test goes through
// the hand-over from one to the other.
func TestMain(m *testing.M) {
	blackbox.Suite{
		Programs: map[string]func(){"conductor": func() { os.Exit(cli.Main(os.Args[1:])) }, "conductor-temporal": main},
		Parallel: 100, // takeTurn is what bounds the load
		After: func(code int) {
			if shared.fleet != nil && (code != 0 || testing.Verbose()) {
				fmt.Print(shared.fleet.warnings())
			}
			shared.close()
		},
	}.Main(m)
}

var turns = make(chan struct{}, 6)

// takeTurn is t.Parallel for a test that keeps the machine busy, of which few run at once.
// Those that mostly wait for a time-out all start at the outset.
func takeTurn(t *testing.T) {
	t.Helper()
	t.Parallel()
	turns <- struct{}{}
	t.Cleanup(func() { <-turns })
}
