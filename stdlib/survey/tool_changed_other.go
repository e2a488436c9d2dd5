//go:build !unix

package survey

import (
	"os"
	"time"
)

func changedSince(path string, since time.Time) bool {
	info, err := os.Stat(path)
	return err != nil || info.ModTime().After(since)
}
