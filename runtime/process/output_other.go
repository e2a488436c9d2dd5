//go:build !unix

package process

import (
	"errors"
	"os/exec"
)

// RunWhole is cmd.Run for a command with a context. A pipe has no deadline here, so
// output that is still open when the grace is over may be cut short, and is an error.
func RunWhole(cmd *exec.Cmd) error {
	cmd.WaitDelay = grace
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return errors.New("it exited, but its output did not end")
}
