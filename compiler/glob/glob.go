// Package glob matches repository paths against sets of patterns, and decides
// whether two sets have a path in common.
//
// In a pattern `*` and `?` stay within one folder, `**` crosses folders,
// `{a,b}` chooses, `[a-z]` is a class and `\` escapes. A trailing slash means
// all that is beneath. Names that start with a dot match like any other.
package glob

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// MaxLength is the most bytes that one pattern may have.
const MaxLength = 1000

// Set holds the paths that match one of its patterns and none of those that
// start with `!`. The nil Set is empty.
type Set struct {
	patterns         []string
	include, exclude []*pattern
}

// pattern is compiled on first use: most are told apart by their ends alone.
type pattern struct {
	// text is as written, less the "!" of an exclusion.
	text string
	// Every match starts with prefix and ends with suffix.
	prefix, suffix string
	// literal patterns match only their prefix, and subtrees all that starts with it.
	literal, subtree bool
	matcher          func() *regexp.Regexp
	automaton        func() *syntax.Prog
}

func (p *pattern) match(path string) bool {
	switch {
	case p.literal:
		return path == p.prefix
	case !strings.HasPrefix(path, p.prefix) || !strings.HasSuffix(path, p.suffix):
		return false
	}
	return p.subtree || p.matcher().MatchString(path)
}

// New checks the patterns. It returns nil for none.
func New(patterns []string) (*Set, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	set := &Set{patterns: patterns}
	for _, text := range patterns {
		if len(text) > MaxLength {
			return nil, fmt.Errorf("%.40q… passes the limit of %d bytes in one glob", text, MaxLength)
		}
		body, excluded := strings.CutPrefix(text, "!")
		parsed, err := parse(body)
		if err != nil {
			return nil, fmt.Errorf("%q %w", text, err)
		}
		if parsed.text = body; excluded {
			set.exclude = append(set.exclude, parsed)
		} else {
			set.include = append(set.include, parsed)
		}
	}
	if len(set.include) == 0 {
		return nil, errors.New(`exclusions alone match nothing; add "**" to start from every path`)
	}
	return set, nil
}

// Patterns returns the patterns as they were written.
func (s *Set) Patterns() []string {
	if s == nil {
		return nil
	}
	return s.patterns
}

// Match reports whether the set holds a slash-separated path from the root.
func (s *Set) Match(path string) bool {
	if s == nil {
		return false
	}
	matches := func(p *pattern) bool { return p.match(path) }
	return path != "" && slices.ContainsFunc(s.include, matches) && !slices.ContainsFunc(s.exclude, matches)
}

// Prefix returns text that every path in the set starts with.
func (s *Set) Prefix() string {
	if s == nil {
		return ""
	}
	common := s.include[0].prefix
	for _, other := range s.include[1:] {
		for !strings.HasPrefix(other.prefix, common) {
			common = common[:len(common)-1]
		}
	}
	return common
}
