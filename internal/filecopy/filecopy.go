// Package filecopy copies what a walk finds into a folder that no link can lead out of.
package filecopy

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Entry makes name, which must not exist, a copy of the file or link at source, or an
// empty folder. A file keeps its mode. Anything else, such as a socket, is passed over.
func Entry(to *os.Root, name, source string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		return to.Mkdir(name, 0o755)
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	case !entry.Type().IsRegular():
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // it is only read
	out, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// Dated is Entry, and a file keeps its time too.
func Dated(to *os.Root, name, source string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err == nil {
		err = Entry(to, name, source, fs.FileInfoToDirEntry(info))
	}
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	return to.Chtimes(name, info.ModTime(), info.ModTime())
}
