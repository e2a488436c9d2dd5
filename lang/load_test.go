package lang_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/lang"
)

const root = "conductor.hcl"

func TestLoadPinsWhatItReads(t *testing.T) {
	policy, diags := lang.Layers{}.Load([]string{root}, &lang.Sources{
		Modules: map[string][]string{"std/base": {"std/base/a.hcl"}, "./std/own": {"./std/own/a.hcl"}, "unused": {"unused/a.hcl"}},
		Files: map[string]string{
			root:              "agent \"mine\" {}\nimport \"std/base\" {}\nimport \"./std/own\" {}\noverride \"agent\" \"base\" { prompt = file(\"p.md\") }",
			"std/base/a.hcl":  `agent "base" { prompt = file("p.md") }`,
			"./std/own/a.hcl": `agent "own" { prompt = file("p.md") }`,
			"p.md":            "", "std/base/p.md": "", "./std/own/p.md": "", "unused/a.hcl": "",
		},
	})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	want := []string{"./std/own/a.hcl", "./std/own/p.md", root, "p.md", "std/base/a.hcl", "std/base/p.md"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(policy.Sources.Files))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	var order []string
	for _, block := range policy.Root.Blocks {
		order = append(order, block.Name)
		for _, layer := range block.Attr("prompt").History() {
			order = append(order, fmt.Sprint(layer.Layer))
		}
	}
	if got, want := strings.Join(order, " "), "base 0 1 own 0 mine"; got != want {
		t.Errorf("blocks and layers are %q, want %q", got, want)
	}
}

func TestLoadNamesTheCause(t *testing.T) {
	reading := func(count int, text string) map[string]string {
		files := map[string]string{}
		var calls strings.Builder
		for i := range count {
			files[fmt.Sprint(i)] = text
			fmt.Fprintf(&calls, "file(\"%d\"),\n", i)
		}
		files[root] = "variable \"v\" { default = [" + calls.String() + "] }"
		return files
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"no file":           {nil, "conductor.hcl is not among"},
		"Latin-1":           {map[string]string{root: "# caf\xe9"}, "save it again as UTF-8"},
		"UTF-16 and no BOM": {map[string]string{root: "#\x00 \x00"}, "save it again as UTF-8"},
		"a no-break space":  {map[string]string{root: "repo \"a\" {\n\u00a0 test = \"x\"\n}"}, "Column 1 holds U+00A0"},
		"a wide space":      {map[string]string{root: "repo\u3000\"a\" {}"}, "Column 5 holds U+3000"},
		"a zero-width one":  {map[string]string{root: "repo \"a\" { test =\u200b\"x\" }"}, "holds U+200B"},
		"a large file":      {map[string]string{root: strings.Repeat(" ", lang.MaxFileSize+1)}, "limit of 8 MiB"},
		"a large prompt":    {reading(1, strings.Repeat(" ", lang.MaxFileSize+1)), "limit of 8 MiB"},
		"a large policy":    {reading(100, strings.Repeat(" ", lang.MaxFileSize)), "limit of 32 MiB"},
		"many files":        {reading(lang.MaxFiles+5, ""), "of 20000 files"},
	} {
		if _, diags := (lang.Layers{}).Load([]string{root}, &lang.Sources{Files: c.files}); len(diags) != 1 || !strings.Contains(diags[0].Detail, c.want) {
			t.Errorf("%s: want one error with %q, got %.300v", name, c.want, diags)
		}
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"reviewer", "review", "build", "guild"}
	for given, want := range map[string]string{
		"rivew":    `Did you mean "review"?`,
		"Reviewe":  `Did you mean "review"?`,
		"reviewor": `Did you mean "reviewer"?`,
		"xuild":    `Did you mean "build"?`,
		"ship":     "The choices are: build, guild, review, reviewer.",
	} {
		if got := lang.Suggest(given, names); got != want {
			t.Errorf("for %q: got %q, want %q", given, got, want)
		}
	}
}
