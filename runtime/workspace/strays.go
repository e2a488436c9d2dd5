package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/git"
)

// A stray is source code that an agent wrote where git ignores it. No commit has it,
// so a check that passed because of it would pass for a branch that does not work.

var (
	sourceExtensions = strings.Fields(`.go .py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .rs .java .kt .scala .rb .php .cs .swift
		.c .h .cc .cpp .hpp .ex .exs .sh .sql .proto`)
	// pageExtensions are what code and pages refer to. Tools write these too, as reports.
	pageExtensions = strings.Fields(`.md .mdx .markdown .html .htm .astro .css .scss .less .json .png .jpg .jpeg .gif .webp .avif .ico .svg .woff .woff2 .ttf .pdf`)
	// byProducts are the folders in which tools, and not agents, write code.
	byProducts = strings.Fields(`node_modules vendor dist build target out coverage htmlcov __pycache__ site-packages venv`)
)

const visitsFile = "agents.json"

// visit is the time during which an agent had the worktree.
type visit struct{ From, To time.Time }

// NoteAgent records that an agent has had the worktree since the given time.
func (t *Tree) NoteAgent(since time.Time) error {
	var visits []visit
	if _, err := readJSON(t.file(visitsFile), &visits); err != nil {
		return err
	}
	const clockStep = 10 * time.Millisecond // files are stamped by a coarser clock
	data, err := json.Marshal(append(visits, visit{since.Add(-clockStep), time.Now()}))
	if err != nil {
		return err
	}
	return os.WriteFile(t.file(visitsFile), data, 0o600)
}

// RemoveStrays moves them out of the worktree, into the folder to, and lists them. If a
// .gitignore has changed between the commits, pages and what they load count as code.
func (t *Tree) RemoveStrays(ctx context.Context, base, head, to string) (strays []string, err error) {
	var visits []visit
	if found, err := readJSON(t.file(visitsFile), &visits); !found {
		return nil, err
	}
	ignored, err := t.Git(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	if err != nil {
		return nil, err
	}
	extensions := sourceExtensions
	if ignored != "" && base != "" {
		if edited, err := t.Git(ctx, "diff-tree", "-r", "--name-only", base, head, "--", ":(glob)**/.gitignore"); err != nil {
			return nil, err
		} else if edited != "" {
			extensions = slices.Concat(sourceExtensions, pageExtensions)
		}
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it holds no data
	for _, top := range git.Fields(ignored) {
		_ = fs.WalkDir(root.FS(), strings.TrimSuffix(top, "/"), func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // it has just been moved, or cannot be read by a check either
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(byProducts, entry.Name())):
				return fs.SkipDir
			case isStray(entry, extensions, visits) && !slices.Contains(t.Copies, name) && !slices.Contains(strays, name):
				strays = append(strays, name)
			}
			return nil //nolint:nilerr // see the first case
		})
	}
	for _, name := range strays {
		if err := errors.Join(copyInto(filepath.Join(t.Dir, name), to, name), root.Remove(name)); err != nil {
			return nil, err
		}
	}
	return strays, nil
}

func isStray(entry fs.DirEntry, extensions []string, visits []visit) bool {
	if !entry.Type().IsRegular() || !slices.Contains(extensions, path.Ext(entry.Name())) {
		return false
	}
	info, err := entry.Info()
	return err == nil && slices.ContainsFunc(visits, func(v visit) bool { return info.ModTime().After(v.From) && !info.ModTime().After(v.To) })
}
