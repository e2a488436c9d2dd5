package lsp

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/store"
)

// written returns the offer that stands at the spot. In a dotted name, that is the
// shortest one that reaches the spot, or else the longest.
func (s *spot) written() (found offer) {
	word, reach := s.word(), s.offset-s.start
	for _, offer := range s.offers() {
		fits := offer.label == word || !s.quoted && strings.HasPrefix(word, offer.label+".")
		if !fits || s.quoted && !offer.text {
			continue
		}
		if has, other := len(found.label), len(offer.label); has == 0 || has < reach && other > has || other >= reach && other < has {
			found = offer
		}
	}
	return found
}

func (s *spot) hover() *hover {
	found := s.written()
	var parts []string
	if found.kind == kindFunction {
		parts = append(parts, code(found.detail))
	} else if found.detail != "" {
		parts = append(parts, code(found.label+" # "+found.detail))
	}
	if found.doc != "" {
		parts = append(parts, found.doc)
	}
	if found.block != nil {
		parts = append(parts, s.policy.summary(found.block), description(found.block))
	}
	if found.attr != nil {
		parts = append(parts, "It overrides:", s.policy.quote(found.attr))
	}
	if parts == nil {
		return nil
	}
	return &hover{markdown(strings.TrimSpace(strings.Join(parts, "\n\n"))), s.doc.span(s.start, s.start+len(found.label))}
}

// summary shows where a block is declared, and the values that say most about it.
func (p *policy) summary(block *lang.Block) string {
	parts := []string{code(block.Address() + " # " + lang.Where(block.NameRange))}
	for _, attr := range block.Attrs {
		switch attr.Name {
		case "type", "default", "mode", "kind", "agent", "run", "writes", "max_score", block.Name:
			parts = append(parts, p.quote(attr))
		}
	}
	return strings.Join(parts, "\n")
}

func (p *policy) quote(attr *lang.Attr) string {
	const mostShown = 600
	text, start := p.Sources.Files[attr.NameRange.Filename], attr.NameRange.Start.Byte
	if text = text[start:min(len(text), attr.Expr.Range().End.Byte)]; len(text) > mostShown {
		text = strings.ToValidUTF8(text[:mostShown], "") + "…"
	}
	return code(text)
}

// code fences text, so that nothing in a policy is read as Markdown.
func code(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "hcl\n" + text + "\n" + fence
}

// description is a block's own, with no link or image that an editor would follow.
func description(block *lang.Block) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "<", `\<`).Replace(plainText(block.Attr("description")))
}

func (s *spot) definition() ([]location, error) {
	var targets []hcl.Range
	switch found := s.written(); {
	case s.inPath() || s.quoted && s.schema == lang.Language && len(s.words) == 1 && s.words[0] == "import":
		from := cmp.Or(s.copies[s.doc.path], s.policy.names[s.doc.path])
		for _, name := range s.policy.Sources.Named(from, s.word(), !s.inValue) {
			targets = append(targets, hcl.Range{Filename: name})
		}
	case found.block != nil:
		targets = append(targets, found.block.NameRange)
	case found.attr != nil:
		targets = append(targets, found.attr.NameRange)
	}
	locations := []location{}
	for _, target := range targets {
		file, err := s.fileFor(s.policy, target.Filename)
		if err != nil {
			return nil, err
		}
		locations = append(locations, location{uriOf(file), newSource(s.policy.Sources.Files[target.Filename]).rangeOf(target)})
	}
	return locations, nil
}

// fileFor returns the path of a source. One that is on no disk gets a read-only copy, in
// a folder named for its content, so that no editor needs a scheme of its own to open it.
func (w *workspace) fileFor(p *policy, name string) (string, error) {
	if lang.OnDisk(name) {
		return p.path(name), nil
	}
	home, err := store.Home()
	if err != nil {
		return "", err
	}
	text := p.Sources.Files[name]
	shown := name
	if !strings.HasPrefix(name, lang.StdPrefix) || !filepath.IsLocal(name) {
		shown = filepath.Base(name)
	}
	file := filepath.Join(home, "sources", fmt.Sprintf("%.6x", sha256.Sum256([]byte(name+"\x00"+text))), shown)
	w.copies[file], w.seen[file] = name, p
	if kept, err := os.ReadFile(file); err == nil && string(kept) == text {
		return file, nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", fmt.Errorf("copy %s for the editor: %w", name, err)
	}
	_ = os.Remove(file) // an edited copy would pass its mode on
	return file, maybe.WriteFile(file, []byte(text), 0o400)
}
