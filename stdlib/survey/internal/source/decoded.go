package source

import (
	"io/fs"
	"strings"
)

// Decoded is a tree as a file system. A file whose text the tree holds is not read again.
type Decoded struct{ Tree *Tree }

// Open implements fs.FS.
func (d Decoded) Open(name string) (fs.File, error) {
	if file := d.Tree.File(name); file != nil && file.Text != "" {
		return heldFile{strings.NewReader(file.Text), file.info}, nil
	}
	return d.Tree.FS.Open(name)
}

// Lstat implements fs.ReadLinkFS.
func (d Decoded) Lstat(name string) (fs.FileInfo, error) {
	if file := d.Tree.File(name); file != nil && file.info != nil {
		return file.info, nil
	}
	return fs.Lstat(d.Tree.FS, name)
}

// ReadLink implements fs.ReadLinkFS.
func (d Decoded) ReadLink(name string) (string, error) { return fs.ReadLink(d.Tree.FS, name) }

type heldFile struct {
	*strings.Reader
	info fs.FileInfo
}

func (f heldFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (heldFile) Close() error                 { return nil }
