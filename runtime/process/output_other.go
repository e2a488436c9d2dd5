//go:build !unix

package process

import (
	"io"
	"os"
)

// drain is never reached here, where a pipe has no deadline and is read to its end.
func drain(io.Writer, *os.File) error { return os.ErrDeadlineExceeded }
