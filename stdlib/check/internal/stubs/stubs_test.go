package stubs_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/conductor/conductor/stdlib/check/internal/stubs"
)

func sources(tb testing.TB) []txtar.File {
	tb.Helper()
	archive, err := txtar.ParseFile("testdata/sources.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	return archive.Files
}

func TestIdioms(t *testing.T) {
	for _, file := range sources(t) {
		if stubs.IsGenerated(file.Name, string(file.Data)) && !strings.Contains(string(file.Data), "←") {
			continue
		}
		found := map[int]string{}
		for _, stub := range stubs.Find(file.Name, strings.NewReplacer(" ←stub", "", " ←note", "").Replace(string(file.Data))) {
			found[stub.Line] = map[bool]string{true: "stub", false: "note"}[stub.Certain]
		}
		for i, line := range strings.Split(string(file.Data), "\n") {
			if _, want, _ := strings.Cut(line, " ←"); found[i+1] != want {
				t.Errorf("%s:%d is found as %q: %s", file.Name, i+1, found[i+1], line)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, file := range sources(f) {
		f.Add(file.Name, string(file.Data))
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		for _, stub := range stubs.Find(name, text) {
			if stub.Line < 1 || stub.Line > strings.Count(text, "\n")+1 {
				t.Errorf("there is no line %d", stub.Line)
			}
		}
	})
}
