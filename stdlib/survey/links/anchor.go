package links

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// checkAnchor takes a nil page for a folder.
func (r *resolver) checkAnchor(use use, page *source.File, fragment string) *fault {
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if page == nil || use.Kind != source.Link || page.Role == source.Foreign || !namesElement(fragment) {
		return nil
	}
	setting := r.settingOf(page)
	if page.Language != source.Markdown && (page.Language != source.HTML || setting == generated) {
		return nil
	}
	anchors := r.anchorsOf(page)
	if anchors[fragment] || anchors[anyAnchor] {
		return nil
	}
	missing := &fault{problem: page.Path + " has no such anchor"}
	switch {
	case page.Language == source.HTML:
		missing.certain = !page.Scripted
		if page.Scripted {
			missing.unlessNamed = fragment
		}
	case setting == generated && anchors[letters(fragment)], anchors[strings.TrimPrefix(strings.ToLower(fragment), "user-content-")]:
		return nil
	default:
		// Forges and generators differ in what they make of punctuation.
		missing.certain = setting == asIs && !anchors[letters(fragment)] && !mayMislead(use.file)
	}
	return missing
}

// namesElement is false for a fragment that a browser, a forge or a router reads, and
// for the one with which badges lead nowhere on purpose.
func namesElement(fragment string) bool {
	isLine := len(fragment) > 1 && fragment[0] == 'L' && unicode.IsDigit(rune(fragment[1]))
	return !slices.Contains([]string{"", "top", "readme", "badge"}, fragment) && !isLine && !strings.ContainsAny(fragment, "/!=~")
}

// anyAnchor is among a page's anchors if the page takes in text from elsewhere.
const anyAnchor = "\x00"

func (r *resolver) anchorsOf(page *source.File) source.Set {
	anchors := r.anchors[page]
	if anchors != nil {
		return anchors
	}
	anchors = source.Set{}
	r.anchors[page] = anchors
	for _, anchor := range page.Anchors {
		anchors[anchor] = true
		if page.Language == source.Markdown {
			anchors[strings.ToLower(anchor)], anchors[letters(anchor)] = true, true
		}
	}
	includes := []string{"::: ", "--8<--", "{% include", "{!", "{{<", "{{%", "{{#include", "@include", "\nimport ", "```{"}
	anchors[anyAnchor] = r.settingOf(page) == generated && slices.ContainsFunc(includes, func(mark string) bool { return strings.Contains(page.Text, mark) })
	return anchors
}

func letters(anchor string) string {
	return "~" + strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, anchor)
}
