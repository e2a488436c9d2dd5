package modules

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // it is how git names objects
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// Snapshot is the files of one commit. It is kept as `git cat-file --batch` prints the
// commit's objects, and finds each by the hash of its content, so nothing but the
// commit's own files can be read from it.
type Snapshot struct {
	files   map[string][]byte
	folders map[string][]string
	// links has the symbolic links and submodules, which are never followed.
	links map[string]bool
}

// maxEntries bounds a commit whose trees repeat each other.
const maxEntries = 200_000

var errDamaged = errors.New("its files do not match the commit")

type object struct {
	kind string
	data []byte
}

func readSnapshot(batch []byte, commit string) (*Snapshot, error) {
	objects, err := objectsByHash(batch, len(commit))
	if err != nil {
		return nil, err
	}
	head := objects[commit]
	tree, ok := strings.CutPrefix(string(head.data), "tree ")
	if head.kind != "commit" || !ok || len(tree) < len(commit) {
		return nil, errDamaged
	}
	s := &Snapshot{files: map[string][]byte{}, folders: map[string][]string{}, links: map[string]bool{}}
	return s, s.addTree(objects, "", tree[:len(commit)])
}

func objectsByHash(batch []byte, idLength int) (map[string]object, error) {
	objects := map[string]object{}
	hash := sha256.New()
	if idLength == hex.EncodedLen(sha1.Size) {
		hash = sha1.New() //nolint:gosec // as above
	}
	for len(batch) > 0 {
		header, rest, _ := bytes.Cut(batch, []byte("\n"))
		fields := strings.Fields(string(header))
		if len(fields) != 3 {
			return nil, errDamaged
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil || size < 0 || size >= len(rest) {
			return nil, errDamaged
		}
		hash.Reset()
		fmt.Fprintf(hash, "%s %d\x00", fields[1], size)
		hash.Write(rest[:size])
		objects[hex.EncodeToString(hash.Sum(nil))], batch = object{fields[1], rest[:size]}, rest[size+1:]
	}
	return objects, nil
}

func (s *Snapshot) addTree(objects map[string]object, folder, id string) error {
	const maxPathLength = 4096
	tree := objects[id]
	if tree.kind != "tree" {
		return errDamaged
	}
	s.folders[folder] = nil
	for rest := tree.data; len(rest) > 0; {
		entry, after, _ := bytes.Cut(rest, []byte{0})
		if len(after) < len(id)/2 {
			return errDamaged
		}
		mode, name, _ := strings.Cut(string(entry), " ")
		child, path := hex.EncodeToString(after[:len(id)/2]), strings.TrimPrefix(folder+"/"+name, "/")
		if rest = after[len(id)/2:]; len(s.files)+len(s.folders)+len(s.links) > maxEntries || len(path) > maxPathLength {
			return fmt.Errorf("it has more than %d files, or a path of more than %d bytes", maxEntries, maxPathLength)
		}
		switch {
		case name == "" || name == "." || name == ".." || strings.Contains(name, "/") || s.has(path):
			return errDamaged
		case strings.TrimLeft(mode, "0") == "40000":
			if err := s.addTree(objects, path, child); err != nil {
				return err
			}
			continue
		case !strings.HasPrefix(mode, "100"):
			s.links[path] = true
		case objects[child].kind != "blob":
			return errDamaged
		default:
			s.files[path] = objects[child].data
		}
		s.folders[folder] = append(s.folders[folder], name)
	}
	return nil
}

func (s *Snapshot) has(path string) bool {
	_, isFile := s.files[path]
	_, isFolder := s.folders[path]
	return isFile || isFolder || s.links[path]
}

// Folder lists what a folder holds besides folders. The top is "".
func (s *Snapshot) Folder(path string) (names []string, ok bool) {
	names, ok = s.folders[path]
	return names, ok
}

// ReadFile returns a regular file.
func (s *Snapshot) ReadFile(path string) ([]byte, error) {
	if data, ok := s.files[path]; ok {
		return data, nil
	}
	if s.links[path] {
		return nil, fmt.Errorf("%s is a symbolic link or a submodule, and those are not followed in a module; name the file itself", path)
	}
	return nil, fmt.Errorf("%q in that commit: %w", path, fs.ErrNotExist)
}
