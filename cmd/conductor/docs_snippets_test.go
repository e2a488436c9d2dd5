//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/stdlib/executor/scripted"
)

// snippet is a fenced block of the manual.
type snippet struct {
	page, language, text string
	line                 int
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\S*)\n(.*?)^ *```$")

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	return append(pages, "../../README.md")
}

func manualSnippets(t *testing.T) (all []snippet) {
	t.Helper()
	for _, page := range manualPages(t) {
		text, before := readFile(t, page), len(all)
		for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
			all = append(all, snippet{filepath.Base(page), text[at[2]:at[3]], text[at[4]:at[5]], strings.Count(text[:at[0]], "\n") + 1})
		}
		if fences := len(regexp.MustCompile("(?m)^[ >]*(```|~~~)").FindAllString(text, -1)); fences != 2*(len(all)-before) {
			t.Errorf("%s has a block that is not fenced with three backquotes and at most a language", page)
		}
	}
	return all
}

type snippetCheck func(*testing.T, snippet)

var checksByLanguage = map[string]snippetCheck{"hcl": checkHCL, "json": checkJSON, "yaml": checkYAML, "sh": checkShell, "console": checkTranscript}

// singularSnippets are those that their language does not say how to check.
var singularSnippets = []struct {
	page, start string
	check       snippetCheck
}{
	{"classification.md", "$ conductor classify", checkWholeTranscript},
	{"editors.md", "vim.api", runBy(TestNeovimWithTheManualsSetUp)},
	{"integrations.md", "#!/bin/sh", runBy(TestASecondRunRecallsTheFirst)},
	{"intent.md", "## Hard limits", checkNotes},
	{"plugin.md", "/conductor:conduct", checkSlashCommands},
	{"sharing.md", `import "git::`, checkSyntax},
	{"tasks.md", "## Task", checkContract},
	{"integrations.md", "7  2027", illustration},
	{"stats.md", "1 run", illustration},
	{"traceability.md", "Requirements: 1 of 2", illustration},
	{"traceability.md", "### REQ-004", illustration},
	{"traceability.md", "# Password reset", illustration},
}

// runBy names the test that runs a snippet, which leaves nothing to do here.
func runBy(func(*testing.T)) snippetCheck { return illustration }

// illustration is for a sample, such as of output, that nothing checks.
func illustration(*testing.T, snippet) {}

func TestSnippetsInTheManual(t *testing.T) {
	t.Parallel()
	for _, s := range manualSnippets(t) {
		check := checksByLanguage[s.language]
		for _, singular := range singularSnippets {
			if singular.page == s.page && strings.HasPrefix(s.text, singular.start) {
				check = singular.check
			}
		}
		t.Run(fmt.Sprintf("%s:%d", s.page, s.line), func(t *testing.T) {
			t.Parallel()
			if check == nil {
				t.Fatalf("nothing checks this block; give it a language of checksByLanguage, or add it to singularSnippets:\n%s", s.text)
			}
			check(t, s)
		})
	}
}

// checkHCL compiles a block that is not a whole policy on top of std/sdlc, and runs tests against that.
func checkHCL(t *testing.T, s snippet) {
	t.Helper()
	const standard = `import "std/sdlc" {}`
	switch first := regexp.MustCompile(`(?m)^\w+`).FindString(s.text); {
	case first == "answer":
		checkAnswers(t, s)
	case first == "test":
		readerOf(t, map[string]string{"manual.test.hcl": s.text}).conductor(0, "test")
	case strings.Contains(s.text, "import ") || strings.Contains(s.text, "tier "):
		readerOf(t, map[string]string{"conductor.hcl": s.text}).conductor(0, "validate")
	default:
		readerOf(t, map[string]string{"conductor.hcl": s.text + standard}).conductor(0, "validate")
	}
}

// readerOf has files, but no repository and no agent CLI.
func readerOf(t *testing.T, files map[string]string) *user {
	t.Helper()
	root := t.TempDir()
	u := &user{TB: t, dir: root + "/repo", env: scratchEnv(t, root)}
	must(t, os.Mkdir(u.dir, 0o755))
	writeFiles(t, u.dir, files)
	return u.installing()
}

func checkAnswers(t *testing.T, s snippet) {
	t.Helper()
	dir := t.TempDir()
	for _, copied := range regexp.MustCompile(`copy *= "(.*?)"`).FindAllStringSubmatch(s.text, -1) {
		must(t, os.MkdirAll(filepath.Join(dir, copied[1]), 0o755))
	}
	body, diags := lang.ParseData(s.page, s.text)
	if !diags.HasErrors() {
		_, diags = scripted.Decode(body, dir)
	}
	if diags.HasErrors() {
		t.Error(diags)
	}
}

func checkSyntax(t *testing.T, s snippet) {
	t.Helper()
	if _, diags := lang.Parse(s.page, s.text); diags.HasErrors() {
		t.Error(diags)
	}
}

func checkJSON(t *testing.T, s snippet) {
	t.Helper()
	for documents := json.NewDecoder(strings.NewReader(s.text)); ; {
		err := documents.Decode(new(json.RawMessage))
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
	}
}

func checkYAML(t *testing.T, s snippet) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(s.text), new(yaml.Node)))
}

func checkNotes(t *testing.T, s snippet) {
	t.Helper()
	if len(compiler.IntentIn(s.text).HardLimits) == 0 {
		t.Error("no hard limit is read from it")
	}
}

func checkContract(t *testing.T, s snippet) {
	t.Helper()
	if _, wellFormed := contract.Parse(s.text); !wellFormed {
		t.Error("it is not a contract")
	}
}
