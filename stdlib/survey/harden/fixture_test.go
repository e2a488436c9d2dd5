package harden_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)))
	}
}

func open(t *testing.T, files map[string]string) *survey.Project {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, files)
	p, err := survey.Folder{Dir: dir, Owner: "test"}.Open(t.Context())
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

func examine(t *testing.T, domain string, files map[string]string) survey.Outcome {
	t.Helper()
	domains, err := survey.Choose(harden.Scope(nil).Domains(), []string{domain})
	must(t, err)
	return survey.Examine(t.Context(), open(t, files), domains, nil).Domains[0]
}

// found lists findings as "path:line severity type".
func found(o survey.Outcome) (list []string) {
	for _, finding := range o.Findings {
		list = append(list, fmt.Sprintf("%s %s %s", finding.Place(), finding.Severity, finding.Type))
	}
	slices.Sort(list)
	return list
}

// project reads testdata/NAME.txtar, where a comment "want SEVERITY TYPE" marks each
// line that must be found. The marks are taken out, so that they sway nothing.
func project(t *testing.T, name string) (files map[string]string, want []string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	must(t, err)
	files = map[string]string{}
	for _, file := range archive.Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if code, mark, marked := strings.Cut(line, " want "); marked {
				line, want = strings.TrimRight(code, "/# "), append(want, fmt.Sprintf("%s:%d %s", file.Name, i+1, mark))
			}
			files[file.Name] += line + "\n"
		}
	}
	slices.Sort(want)
	return files, want
}
