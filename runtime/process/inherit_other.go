//go:build !unix

package process

import (
	"io/fs"
	"os"
)

func inherited(int, fs.FileMode) *os.File { return nil }
