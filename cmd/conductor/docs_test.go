//go:build unix

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/survey"
)

func TestLinksInTheManualResolve(t *testing.T) {
	t.Parallel()
	u := readerOf(t, nil)
	u.dir = "../.."
	examined := decode[survey.Report](t, u.try("conductor", "check", "--domain", "links", "--offline", "--json").stdout)
	if len(examined.Domains) != 1 || examined.Domains[0].Status != survey.Pass || len(examined.Domains[0].Findings) > 0 {
		t.Errorf("check says %+v", examined)
	}
}

func TestEachGuaranteeNamesTestsThatExist(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("*_test.go") // the pattern is well formed
	var source strings.Builder
	for _, file := range files {
		source.WriteString(readFile(t, file))
	}
	rows := regexp.MustCompile("(?m)^\\| .* \\| (`.*`) \\|$").FindAllStringSubmatch(readFile(t, "../../docs/guarantees.md"), -1)
	for _, row := range rows {
		for name := range strings.SplitSeq(strings.ReplaceAll(row[1], "`", ""), ", ") {
			if script, _ := filepath.Glob("testdata/script/" + name + ".txtar"); script == nil && !strings.Contains(source.String(), "func "+name+"(") {
				t.Errorf("there is no test %s", name)
			}
		}
	}
	if len(rows) < 25 {
		t.Errorf("only %d guarantees were read", len(rows))
	}
}

func TestManualNamesEveryCommandAndFlag(t *testing.T) {
	t.Parallel()
	u, manual := newUser(t, nil), readFile(t, "../../docs/commands.md")
	for _, listed := range regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`).FindAllStringSubmatch(u.conductor(0, "--help").stdout, -1) {
		if command := listed[1]; command != "help" && command != "completion" {
			contains(t, manual, "`"+command)
			for _, flag := range regexp.MustCompile(`(?m)^ {6}(--[a-z-]+)`).FindAllStringSubmatch(u.conductor(0, command, "--help").stdout, -1) {
				contains(t, manual, flag[1])
			}
		}
	}
}

func TestStateFileFitsItsPublishedSchema(t *testing.T) {
	t.Parallel()
	schema, err := report.Schema()
	must(t, err)
	published, err := json.MarshalIndent(schema, "", "  ")
	must(t, err)
	golden(t, "../../docs/conductor-state.schema.json", string(published)+"\n")

	u := newUser(t, example(t, "from-scratch", map[string]string{"go.mod": "module example.com/app\n"}))
	u.conductor(3, "apply", "--auto-approve", "--signal", "scope=3,risk=4", "Add a greeting")
	must(t, report.Validate([]byte(readFile(t, u.status().Dir+"/conductor-state.json"))))
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	const module = "github.com/conductor/conductor/"
	layers := []string{"cmd", "stdlib", "runtime", "compiler", "lang", "internal"}
	layerOf := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return slices.Index(layers, top)
	}
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	must(t, err)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
