package survey

import (
	"path"
	"slices"
	"strings"
)

// Illustrative reports whether a file tests, shows or describes the product, and is no part of it.
func Illustrative(file string) bool {
	file = strings.ToLower(file)
	if slices.Contains([]string{".md", ".mdx", ".rst", ".adoc", ".snap", ".txtar"}, path.Ext(file)) {
		return true
	}
	for word := range strings.FieldsFuncSeq(file, func(r rune) bool { return strings.ContainsRune("/._-", r) }) {
		switch word {
		case "test", "tests", "testdata", "testing", "conftest", "spec", "specs", "e2e", "fixture", "fixtures", "mock", "mocks",
			"example", "examples", "sample", "samples", "docs", "benchmark", "benchmarks":
			return true
		}
	}
	return false
}
