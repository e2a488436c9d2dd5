//go:build unix

package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/conductor/conductor/cmd/internal/cli"
)

var record = flag.Bool("record", false, "add a history, as the workflow is now, to those that must replay")

// TestMain puts this binary on PATH as both programs, so that every test goes through
// the hand-over from one to the other.
func TestMain(m *testing.M) {
	testscript.Main(suite{m}, map[string]func(){
		"conductor":          func() { os.Exit(cli.Main(os.Args[1:])) },
		"conductor-temporal": main,
	})
}

type suite struct{ *testing.M }

// raceLogs is where each process that was built with the race detector reports, as it finds
// a race. So one that is killed, or whose exit code nobody reads, still fails the tests.
var raceLogs string

func (s suite) Run() (code int) {
	var err error
	if raceLogs, err = os.MkdirTemp("", "conductor-races-"); err != nil {
		fmt.Println(err)
		return 1
	}
	defer removeAll(raceLogs)
	_ = flag.Set("test.parallel", "100") // takeTurn is what bounds the load
	code = s.M.Run()
	if shared.fleet != nil && (code != 0 || testing.Verbose()) {
		fmt.Print(shared.fleet.warnings())
	}
	shared.close()
	reports, _ := filepath.Glob(raceLogs + "/*") // the pattern is valid
	for _, path := range reports {
		report, _ := os.ReadFile(path) // that it is there is enough to fail
		fmt.Printf("FAIL: a process of conductor's had a race:\n%s", report)
		code = 1
	}
	return code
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
