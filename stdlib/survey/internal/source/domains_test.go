package source_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/configuration"
	"github.com/conductor/conductor/stdlib/survey/deadcode"
	"github.com/conductor/conductor/stdlib/survey/dependencies"
	"github.com/conductor/conductor/stdlib/survey/links"
)

var domains = []survey.Domain{dependencies.Domain, deadcode.Domain, configuration.Domain, links.Domain, links.Assets}

type files map[string]string

func write(tb testing.TB, project files) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, text := range project {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func open(tb testing.TB, dir string) *survey.Project {
	tb.Helper()
	project, err := survey.Folder{Dir: dir}.Open(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(project.Close)
	project.Policy.Offline = true
	return project
}

// expect holds the findings of all domains to lines of the form `DOMAIN SEVERITY PATH:LINE PART`.
func expect(t *testing.T, project *survey.Project, wants ...string) {
	t.Helper()
	for _, outcome := range survey.Examine(t.Context(), project, domains, nil).Domains {
		blocked := false
		for _, finding := range outcome.Findings {
			place := fmt.Sprintf("%s %s %s:%d ", outcome.Name, finding.Severity, finding.Path, finding.Line)
			i := slices.IndexFunc(wants, func(want string) bool {
				part, ok := strings.CutPrefix(want, place)
				return ok && strings.Contains(finding.Message, part)
			})
			if blocked = blocked || finding.Fails(); i < 0 {
				t.Errorf("unexpected: %s%s", place, finding.Message)
			} else {
				wants = slices.Delete(slices.Clone(wants), i, i+1)
			}
		}
		if outcome.Status == survey.NotChecked || blocked != (outcome.Status == survey.Fail) {
			t.Errorf("%s is %s: %s", outcome.Name, outcome.Status, outcome.Reason)
		}
	}
	for _, want := range wants {
		t.Errorf("not found: %s", want)
	}
}

// sample is a sound project, with faults to plant in it one at a time. A fault lists
// what it wants found, and then removes a file or adds the rest of its text to one.
type sample struct {
	sound, faults files
}

func samples(tb testing.TB) map[string]sample {
	tb.Helper()
	all := map[string]sample{}
	for _, name := range []string{"go", "typescript", "python", "site"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			tb.Fatal(err)
		}
		all[name] = sample{files{}, files{}}
		for _, file := range archive.Files {
			if fault, ok := strings.CutPrefix(file.Name, "fault: "); ok {
				all[name].faults[fault] = string(file.Data)
			} else {
				all[name].sound[file.Name] = string(file.Data)
			}
		}
	}
	return all
}

func (s sample) plant(fault string) (project files, wants []string) {
	project = maps.Clone(s.sound)
	for rest := s.faults[fault]; ; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		switch verb, argument, _ := strings.Cut(line, " "); verb {
		case "want":
			wants = append(wants, argument)
		case "remove":
			delete(project, argument)
			return project, wants
		default:
			project[argument] += rest
			return project, wants
		}
	}
}

func TestSoundProjectsHaveNoFindings(t *testing.T) {
	for name, sample := range samples(t) {
		t.Run(name, func(t *testing.T) { expect(t, open(t, write(t, sample.sound))) })
	}
}

func TestPlantedFaultsAreFoundWithPathAndLine(t *testing.T) {
	for name, sample := range samples(t) {
		for fault := range sample.faults {
			t.Run(name+"/"+fault, func(t *testing.T) {
				t.Parallel()
				project, wants := sample.plant(fault)
				expect(t, open(t, write(t, project)), wants...)
			})
		}
	}
}

func TestHowFilesAreSavedChangesNoFinding(t *testing.T) {
	ways := map[string]func(string) string{
		"CRLF and BOM": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	}
	faults := files{"go": "an embedded file", "typescript": "an imported picture", "python": "a name that the module lacks", "site": "a heading"}
	for name, sample := range samples(t) {
		for way, save := range ways {
			t.Run(name+"/"+way, func(t *testing.T) {
				project, wants := sample.plant(faults[name])
				for path, text := range project {
					if path != "go.work" && !strings.HasSuffix(path, "go.mod") { // the go command refuses these
						project[path] = save(text)
					}
				}
				expect(t, open(t, write(t, project)), wants...)
			})
		}
	}
}

