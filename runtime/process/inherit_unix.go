//go:build unix

package process

import (
	"io/fs"
	"os"
	"syscall"
)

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
