//go:build !linux && !darwin

package confine

import (
	"os"
	"path/filepath"
)

func stampAll(dir string, names []string) ([]stamp, error) {
	stamps := make([]stamp, len(names))
	for i, name := range names {
		switch info, err := os.Lstat(filepath.Join(dir, name)); {
		case err != nil:
		case info.IsDir():
			stamps[i].mode = uint64(os.ModeDir)
		default:
			stamps[i] = stamp{mode: uint64(info.Mode()), size: info.Size(), changed: info.ModTime().UnixNano()}
		}
	}
	return stamps, nil
}
