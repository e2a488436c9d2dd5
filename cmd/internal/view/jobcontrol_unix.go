//go:build unix

package view

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// inBackground reports whether a shell has given the terminal to another job.
func inBackground(terminal *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // it cannot fail for this process
	return err == nil && foreground != own
}

// onSuspend has Ctrl-Z call around, which must call suspend. It lasts for good, since Go
// cannot give that signal its default back.
func onSuspend(around func(suspend func())) {
	group, _ := unix.Getpgid(0)
	if session, _ := unix.Getsid(0); session == group { // no shell is there to go on with it, so the system ignores Ctrl-Z
		return
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, unix.SIGTSTP)
	go func() {
		for range asked {
			around(func() {
				continued := make(chan os.Signal, 1)
				signal.Notify(continued, unix.SIGCONT)
				defer signal.Stop(continued)
				if unix.Kill(os.Getpid(), unix.SIGSTOP) == nil {
					<-continued
				}
				select {
				case <-asked: // pressed twice
				default:
				}
			})
		}
	}()
}
