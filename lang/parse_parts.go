package lang

import (
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"
)

// The parser holds all of a text's tokens in one growing slice, and the collector has to
// wait while that is copied. So a large file is parsed in parts, side by side.

// partSize is the least that a part has, in bytes.
const partSize = 32 << 10

// part is some whole lines of one body, with no statement that goes beyond them.
type part struct{ start, end int }

// endStatement is called after each line end of a body.
func (s *scanner) endStatement(body *frame) {
	holdsParts := len(s.parts) > 0 && s.parts[len(s.parts)-1].end > body.partStart
	switch {
	case !body.multiline || holdsParts:
		body.partStart = s.at
	case s.at-body.partStart >= partSize:
		s.parts, body.partStart = append(s.parts, part{body.partStart, s.at}), s.at
	}
}

// parseInParts returns what parseText would, or nil if the file is small or has an error.
func parseInParts(name string, scanned *scanner) *hclsyntax.Body {
	// At the start of a part, the parser would skip a byte order mark that it should refuse.
	if len(scanned.parts) == 0 || scanned.malformed || strings.Contains(scanned.text, "\n\ufeff") {
		return nil
	}
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	bodies := make([]*hclsyntax.Body, len(scanned.parts))
	var rest strings.Builder // the file with its parts blanked, so that all else keeps its place
	line := 1
	for i, p := range scanned.parts {
		before, text := scanned.text[rest.Len():p.start], scanned.text[p.start:p.end]
		start := hcl.Pos{Byte: p.start, Line: line + strings.Count(before, "\n"), Column: 1}
		lines := strings.Count(text, "\n")
		line = start.Line + lines
		rest.WriteString(before + strings.Repeat(" ", len(text)-lines) + strings.Repeat("\n", lines))
		parsing.Go(func() error {
			file, diags := hclsyntax.ParseConfig([]byte(text), name, start)
			if bodies[i], _ = file.Body.(*hclsyntax.Body); diags.HasErrors() {
				return diags
			}
			return nil
		})
	}
	whole, _ := parseText(name, rest.String()+scanned.text[rest.Len():])
	if parsing.Wait() != nil || whole == nil {
		return nil
	}
	for i, p := range scanned.parts {
		if !p.putInto(whole, bodies[i]) {
			return nil
		}
	}
	return whole
}

// putInto adds the part's statements to the body that they were cut from, unless one is refused there.
func (p part) putInto(body, statements *hclsyntax.Body) bool {
	at, _ := slices.BinarySearchFunc(body.Blocks, p.start, func(block *hclsyntax.Block, start int) int { return block.TypeRange.Start.Byte - start })
	if at > 0 && body.Blocks[at-1].Range().ContainsOffset(p.start) {
		return p.putInto(body.Blocks[at-1].Body, statements)
	}
	for name, attr := range body.Attributes {
		if statements.Attributes[name] != nil || attr.SrcRange.ContainsOffset(p.start) {
			return false
		}
	}
	maps.Copy(body.Attributes, statements.Attributes)
	body.Blocks = slices.Insert(body.Blocks, at, statements.Blocks...)
	return true
}
