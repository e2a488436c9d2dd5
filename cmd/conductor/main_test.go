//go:build unix

package main

import (
	"flag"
	"runtime"
	"testing"

	"github.com/conductor/conductor/cmd/internal/blackbox"
)

var update = flag.Bool("update", false, "rewrite golden files from what the program prints")

func TestMain(m *testing.M) {
	blackbox.Suite{Programs: map[string]func(){"conductor": main}, Parallel: 2 * runtime.GOMAXPROCS(0)}.Main(m)
}
