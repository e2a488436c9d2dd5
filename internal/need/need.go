// Package need is for tests that use what a laptop may lack. There such a test is
// skipped, with the reason. Where CI is set it fails, so that CI skips nothing.
package need

import (
	"errors"
	"os"
	"os/exec"
	"testing"
)

// Test is what a testing.TB and a script's test have in common.
type Test interface {
	Fatal(...any)
	Skip(...any)
}

// Met ends the test if lack, which says what is missing, is not nil.
func Met(test Test, lack error) {
	if lack != nil && Strict() {
		test.Fatal(lack)
	} else if lack != nil {
		test.Skip(lack)
	}
}

// Strict reports whether a lack is a failure.
func Strict() bool { return os.Getenv("CI") != "" }

// Program needs a program on PATH.
func Program(tb testing.TB, name string) {
	tb.Helper()
	_, err := exec.LookPath(name)
	Met(tb, err)
}

// Path needs a variable that gives the path of what is described, and returns it.
func Path(tb testing.TB, variable, described string) string {
	tb.Helper()
	path := os.Getenv(variable)
	if path == "" {
		Met(tb, errors.New("set "+variable+" to the path of "+described))
	}
	return path
}