func TestSecretsFailConfiguration(t *testing.T) {
	key := "ghp_" + "Zx8Kq2Lm9Vb4Nc7Td1Rf6Wg3Yh5Uj0PsAe2B"
	expect(t, open(t, write(t, files{"deploy.yaml": "name: shop\ntoken: " + key + "\n"})), "configuration critical deploy.yaml:2 A token")
}

func TestVariableMayBeDocumentedAsAShellSpellsIt(t *testing.T) {
	expect(t, open(t, write(t, files{"README.md": "Set $SHOP_ZONE.", "main.py": "import os\n# And $SHOP_KEY.\nprint(os.environ['SHOP_ZONE'], os.environ['SHOP_KEY'])\n"})))
}

func TestUndeclaredPackageBlocksOnlyIfNothingCanBringIt(t *testing.T) {
	project := files{"requirements.txt": "wagtail\n", "app.py": "import wagtail\nimport taggit\n"}
	expect(t, open(t, write(t, project)), `dependencies medium app.py:2 "taggit"`)
	project["uv.lock"] = "[[package]]\nname = \"wagtail\"\n"
	expect(t, open(t, write(t, project)), `dependencies high app.py:2 "taggit"`)
}

func TestVirtualEnvironmentDecidesWhatARequirementSupplies(t *testing.T) {
	project := files{"requirements.txt": "Odd-Name\n", "app.py": "import surprise\nimport absent\n"}
	expect(t, open(t, write(t, project)), `dependencies medium app.py:1 "surprise"`, `dependencies medium app.py:2 "absent"`)
	project[".venv/lib/python3.12/site-packages/odd_name-1.0.dist-info/RECORD"] = "surprise/__init__.py,,\n"
	expect(t, open(t, write(t, project)), `dependencies high app.py:2 "absent"`)
}

func TestWhatWasNotExaminedIsNoPass(t *testing.T) {
	const pass, unchecked, inapplicable = survey.Pass, survey.NotChecked, survey.NotApplicable
	for name, test := range map[string]struct {
		project files
		noPath  bool
		want    []survey.Status
	}{
		"no source":     {files{"notes.txt": "hello"}, false, []survey.Status{inapplicable, inapplicable, pass, inapplicable, inapplicable}},
		"another stack": {files{"src/main.rs": "", "src/lib.rs": "", "build.py": ""}, false, []survey.Status{unchecked, unchecked, unchecked, inapplicable, inapplicable}},
		"no module":     {files{"main.go": `package main; import "fmt"`}, false, []survey.Status{unchecked, pass, pass, inapplicable, inapplicable}},
		"no go":         {files{"go.mod": "module a", "main.go": `package main; import "fmt"`}, true, []survey.Status{unchecked, pass, pass, inapplicable, inapplicable}},
		"a newer go":    {files{"a/go.mod": "module a\ngo 1.999", "a/main.go": `package main; import "future"`}, false, []survey.Status{unchecked, pass, pass, inapplicable, inapplicable}},
		"a huge file":   {files{"a.js": strings.Repeat("\x00", 33<<20)}, false, slices.Repeat([]survey.Status{unchecked}, 5)},
	} {
		t.Run(name, func(t *testing.T) {
			project := open(t, write(t, test.project))
			if test.noPath {
				t.Setenv("PATH", "")
			}
			for i, outcome := range survey.Examine(t.Context(), project, domains, nil).Domains {
				if outcome.Status != test.want[i] || outcome.Status != pass && outcome.Reason == "" || outcome.Status == unchecked && outcome.Remedy == "" {
					t.Errorf("%s is %+v, want %s", outcome.Name, outcome.Result, test.want[i])
				}
			}
		})
	}
}

func TestSymbolicLinksAreNotFollowed(t *testing.T) {
	outside := write(t, files{"page.md": "[gone](gone.md)"})
	dir := write(t, files{"README.md": "[a](shared/page.md) [b](page.md#any) [c](gone.md)"})
	for name, target := range map[string]string{"shared": outside, "page.md": filepath.Join(outside, "page.md")} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	expect(t, open(t, dir), `links high README.md:1 "gone.md"`)
}
