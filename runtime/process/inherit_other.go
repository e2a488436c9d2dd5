//go:build !unix

package process

import (
	"io/fs"
	"os"
)

func closeInheritedAfter(int) {}

func inherited(int, fs.FileMode) *os.File { return nil }
