// Package blackbox is for tests that run conductor's programs as real processes.
package blackbox

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Suite is a package's tests.
type Suite struct {
	// Programs are put on PATH. Each is the test binary, and so has the race detector if that does.
	Programs map[string]func()
	// Parallel is how many tests run at once, unless -parallel says. They wait much of
	// their time for other processes, so it pays to have more than there are cores.
	Parallel int
	// After, if set, is called with the tests' exit code.
	After func(code int)
}

// Main runs the tests, or the program that this process was started as.
func (s Suite) Main(m *testing.M) {
	testscript.Main(run{s, m}, s.Programs)
}

type run struct {
	Suite
	tests *testing.M
}

// raceLogs is where each process reports a race as it finds one. So one that is
// killed, or whose exit code nobody reads, still fails the tests.
var raceLogs string

func (r run) Run() (code int) {
	var err error
	if raceLogs, err = os.MkdirTemp("", "conductor-races-"); err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(raceLogs)                            //nolint:errcheck // it is a temporary folder
	_ = flag.Set("test.parallel", strconv.Itoa(r.Parallel)) // the command line is parsed later
	if code = r.tests.Run(); r.After != nil {
		r.After(code)
	}
	reports, _ := filepath.Glob(raceLogs + "/*") // the pattern is valid
	for _, path := range reports {
		report, _ := os.ReadFile(path) // that it is there is enough to fail
		fmt.Printf("FAIL: a process of conductor's had a race:\n%s", report)
		code = 1
	}
	return code
}

// Env is the environment of someone whose home is the folder. It has nothing of the
// real user's but PATH and Go's build cache.
func Env(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home,
		"CONDUCTOR_UNCONFINED=1", // the tests use a sandbox where there is one, and need none
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TEMPLATE_DIR=",
		"GOCACHE=" + goCache(), "GOTOOLCHAIN=local", "CGO_ENABLED=0",
		"GOFLAGS=-buildvcs=false -vet=off", // the examples' tests run many times, and make lint vets them
		"GORACE=atexit_sleep_ms=0 log_path=" + raceLogs + "/report",
	}
}

var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output() // without it, builds are only slower
	return strings.TrimSpace(string(out))
})
