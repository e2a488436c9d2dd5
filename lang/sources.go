package lang

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// StdPrefix starts the names of the modules and files that ship with conductor.
const StdPrefix = "std/"

// CopiesFolder holds a project's copies of standard policies, which take the global
// policy's overrides as the originals do.
const CopiesFolder = ".conductor"

// Resolver finds the files of a policy. A name is a slash-separated path from
// the policy's folder, starts with StdPrefix, or is that of a Remote. Its methods are called from one
// goroutine.
type Resolver interface {
	// Module lists the policy files that importing name brings in, in order.
	Module(name string) ([]string, error)
	ReadFile(name string) ([]byte, error)
}

// MainFile is the name of a project's policy.
const MainFile = "conductor.hcl"

// TestSuffix ends the name of a file of tests, which is never part of a policy.
const TestSuffix = ".test.hcl"

// The names of sources that are on no disk, but are pinned and shown like any other.
const (
	// DetectedFile is the part of a policy that conductor writes itself.
	DetectedFile = "(detected)"
	// InstalledFile lists the kinds of executor that the machine has, a line each.
	InstalledFile = "(installed)"
	// GlobalNotesFile is the user's own CLAUDE.md, and TaskFile a task that adds to the intent.
	GlobalNotesFile = "(global CLAUDE.md)"
	TaskFile        = "(task)"
)

// OnDisk reports whether a source is a file of the user's.
func OnDisk(name string) bool {
	return !strings.HasPrefix(name, StdPrefix) && !isURL(name) && !slices.Contains([]string{DetectedFile, InstalledFile, GlobalNotesFile, TaskFile}, name)
}

// Layers names what is loaded besides a project's own files.
type Layers struct {
	// Global is the user's policy for all projects.
	Global []string `json:"global,omitempty"`
	// Notes are Markdown that may add to the intent, earliest layer first.
	Notes []string `json:"notes,omitempty"`
	// Inputs set variables, and a later one wins. Sources keeps only its Values of them.
	Inputs []Input `json:"-"`
	// Cache, if it is set, spares parsing a file that has not changed since the last load.
	Cache *ParseCache `json:"-"`
}

// Sources holds all that was read to load a policy. It is itself a Resolver, so
// a run or saved plan that keeps it can load the same policy again.
type Sources struct {
	Layers
	Roots   []string            `json:"roots"`
	Modules map[string][]string `json:"modules"`
	Files   map[string]string   `json:"files"`
	// Values has, as JSON, the variables that were set from outside and are not sensitive.
	Values map[string]string `json:"values,omitempty"`
}

// Reload loads the pinned policy again.
func (s *Sources) Reload() (*Policy, hcl.Diagnostics) {
	layers := s.Layers
	layers.Inputs = s.PinnedInputs()
	return layers.Load(s.Roots, s)
}

// Module implements Resolver.
func (s *Sources) Module(name string) ([]string, error) {
	files, ok := s.Modules[name]
	if !ok {
		return nil, notPinned(name)
	}
	return files, nil
}

// ReadFile implements Resolver.
func (s *Sources) ReadFile(name string) ([]byte, error) {
	text, ok := s.Files[name]
	if !ok {
		return nil, notPinned(name)
	}
	return []byte(text), nil
}

func notPinned(name string) error {
	return fmt.Errorf("%s is not among the pinned sources: %w", name, fs.ErrNotExist)
}
