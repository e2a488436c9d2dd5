package confine

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/process"
)

const probeTimeout = 10 * time.Second

// Unavailable returns "" if the system can confine programs, and otherwise a
// sentence that says why not and how to mend it. The first call starts a
// sandbox to find out. It ignores cancellation, which must not pass for a
// reason to run unconfined.
func Unavailable(_ context.Context, policy compiler.Sandbox) string {
	if policy.Disabled {
		return "The policy's sandbox block says enabled = false; remove that to confine agents."
	}
	_, reason := probeOnce()
	return reason
}

// tools holds the paths of the programs that confine a command.
type tools struct{ sandbox, nice string }

// command puts nice last because it runs a program with its priority and
// environment unchanged, and exits 126 or 127 if it cannot. The sandbox itself
// would exit 1, like a program that ran and failed.
func (t tools) command(arguments []string) []string {
	return slices.Concat([]string{t.sandbox}, arguments, []string{t.nice, "-n", "0"})
}

var probeOnce = sync.OnceValues(probe)

func probe() (found tools, reason string) {
	var program, install, mend string
	var arguments []string
	switch runtime.GOOS {
	case "linux":
		program, arguments = "bwrap", bubblewrapArguments(nil)
		install = "install the bubblewrap package"
		mend = "allow it to create namespaces, which a container, another sandbox or AppArmor may forbid"
	case "darwin":
		program, arguments = "sandbox-exec", []string{"-p", seatbeltPreamble}
		install = "add /usr/bin to PATH"
		mend = "run conductor outside any other sandbox"
	default:
		return tools{}, fmt.Sprintf("There is no sandbox for %s; run conductor on Linux (WSL 2 will do) or macOS.", runtime.GOOS)
	}

	var err error
	if found.sandbox, err = exec.LookPath(program); err != nil {
		return tools{}, fmt.Sprintf("The program %s is not on PATH; %s.", program, install)
	}
	if found.nice, err = exec.LookPath("nice"); err != nil {
		return tools{}, "The program nice is not on PATH; install coreutils."
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	argv := append(found.command(arguments), "/bin/sh", "-c", ":")
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := process.RunWhole(cmd); err != nil {
		cause, _, _ := strings.Cut(strings.TrimSpace(output.String()), "\n")
		return tools{}, fmt.Sprintf("The program %s cannot start a sandbox here (%s); %s.", program, cmp.Or(cause, err.Error()), mend)
	}
	return found, ""
}
