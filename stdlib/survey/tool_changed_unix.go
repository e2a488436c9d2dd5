//go:build unix

package survey

import (
	"time"

	"golang.org/x/sys/unix"
)

// changedSince goes by the time of the last change of status, which no program can
// set, of both a link and what it leads to.
func changedSince(path string, since time.Time) bool {
	var link, file unix.Stat_t
	return unix.Lstat(path, &link) != nil || unix.Stat(path, &file) != nil || max(link.Ctim.Nano(), file.Ctim.Nano()) > since.UnixNano()
}
