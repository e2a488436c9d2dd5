//go:build unix

package process

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// closeInheritedAfter closes what a shell had left open, such as a pipe or a lock that
// another program waits on. Go marks each descriptor of its own to close on exec.
func closeInheritedAfter(last int) {
	open, _ := os.ReadDir("/dev/fd") // without it, they stay open
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > last {
			if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
				_ = unix.Close(fd) // nothing here has written to it
			}
		}
	}
}

// inherited returns a descriptor that this process was started with, if it is a pipe
// or a plain file as kind says. Any other may be the Go runtime's own.
func inherited(fd int, kind fs.FileMode) *os.File {
	wanted := uint32(syscall.S_IFREG)
	if kind == fs.ModeNamedPipe {
		wanted = syscall.S_IFIFO
	}
	var stat syscall.Stat_t
	if syscall.Fstat(fd, &stat) != nil || uint32(stat.Mode)&syscall.S_IFMT != wanted { //nolint:unconvert // it is narrower on macOS
		return nil
	}
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "inherited")
}
