package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot shows the machine's files as they would be with a commit checked out. It takes
// absolute paths, reads those outside the checkout from the disk, and asks git only for
// the folders and files that are wanted. The nil Snapshot shows all files as they are.
type Snapshot struct {
	ctx context.Context
	top entry
	// folders holds the listings so far, by the id of their tree.
	folders map[string]map[string]entry
}

// entry is a line of a tree. One with no repo is on the disk.
type entry struct {
	repo           *Repo
	path, mode, id string
}

// The modes of entries that are not plain files.
const (
	folderMode    = "040000"
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Snapshot returns the files at a commit.
func (r *Repo) Snapshot(ctx context.Context, commit string) *Snapshot {
	return &Snapshot{ctx, entry{r, filepath.Clean(r.Dir), folderMode, commit}, map[string]map[string]entry{}}
}

// Type follows links, and fails with fs.ErrNotExist where there is nothing.
func (s *Snapshot) Type(name string) (fs.FileMode, error) {
	found, err := s.find(name, 0)
	if found.mode == folderMode {
		return fs.ModeDir, err
	} else if err != nil || found.repo != nil {
		return 0, err
	}
	info, err := os.Stat(found.path)
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

// Files returns the sorted names in a folder, less those of folders.
func (s *Snapshot) Files(dir string) (names []string, err error) {
	found, err := s.find(dir, 0)
	if err != nil {
		return nil, err
	} else if found.repo == nil {
		return filesOnDisk(found.path)
	}
	entries, err := s.list(found)
	names = slices.Sorted(maps.Keys(entries))
	return slices.DeleteFunc(names, func(name string) bool { return entries[name].mode == folderMode || entries[name].mode == submoduleMode }), err
}

func filesOnDisk(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Open returns the content of a file.
func (s *Snapshot) Open(name string) (io.ReadCloser, error) {
	found, err := s.find(name, 0)
	if err != nil {
		return nil, err
	} else if found.repo == nil {
		return os.Open(found.path)
	}
	var content bytes.Buffer
	err = found.repo.Exec(s.ctx, Call{Args: []string{"cat-file", "blob", found.id}, Stdout: &content})
	return io.NopCloser(&content), err
}

func (s *Snapshot) find(name string, links int) (found entry, err error) {
	const mostLinks = 40
	if s == nil {
		return entry{path: name}, nil
	}
	inside, err := filepath.Rel(s.top.path, name)
	switch {
	case err != nil || !filepath.IsLocal(inside):
		return entry{path: name}, nil //nolint:nilerr // it is on another volume
	case inside == ".":
		return s.top, nil
	case links > mostLinks:
		return entry{}, fmt.Errorf("%s: too many symbolic links", name)
	}
	parent, err := s.find(filepath.Dir(name), links)
	if err != nil || parent.repo == nil {
		return entry{path: filepath.Join(parent.path, filepath.Base(name))}, err
	}
	entries, err := s.list(parent)
	switch found = entries[filepath.Base(name)]; {
	case err != nil:
	case found.id == "":
		err = &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case found.mode == submoduleMode:
		found.repo, found.mode = newRepo(name), folderMode
	case found.mode == linkMode:
		target, err := found.repo.Run(s.ctx, "cat-file", "blob", found.id)
		if err != nil {
			return entry{}, err
		} else if !path.IsAbs(target) {
			target = filepath.Join(parent.path, target)
		}
		return s.find(target, links+1)
	}
	found.path = filepath.Join(parent.path, filepath.Base(name))
	return found, err
}

func (s *Snapshot) list(folder entry) (map[string]entry, error) {
	if entries, listed := s.folders[folder.id]; listed || folder.mode != folderMode {
		return entries, nil
	}
	out, err := folder.repo.Run(s.ctx, "ls-tree", "-z", "--full-tree", folder.id)
	if err != nil { // not wrapped, since a submodule's missing folder is not a missing file
		return nil, errors.New("read " + folder.path + " from git: " + err.Error())
	}
	entries := map[string]entry{}
	for _, line := range Fields(out) {
		about, name, _ := strings.Cut(line, "\t")
		entries[name] = entry{repo: folder.repo, mode: about[:len(folderMode)], id: about[strings.LastIndexByte(about, ' ')+1:]}
	}
	s.folders[folder.id] = entries
	return entries, nil
}
