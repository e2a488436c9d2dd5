//go:build !unix

package process

import "os/exec"

// RunWhole is cmd.Run for a command with a context. A pipe has no deadline here, so
// its writers get only what they have taken when the grace is over.
func RunWhole(cmd *exec.Cmd) error {
	cmd.WaitDelay = grace
	return cmd.Run()
}
