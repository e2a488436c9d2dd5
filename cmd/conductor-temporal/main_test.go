//go:build unix

package main

import (
	"flag"
	"fmt"
	"os"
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

func (s suite) Run() int {
	defer shared.close()
	_ = flag.Set("test.parallel", "6") // most of their time is spent waiting; the command line still wins
	code := s.M.Run()
	if shared.fleet != nil && (code != 0 || testing.Verbose()) {
		fmt.Print(shared.fleet.warnings())
	}
	return code
}
