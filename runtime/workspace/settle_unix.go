//go:build unix

package workspace

import (
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// clockLag is more than the times of files can trail the clock by.
const clockLag = 20 * time.Millisecond

// settle waits until git would see a further edit to any of these files. Git compares
// times by the second, and reads a file anyway only if it was modified in the second of
// the index. So it can miss an edit to one that has just changed and has an old time,
// as after cp -p or chmod, until that second has passed.
func (t *Tree) settle(paths []string) {
	var latest int64
	for _, path := range paths {
		var file unix.Stat_t
		if unix.Lstat(filepath.Join(t.Dir, path), &file) != nil {
			continue
		}
		modified, _ := file.Mtim.Unix()
		if changed, _ := file.Ctim.Unix(); modified < changed {
			latest = max(latest, changed)
		}
	}
	time.Sleep(min(time.Until(time.Unix(latest+1, 0).Add(clockLag)), time.Second+clockLag)) // a file server's clock may be ahead
}
