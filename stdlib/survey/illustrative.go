package survey

import (
	"path"
	"slices"
	"strings"
)

// Illustrative reports whether a file tests, shows or describes the product, and is no part of it.
func Illustrative(file string) bool {
	folder, name := path.Split(strings.ToLower(file))
	has := func(text, separators, words string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) }),
			func(word string) bool { return strings.Contains(words, " "+word+" ") })
	}
	folder = strings.Replace(folder, "com/example/", "", 1) // a Java package
	if above, _, found := strings.Cut(folder, "/docs/"); found && has(above, "/", " src app internal lib pkg api routes pages ") {
		folder = strings.Replace(folder, "/docs/", "/", 1) // a feature that handles documents
	}
	_, endings, _ := strings.Cut(name, ".")
	return has(folder, "/_-", " test tests testdata spec e2e fixtures mocks example examples docs benchmarks ") ||
		has(name, "._-", " test tests conftest ") ||
		has(endings, ".", " spec example sample md mdx rst adoc snap txtar ")
}
