package glob_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler/glob"
)

func set(tb testing.TB, patterns ...string) *glob.Set {
	tb.Helper()
	s, err := glob.New(patterns)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ patterns, in, out string }{
		{"*.go", "a.go .go .hidden.go", "a/b.go a.gox"},
		{"src/**", "src/a src/a/b src/.env", "src srcs/a"},
		{"./src/", "src/a/b", "src"},
		{"**/test/**", "test/a a/b/test/c", "atest/a test"},
		{"a/**/b", "a/b a/x/y/b", "a/xb ab"},
		{"a?c", "abc aéc", "a/c ac"},
		{"{**/a,b{c,d}}", "a x/a bc bd", "xa x/bc"},
		{"x{**/a,b}", "x/a xy/a", "xa"},
		{"a,**/b", "a,/b a,x/b", "a,b"},
		{"[a-c][!a-]", "ab cz", "aa a- db"},
		{"a[+-9]b", "a.b a0b", "a/b"},
		{`\[id\].ts`, "[id].ts", "i.ts"},
		{"a+(b).c", "a+(b).c", "aabxc"},
		{"** !docs/** !**/*.md", "a docs a/docs/b", "docs/a a.md a/b.md"},
		{"!a *", "b", "a"},
	} {
		s := set(t, strings.Fields(c.patterns)...)
		for want, paths := range map[bool]string{true: c.in, false: c.out} {
			for path := range strings.FieldsSeq(paths) {
				if s.Match(path) != want {
					t.Errorf("%s matches %s: want %t", c.patterns, path, want)
				}
			}
		}
	}
	if !set(t, "**/*.go").Match("a\nb/c\n.go") || set(t).Match("a") {
		t.Error("a line end is a character like any other, and the nil Set is empty")
	}
}

func TestInvalidPatterns(t *testing.T) {
	for _, pattern := range []string{
		"", "/a", "a//b", "../a", "a/./b", "!a", "{a", "[", "[]", "[!]", "[b-a]", "[a/b]", `a\`, `a\b`, "\xff",
		strings.Repeat("{", 17) + strings.Repeat("}", 17), strings.Repeat("a", glob.MaxLength+1),
	} {
		if _, err := glob.New([]string{pattern}); err == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}

func randomSet(random *rand.Rand) *glob.Set {
	pieces := []string{"a", "b", "A", "/", "/", "*", "*", "**", "**/", "?", "{a,b/}", "{,b}", "[Aa]", "[!a]", "[B-b]"}
	for {
		var patterns []string
		for i := range 1 + random.IntN(4) {
			pattern := ""
			if i > 0 && random.IntN(3) > 0 {
				pattern = "!"
			}
			for range 1 + random.IntN(4) {
				pattern += pieces[random.IntN(len(pieces))]
			}
			patterns = append(patterns, pattern)
		}
		if s, err := glob.New(patterns); err == nil {
			return s
		}
	}
}

func isPath(text string) bool { return !slices.Contains(strings.Split(text, "/"), "") }

func TestOverlapAgreesWithTryingEveryPath(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 5; i++ {
		for _, char := range "abAx/" {
			texts = append(texts, texts[i]+string(char))
		}
	}
	paths := slices.DeleteFunc(texts, func(text string) bool { return !isPath(text) })

	random := rand.New(rand.NewPCG(1, 1))
	sets, holds := make([]*glob.Set, 100), make([][]bool, 100)
	for i := range sets {
		sets[i] = randomSet(random)
		for _, path := range paths {
			holds[i] = append(holds[i], sets[i].Match(path))
		}
	}
	index, overlaps := glob.NewIndex(sets), 0
	for i, a := range sets {
		candidates := slices.Collect(index.Candidates(a))
		for j, b := range sets {
			if example, found := new(glob.Comparer).Overlap(a, b); found {
				overlaps++
				if !isPath(example) || !a.Match(example) || !b.Match(example) || !slices.Contains(candidates, j) {
					t.Fatalf("%q and %q do not share %q, or the index misses it", a.Patterns(), b.Patterns(), example)
				}
				continue
			}
			for at, path := range paths {
				if holds[i][at] && holds[j][at] {
					t.Fatalf("%q and %q share %q", a.Patterns(), b.Patterns(), path)
				}
			}
		}
	}
	if pairs := len(sets) * len(sets); overlaps < pairs/10 || overlaps > pairs*9/10 {
		t.Errorf("%d of %d pairs overlap, so one side is hardly tested", overlaps, pairs)
	}
}

func TestAComparerSpendsBoundedWork(t *testing.T) {
	many := func(folder string) *glob.Set { return set(t, slices.Repeat([]string{folder + "/**"}, 1000)...) }
	a, b := many("a"), many("b")
	var comparer glob.Comparer
	if _, found := comparer.Overlap(a, b); found {
		t.Fatal("two folders overlap")
	}
	for range 100 {
		comparer.Overlap(a, b)
	}
	if example, found := comparer.Overlap(a, b); !comparer.Spent() || !found || example != "" {
		t.Errorf("got %q, %t; want an overlap with no example", example, found)
	}
}

func BenchmarkOverlap(b *testing.B) {
	for b.Loop() {
		new(glob.Comparer).Overlap(
			set(b, "**/test/**", "**/*_test.*", "**/*.spec.*", "!**/CLAUDE.md", "!**/*.conductor.hcl", "!**/*.md"),
			set(b, "docs/**/*.md", "**/README.md"),
		)
	}
}
