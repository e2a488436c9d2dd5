package brd

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/lang/lazy"
)

// Spec is what a spec says about itself.
type Spec struct {
	Path, Title string
	// Covers has the ids of the requirements that it meets.
	Covers []string
	// Tokens is an estimate that errs on the high side.
	Tokens int
	// needs has the lines that name the specs, or the requirements, to be built first.
	needs []string
}

// ParseSpec takes a spec's requirements from its first "Requirements:" line or
// section, or else from its title and its file's name.
func ParseSpec(file, text string) Spec {
	spec := Spec{Path: file, Tokens: estimateTokens(text)}
	var covers []string
	var into *[]string
	for _, l := range linesOf(text) {
		if l.level > 0 && spec.Title == "" {
			spec.Title = l.plain
		}
		switch name, value := l.label(); {
		case len(covers) == 0 && slices.Contains([]string{"requirements", "requirement", "requirements met", "requirements covered", "covers", "implements", "meets", "satisfies"}, name):
			into = collect(&covers, value)
		case slices.Contains([]string{"depends on", "dependencies", "after", "prerequisites", "blocked by"}, name):
			into = collect(&spec.needs, value)
		case into != nil && l.level == 0 && (l.item || l.row || len(*into) == 0):
			*into = append(*into, l.plain)
		default:
			into = nil
		}
	}
	for _, text := range covers {
		spec.Covers = append(spec.Covers, idsAndRanges(text)...)
	}
	if len(spec.Covers) == 0 {
		spec.Covers = append(IDsIn(path.Base(file)), idsAndRanges(spec.Title)...)
	}
	slices.SortFunc(spec.Covers, CompareIDs)
	spec.Covers, spec.Title = slices.Compact(spec.Covers), cmp.Or(spec.Title, path.Base(file))
	return spec
}

// collect returns the list if its values are on the lines that follow.
func collect(list *[]string, value string) *[]string {
	if value == "" {
		return list
	}
	*list = append(*list, value)
	return nil
}

var idRange = lazy.Regexp(idPattern + `\s*(?:to|through|\.\.\.?|–)\s*` + idPattern)

func idsAndRanges(text string) []string {
	const longest = 100
	ids := IDsIn(text)
	for _, match := range idRange().FindAllStringSubmatch(text, -1) {
		from, _ := strconv.Atoi(match[1])
		to, _ := strconv.Atoi(match[2])
		for n := from + 1; n < to && to-from <= longest; n++ {
			ids = append(ids, fmt.Sprintf("REQ-%03d", n))
		}
	}
	return ids
}

// estimateTokens counts three letters or spaces as a token, where prose has about
// four; any other ASCII character as one; and the rest as one or more each.
func estimateTokens(text string) int {
	thirds := 0
	for _, r := range text {
		if r == ' ' || r < utf8.RuneSelf && unicode.IsLetter(r) {
			thirds++
		} else {
			thirds += 3 * max(1, utf8.RuneLen(r)-1)
		}
	}
	return (thirds + 2) / 3
}

// follows reports whether the spec names another, or a requirement of it, as coming first.
func (s Spec) follows(other Spec) bool {
	return slices.ContainsFunc(s.needs, func(need string) bool {
		return hasName(need, strings.TrimSuffix(path.Base(other.Path), ".md")) ||
			slices.ContainsFunc(IDsIn(fileName().ReplaceAllString(need, "")), func(id string) bool { return slices.Contains(other.Covers, id) && !slices.Contains(s.Covers, id) })
	})
}

var fileName = lazy.Regexp(`[\w-]+\.md\b`)

// hasName does not find "cart" in "shopping-cart.md".
func hasName(text, name string) bool {
	inName := func(r rune) bool { return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	pieces := strings.Split(text, name)
	for i := 1; i < len(pieces); i++ {
		before, _ := utf8.DecodeLastRuneInString(pieces[i-1])
		after, _ := utf8.DecodeRuneInString(pieces[i])
		if !inName(before) && !inName(after) {
			return true
		}
	}
	return false
}

// InBuildOrder keeps the given order, but for moving in front of each spec those
// that it depends on. It also returns the specs at which it had to cut a cycle.
func InBuildOrder(specs []Spec) (ordered, circular []Spec) {
	entered, placed := make([]bool, len(specs)), make([]bool, len(specs))
	var place func(int)
	place = func(at int) {
		entered[at] = true
		for i, other := range specs {
			switch {
			case i == at || placed[i] || !specs[at].follows(other):
			case entered[i]:
				circular = append(circular, specs[at])
			default:
				place(i)
			}
		}
		ordered, placed[at] = append(ordered, specs[at]), true
	}
	for i := range specs {
		if !entered[i] {
			place(i)
		}
	}
	return ordered, circular
}
