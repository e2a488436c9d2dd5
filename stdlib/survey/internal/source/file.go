package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/survey"
)

// File is one file, and what parsing it found. Places in it are offsets into Text.
type File struct {
	Path, Dir string
	Language  Language
	Role      Role
	// NewlyGenerated marks a file that a gate's change adds, and that says it is generated.
	NewlyGenerated bool
	// Text is empty for a binary file, and for a large one in no known language.
	Text string
	// Err says why the file could not be read.
	Err error

	// Package is a Go file's package.
	Package   string
	Imports   []Import
	Functions []Function
	Variables []Variable
	// Loader marks code that loads modules whose names it computes, and Reflective
	// code that looks up its own functions so.
	Loader, Reflective bool

	References []Reference
	// Anchors are the fragments that lead somewhere in a page.
	Anchors []string
	// Scripted marks a page that runs scripts, and Rebased one with a <base> element.
	Scripted, Rebased bool

	// comments are in order; blocks are the string literals of several lines.
	comments, blocks []span
	info             fs.FileInfo
	opaque           bool
	lineStarts       []int
	indexLines       sync.Once
}

type span struct{ start, end int }

// Import is a use of another module.
type Import struct {
	Path   string
	Offset int
	// Names are what Python takes from the module.
	Names []string
	// Optional marks one whose failure is expected, and Deferred one that may never run.
	Optional, Deferred bool
}

// Function is declared at a file's top level, and not handed to a decorator.
type Function struct {
	Name     string
	Offset   int
	Exported bool
}

// Reference is an address in a page or in code.
type Reference struct {
	Target string
	Offset int
	Kind   ReferenceKind
}

// ReferenceKind says what an address is for.
type ReferenceKind int

// The kinds of reference.
const (
	// Link is followed by a reader.
	Link ReferenceKind = iota
	// Asset is loaded with a page.
	Asset
	// Served is an asset beneath some folder that the application serves.
	Served
	// Embedded is a pattern of go:embed.
	Embedded
)

// The most bytes that are read of a file in a known language, and of any other.
const (
	maxSource = 32 << 20
	maxOther  = 1 << 20
)

func (f *File) load(at *cursor, name string, buffer *tokens) {
	files, local := at.find(name)
	f.Path, f.Dir, f.Language = name, path.Dir(name), LanguageOf(name)
	f.Role = roleOf(f)
	defer func() {
		// This runs apart from the domain, whose own recovery would not catch it.
		if cause := recover(); cause != nil {
			f.Err = fmt.Errorf("its parser crashed: %v", cause)
		}
	}()
	info, err := fs.Lstat(files, local)
	switch f.info = info; {
	case err != nil:
		f.Err = err
	case !info.Mode().IsRegular():
		f.opaque, f.Role = true, Foreign
	case f.Language == Media, f.Language == Other && info.Size() > maxOther:
	case info.Size() > maxSource:
		f.Err = errors.New("it is larger than 32 MiB")
	default:
		var data []byte
		data, f.Err = fs.ReadFile(files, local)
		f.Text = decode(data)
		f.weighOrigin(at.project)
		f.parse(buffer)
	}
}

// weighOrigin spares generated code, unless only a gate's own change makes it look so.
func (f *File) weighOrigin(project *survey.Project) {
	if f.Role == Foreign || !f.IsCode() && f.Language != Style && f.Language != Rust || !isGenerated(f.Text) {
		return
	}
	before := f.Text
	if project.Changed(f.Path) {
		before = decode([]byte(project.Before(f.Path)))
	}
	if f.NewlyGenerated = before == ""; isGenerated(before) {
		f.Role = Foreign
	}
}

// decode also takes text in an old eight-bit encoding, of which only ASCII matters.
func decode(data []byte) string {
	text, err := lang.DecodeText(data)
	if err != nil && bytes.IndexByte(data, 0) < 0 {
		text, _ = lang.DecodeText(bytes.ToValidUTF8(data, []byte("?")))
	}
	return text
}

func (f *File) parse(buffer *tokens) {
	switch f.Language {
	case Go:
		f.parseGo(buffer)
	case Script:
		f.parseScript(buffer, span{0, len(f.Text)})
	case Python:
		f.parsePython(buffer)
	case Markdown:
		f.parseMarkdown()
	case HTML, Component:
		f.parsePage(buffer)
	case Style:
		f.parseStyle(span{0, len(f.Text)})
	case Rust:
		f.parseRust()
	case Other, Media, Unsupported:
	}
}

// Name is the last part of the file's path.
func (f *File) Name() string { return path.Base(f.Path) }

// Line returns the line of an offset, counted from 1.
func (f *File) Line(offset int) int {
	f.indexLines.Do(func() {
		start := 0
		for line := range strings.Lines(f.Text) {
			f.lineStarts = append(f.lineStarts, start)
			start += len(line)
		}
	})
	after, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return max(after, 1)
}

// Offset returns the start of a line, or of the last if there are fewer.
func (f *File) Offset(line int) int {
	if last := f.Line(len(f.Text)); f.Text != "" {
		return f.lineStarts[min(max(line, 1), last)-1]
	}
	return 0
}
