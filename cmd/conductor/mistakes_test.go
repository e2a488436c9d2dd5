//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/conductor/conductor/cmd/internal/view"
)

// TestEachMistakeGivesOneDiagnostic reads archives whose first file is a valid policy.
// Each other file is an edit to it, a blank line, and the message. Lines with "-" hold
// text that is replaced by those with "+" and "!"; without any, those go at the end.
// The diagnostic must be on the line with "!", which -update cannot move.
func TestEachMistakeGivesOneDiagnostic(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/mistakes/*.txtar")
	must(t, err)
	total := 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		valid := string(archive.Files[0].Data)
		u := newUser(t, map[string]string{"conductor.hcl": valid})
		u.conductor(0, "validate")
		for i, file := range archive.Files[1:] {
			total++
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+file.Name, func(t *testing.T) {
				edit, want, _ := strings.Cut(string(file.Data), "\n\n")
				edit = strings.TrimSuffix(edit, "\n")
				policy, line := withMistake(t, valid, edit)
				writeFiles(t, u.dir, map[string]string{"conductor.hcl": policy})
				diags := decode[view.Validation](t, u.try("conductor", "validate", "--json").stdout).Diagnostics
				if len(diags) != 1 || diags[0].File != "conductor.hcl" || diags[0].Line != line {
					t.Fatalf("want one diagnostic, on conductor.hcl line %d; got:\n%s", line, u.try("conductor", "validate").stderr)
				}
				got := diags[0].Snippet + "\n" + strings.Repeat(" ", diags[0].Column-1) + "^ " + diags[0].Summary + "\n" + diags[0].Detail + "\n"
				got = strings.ReplaceAll(got, u.dir, "$PROJECT")
				if *update {
					archive.Files[i+1].Data = []byte(edit + "\n\n" + got)
				} else if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("-want +got (-update accepts it):\n%s", diff)
				}
			})
		}
		if *update {
			must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
		}
	}
	if total < 60 {
		t.Errorf("the catalogue has only %d mistakes", total)
	}
}

func withMistake(t *testing.T, valid, edit string) (policy string, marked int) {
	t.Helper()
	var removed, added []string
	for line := range strings.SplitSeq(edit, "\n") {
		if line[0] == '-' {
			removed = append(removed, strings.TrimPrefix(line[1:], " "))
		} else if added = append(added, line[2:]); line[0] == '!' {
			marked = len(added)
		}
	}
	before, after := valid, "\n"
	if old := strings.Join(removed, "\n"); old != "" {
		if strings.Count(valid, old) != 1 {
			t.Fatalf("%q must be in the policy once", old)
		}
		before, after, _ = strings.Cut(valid, old)
	}
	return before + strings.Join(added, "\n") + after, marked + strings.Count(before, "\n")
}
