package lsp

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/lang"
)

// document is an editor's buffer.
type document struct {
	uri, path string
	version   int
	*source
}

// source is text as the loader sees it, with LF line ends. Its lines and columns are
// those of the editor's, whatever ends them there.
type source struct {
	text       string
	lineStarts []int
}

func newDocument(uri string, version int, text string) *document {
	if decoded, err := lang.DecodeText([]byte(text)); err == nil { // the loader reports the rest
		text = decoded
	}
	return &document{uri, pathOf(uri), version, newSource(text)}
}

func newSource(text string) *source {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return &source{text, starts}
}

func (s *source) position(offset int) position {
	offset = min(offset, len(s.text))
	next, _ := slices.BinarySearch(s.lineStarts, offset+1)
	at := position{Line: next - 1}
	for _, char := range s.text[s.lineStarts[at.Line]:offset] {
		at.Character += utf16.RuneLen(char)
	}
	return at
}

// offset takes a position past the end of a line, or of the text, for that end.
func (s *source) offset(at position) int {
	if at.Line < 0 || at.Line >= len(s.lineStarts) {
		return len(s.text)
	}
	start := s.lineStarts[at.Line]
	for i, char := range s.text[start:] {
		if at.Character -= utf16.RuneLen(char); at.Character < 0 || char == '\n' {
			return start + i
		}
	}
	return len(s.text)
}

func (s *source) span(start, end int) textRange { return textRange{s.position(start), s.position(end)} }

func (s *source) rangeOf(at hcl.Range) textRange { return s.span(at.Start.Byte, at.End.Byte) }

// format edits within lines, so that the editor's line ends and marks stay. Text with a
// syntax error, which has its diagnostic, gets no edits.
func (d *document) format() []textEdit {
	formatted, _ := lang.Format(d.path, d.text)
	edits, now := []textEdit{}, strings.Split(formatted, "\n")
	for i, was := range strings.Split(d.text, "\n") {
		if start := d.lineStarts[i]; was != now[i] {
			edits = append(edits, textEdit{d.span(start, start+len(was)), now[i]})
		}
	}
	if len(now) > len(d.lineStarts) {
		edits = append(edits, textEdit{d.span(len(d.text), len(d.text)), "\n"})
	}
	return edits
}

// pathOf returns the URI itself for a buffer that is no file.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	// Only Windows has volumes: a network share, or a drive, whose letter editors spell in either case.
	if share := "//" + parsed.Host + parsed.Path; parsed.Host != "" && parsed.Host != "localhost" && filepath.VolumeName(share) != "" {
		return filepath.Clean(share)
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.Clean(strings.ToUpper(drive[:1]) + drive[1:])
	}
	return filepath.Clean(parsed.Path)
}

func uriOf(path string) string {
	host, slashed := "", filepath.ToSlash(path)
	if share, ok := strings.CutPrefix(slashed, "//"); ok {
		host, slashed, _ = strings.Cut(share, "/")
	}
	return (&url.URL{Scheme: "file", Host: host, Path: "/" + strings.TrimPrefix(slashed, "/")}).String()
}
