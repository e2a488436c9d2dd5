package source

import (
	"io/fs"
	"os"
	"path"

	"github.com/conductor/conductor/stdlib/survey"
)

// cursor keeps the folder of the last file open, since a rooted file system opens every
// folder of a path anew for each call. It is for one goroutine.
type cursor struct {
	project *survey.Project
	dir     string
	folder  *os.Root
}

// find returns a file system that holds a file, and the file's name there.
func (c *cursor) find(name string) (fs.FS, string) {
	if dir := path.Dir(name); dir != c.dir && c.project.Dir != "" {
		c.close()
		c.dir = dir
		if root, err := os.OpenRoot(c.project.Dir); err == nil {
			c.folder, _ = root.OpenRoot(dir) // the project's own file system will say what is wrong
			_ = root.Close()
		}
	}
	if c.folder == nil {
		return c.project.FS, name
	}
	return c.folder.FS(), path.Base(name)
}

func (c *cursor) close() {
	if c.folder != nil {
		_ = c.folder.Close() // it was only read
		c.folder = nil
	}
}
