//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// moreThanAPipe is twice what Linux lets a pipe grow to.
const moreThanAPipe = 2 << 20

// drain copies what a pipe holds now. It returns exec.ErrWaitDelay if more may come.
func drain(to io.Writer, pipe *os.File) error {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { _, err = io.CopyN(to, nonblocking(fd), moreThanAPipe) }); closed != nil {
		return closed
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err == nil, errors.Is(err, syscall.EAGAIN):
		return exec.ErrWaitDelay
	}
	return err
}

// nonblocking reads a descriptor of os.Pipe, and gives EAGAIN where its file would wait.
type nonblocking uintptr

func (fd nonblocking) Read(into []byte) (int, error) {
	count, err := syscall.Read(int(fd), into)
	if count == 0 && err == nil {
		return 0, io.EOF
	}
	return max(count, 0), err
}
