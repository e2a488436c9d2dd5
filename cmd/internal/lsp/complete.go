package lsp

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

// offer is something that may be written at a spot. Hover and definition look for the
// one that is written there, so the three always agree.
type offer struct {
	label       string
	kind        itemKind
	detail, doc string
	// suffix is inserted after the label. Text is put in quotes, unless it is in them.
	suffix string
	text   bool
	// taken is set for an attribute that the block has already.
	taken bool
	// block is the declaration that it names, and attr the value that it overrides.
	block *lang.Block
	attr  *lang.Attr
}

func (s *spot) offers() []offer {
	switch {
	case s.silent || s.schema == nil:
		return nil
	case s.inValue:
		return s.values()
	case len(s.words) > 0:
		return s.labels()
	}
	return s.statements()
}

func (s *spot) complete() []completionItem {
	items, seen := []completionItem{}, map[string]bool{}
	for _, offer := range s.offers() {
		if offer.taken || seen[offer.label] || s.quoted && !offer.text {
			continue
		}
		seen[offer.label] = true
		written := offer.label + offer.suffix
		if offer.text && !s.quoted {
			written = `"` + written + `"`
		}
		doc := offer.doc
		if offer.block != nil {
			doc = description(offer.block)
		}
		items = append(items, completionItem{offer.label, offer.kind, offer.detail, markdown(doc), textEdit{s.doc.span(s.start, s.offset), written}})
	}
	return items
}

func (s *spot) statements() (offers []offer) {
	for _, attr := range s.attributes() {
		offered := offer{label: attr.Name, kind: kindAttribute, detail: attr.Type.Name, doc: attr.Doc, suffix: " = "}
		if attr.Required {
			offered.detail += ", required"
		}
		for _, layer := range s.block().Attr(attr.Name).History() {
			if at := layer.NameRange; s.policy.path(at.Filename) != s.doc.path || at.Start.Byte < s.blocks[len(s.blocks)-1].start {
				offered.attr = layer
			} else {
				offered.taken = at.Start.Byte != s.start
				break
			}
		}
		if attr.Name != "before" || s.blocks[0].words[0] == "override" {
			offers = append(offers, offered)
		}
	}
	for _, nested := range s.schema.Blocks {
		offers = append(offers, offer{label: nested.Type, kind: kindBlock, detail: "a block", doc: nested.Doc})
	}
	if s.schema == lang.Language {
		offers = append(offers,
			offer{label: "import", kind: kindBlock, detail: "a block", doc: "Brings in a standard policy, a file, a folder or a module from git."},
			offer{label: "override", kind: kindBlock, detail: "a block", doc: "Changes an earlier declaration. Attributes are replaced, and maps and nested blocks merge."})
	}
	return offers
}

func (s *spot) labels() (offers []offer) {
	switch blockType, atTop := s.words[0], s.schema == lang.Language; {
	case atTop && blockType == "override" && len(s.words) == 1:
		for _, schema := range lang.Language.Blocks {
			if !schema.Adds && (len(s.policy.Root.All(schema.Type)) > 0 || schema.Type == "executor") {
				offers = append(offers, offer{label: schema.Type, kind: kindBlock, doc: schema.Doc, text: true})
			}
		}
		return offers
	case atTop && blockType == "override" && len(s.words) == 2:
		if offers = names(s.policy.Root.All(s.words[1])); s.words[1] == "executor" {
			offers = append(offers, texts(lang.DefaultExecutor)...)
		}
		return offers
	case len(s.words) > 1:
		return nil
	case atTop && blockType == "import":
		return append(texts(stdlib.Policies{}.Names()...), s.files(func(name string) bool {
			return strings.HasSuffix(name, ".hcl") && !project.IsRoot(name) && !strings.HasSuffix(name, lang.TestSuffix)
		})...)
	case atTop:
		return nil
	case blockType == "gate":
		return names(s.policy.Root.All("gate"))
	case blockType == "use":
		return s.kindNames(blockType)
	case blockType == "domain":
		return texts(s.catalog.Domains...)
	case s.blocks[0].words[0] == "override":
		return names(s.block().All(blockType))
	case blockType == "phase":
		return s.phases()
	}
	return nil
}

// names offers the labels of blocks, as text.
func names(blocks []*lang.Block) (offers []offer) {
	for _, block := range blocks {
		if block.Name != "" {
			offers = append(offers, offer{label: block.Name, kind: kindValue, text: true, block: block})
		}
	}
	return offers
}

func texts(values ...string) (offers []offer) {
	for _, value := range values {
		offers = append(offers, offer{label: value, kind: kindValue, text: true})
	}
	return offers
}

func (s *spot) kindNames(blockType string) (offers []offer) {
	for _, kind := range s.kinds(blockType) {
		offers = append(offers, offer{label: kind.name, kind: kindValue, doc: kind.doc, text: true})
	}
	return offers
}

// files offers the entries of the folder that the path so far leads to.
func (s *spot) files(wanted func(name string) bool) (offers []offer) {
	folder, _ := path.Split(s.doc.text[s.start:s.offset])
	entries, _ := os.ReadDir(filepath.Join(filepath.Dir(s.doc.path), folder)) // it may be half typed
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), ".") || !entry.IsDir() && !wanted(entry.Name())
	})
	for _, entry := range entries {
		offers = append(offers, offer{label: folder + entry.Name(), kind: kindFile, text: true})
	}
	return offers
}
