package compiler

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
)

// Pattern is text with placeholders such as {run}, all of which are known.
type Pattern string

// Placeholders holds what a Pattern is filled with.
type Placeholders struct{ Run, Name, Issue, Step, Summary, Item string }

const (
	defaultCommitMessage Pattern = "{step}: {summary}"
	defaultBranchName    Pattern = "conductor/{run}/{name}"
)

// Fill replaces the placeholders in one pass, so braces in a value stay text.
func (p Pattern) Fill(values Placeholders) string {
	return strings.NewReplacer(
		"{run}", values.Run, "{name}", values.Name, "{issue}", values.Issue,
		"{step}", values.Step, "{summary}", values.Summary, "{item}", values.Item,
	).Replace(string(p))
}

func (p Pattern) has(placeholder string) bool { return strings.Contains(string(p), placeholder) }

// braces matches a placeholder, or else a brace that is part of none.
var braces = lazy.Regexp(`\{[^{}]*\}|[{}]`)

// pattern reports false for an attribute that is absent or wrong.
func (s scope) pattern(attr *lang.Attr, placeholders ...string) (Pattern, bool) {
	value, ok := s.constant(attr)
	if !ok {
		return "", false
	}
	for _, found := range braces().FindAllString(value.AsString(), -1) {
		if !slices.Contains(placeholders, found) {
			s.errorf(attr.Expr.Range(), "Unknown placeholder", "%q has no placeholder %.80q. %s", attr.Name, found, lang.Suggest(found, placeholders))
			ok = false
		}
	}
	return Pattern(value.AsString()), ok
}

func (s scope) commitMessage(attr *lang.Attr) Pattern {
	pattern, ok := s.pattern(attr, "{step}", "{summary}", "{item}", "{issue}")
	if !ok {
		return defaultCommitMessage
	}
	if strings.TrimSpace(string(pattern)) == "" || strings.ContainsFunc(string(pattern), unicode.IsControl) {
		s.errorf(attr.Expr.Range(), "Invalid value", "%q is the subject of a commit, so it must be one line of text, such as %q.", attr.Name, defaultCommitMessage)
	}
	return pattern
}

func (s scope) branchName(attr *lang.Attr) Pattern {
	pattern, ok := s.pattern(attr, "{run}", "{name}", "{issue}")
	if !ok {
		return defaultBranchName
	}
	if !pattern.has("{name}") || !pattern.has("{run}") && !pattern.has("{issue}") {
		s.errorf(attr.Expr.Range(), "Missing placeholder", "%q needs {name}, and {run} or {issue}, or else two results could get the same branch. The default is %q.", attr.Name, defaultBranchName)
	}
	if !validRefName(pattern.Fill(Placeholders{Run: "x", Name: "x", Issue: "x"})) {
		s.errorf(attr.Expr.Range(), "Invalid value", "git cannot name a branch %q. Use letters, digits, dashes and underscores, in parts joined by one slash.", pattern)
	}
	return pattern
}

// validRefName follows git-check-ref-format, and refuses what would pass for an option.
func validRefName(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return name != "@" && !strings.HasPrefix(name, "-") && !strings.HasSuffix(name, ".") &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") &&
		!strings.ContainsAny(name, ` ~^:?*[\`) && !strings.ContainsFunc(name, unicode.IsControl)
}
