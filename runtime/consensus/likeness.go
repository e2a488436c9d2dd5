package consensus

import (
	"slices"
	"strings"
)

// threshold is the least likeness of two findings that match. No place reaches
// it alone, since one line can hold two defects.
const threshold = 35

// likeness weighs the evidence that two findings describe one defect. Below zero
// they plainly do not. It is in whole points, so that every machine agrees.
func likeness(a, b *vote) int {
	score, possible := placeLikeness(a, b)
	if !possible {
		return -1
	}
	common, fewer := shared(a.terms, b.terms), min(len(a.terms), len(b.terms))
	if a.Message == b.Message {
		score += 100
	} else if fewer > 0 {
		// The share of the shorter counts most, since one member writes a line and another a page.
		score += 50*common/(fewer+1) + 30*common/(max(len(a.terms), len(b.terms))+1)
	}
	score += agreement(a.causes, b.causes, 25, -14) + agreement(a.symptoms, b.symptoms, 18, 0) + agreement(a.omissions, b.omissions, 10, -14)
	if (len(a.causes) == 0) != (len(b.causes) == 0) {
		score -= 8
	}
	if a.aboutCode() != b.aboutCode() {
		score -= 25
	}
	score += agreement(a.names, b.names, 0, -10) + agreement(a.labels, b.labels, 25, -50)
	switch {
	case a.Type == "" || b.Type == "":
	case a.Type == b.Type:
		score += 4
	case slices.Contains(Types, a.Type) && slices.Contains(Types, b.Type):
		score -= 4
	}
	return score
}

// agreement weighs two sets, of which an empty one says nothing.
func agreement(a, b []string, overlapping, disjoint int) int {
	switch {
	case len(a) == 0 || len(b) == 0:
		return 0
	case shared(a, b) > 0:
		return overlapping
	}
	return disjoint
}

// placeLikeness reports false for findings in two files, unless one names the other's.
func placeLikeness(a, b *vote) (score int, possible bool) {
	switch {
	case a.file == "" || b.file == "":
		if a.cites(b) || b.cites(a) {
			return 5, true
		}
		return 0, len(a.cited) == 0 || len(b.cited) == 0 || shared(a.cited, b.cited) > 0
	case !strings.HasSuffix(a.path, b.path) && !strings.HasSuffix(b.path, a.path):
		return 0, a.file != b.file && (a.cites(b) || b.cites(a) || testOf(a.file, b.file) || testOf(b.file, a.file))
	case a.Line <= 0 || b.Line <= 0:
		return 5, true
	}
	switch apart := max(a.Line-b.Line, b.Line-a.Line); {
	case apart <= 3:
		return 20 - apart, true
	case apart <= 12:
		return 10, true
	case apart <= 40:
		return -10, true
	}
	return -35, true
}

// aboutCode goes by the type where there is one, since a finding about the code often ends by asking for a test.
func (v *vote) aboutCode() bool {
	if slices.Contains(Types, v.Type) {
		return v.Type != "tests" && v.Type != "docs"
	}
	return len(v.omissions) == 0
}

func (v *vote) cites(other *vote) bool { return slices.Contains(v.cited, other.file) }

// testOf reports whether a file is named as the tests of another are.
func testOf(test, source string) bool {
	name, _, _ := strings.Cut(source, ".")
	return strings.Contains(test, name) && (strings.Contains(test, "test") || strings.Contains(test, "spec"))
}

// shared counts what two sorted sets have in common.
func shared(a, b []string) (count int) {
	for len(a) > 0 && len(b) > 0 {
		order := strings.Compare(a[0], b[0])
		if order == 0 {
			count++
		}
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return count
}
