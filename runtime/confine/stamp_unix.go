//go:build linux || darwin

package confine

import (
	"os"

	"golang.org/x/sys/unix"
)

// stampAll sees a write to a file even if its modification time was put back.
func stampAll(dir string, names []string) ([]stamp, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	stamps, within := make([]stamp, len(names)), int(folder.Fd())
	for i, name := range names {
		var info unix.Stat_t
		switch {
		case unix.Fstatat(within, name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil:
		case info.Mode&unix.S_IFMT == unix.S_IFDIR:
			stamps[i].mode = unix.S_IFDIR
		default:
			stamps[i] = stamp{uint64(info.Mode), info.Ino, info.Size, info.Ctim.Nano()}
		}
	}
	return stamps, folder.Close()
}
