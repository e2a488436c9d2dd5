package harden

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
)

// gosecKinds leaves out the rules that report style, or mostly what is harmless.
func gosecKinds() map[string]string {
	return map[string]string{
		"G204": commandInjection, "G203": crossSiteScript, "G305": pathTraversal,
		"G401": weakHash, "G403": weakCipher, "G405": weakCipher,
		"G106": unverifiedPeer, "G402": unverifiedPeer,
	}
}

type gosecReport struct {
	Errors map[string][]struct{ Error string } `json:"Golang errors"`
	Issues []struct {
		Rule                string `json:"rule_id"`
		File, Line, Details string
	}
}

// unread lists the files that did not compile. gosec leaves assembly out, and then
// misses the bodies of the functions that are written in it.
func (r gosecReport) unread(p *survey.Project) (files []string) {
	for file, errors := range r.Errors {
		for _, err := range errors {
			for line := range strings.SplitSeq(err.Error, "\n") {
				if named, _, _ := strings.Cut(line, ":"); line != "" && line[0] != '#' && line[0] != '\t' && !strings.HasSuffix(line, "missing function body") {
					files = append(files, projectPath(p, cmp.Or(file, named)))
				}
			}
		}
	}
	return files
}

func gosec(ctx context.Context, p *survey.Project, files []string) (hits []hit, err error) {
	kinds := gosecKinds()
	var folders, unread []string
	for _, file := range files {
		if folder := path.Dir(file); !strings.Contains("/"+file, "/_") && !strings.Contains("/"+file, "/.") { // as the go command does
			folders, hits = append(folders, folder), append(hits, builtSQL(p, file)...)
		}
	}
	slices.Sort(folders)
	err = invocation{
		tool: survey.Gosec,
		args: []string{"-fmt=json", "-no-fail", "-include=" + strings.Join(slices.Sorted(maps.Keys(kinds)), ",")},
		// With these set, it would send what it finds to a model.
		env: []string{"GOSEC_AI_PROVIDER=", "GOSEC_AI_API_KEY=", "GOSEC_AI_BASE_URL="},
		read: func(stdout []byte, _ string) error {
			var report gosecReport
			if err := json.Unmarshal(stdout, &report); err != nil {
				return fmt.Errorf("its report cannot be read: %w", err)
			}
			unread = append(unread, report.unread(p)...)
			for _, issue := range report.Issues {
				if issue.Rule == "G402" && !strings.Contains(issue.Details, "InsecureSkipVerify set") {
					continue // it is a setting, or about versions
				}
				from, to, _ := strings.Cut(issue.Line, "-")
				first, _ := strconv.Atoi(from)
				last, _ := strconv.Atoi(to)
				hits = append(hits, hit{kinds[issue.Rule], issue.Rule, projectPath(p, issue.File), first, last})
			}
			return nil
		},
	}.over(ctx, p, slices.Compact(folders))
	generated := map[string]bool{}
	hits = slices.DeleteFunc(hits, func(h hit) bool {
		if _, known := generated[h.path]; !known {
			text, _ := fs.ReadFile(p.FS, h.path) // what cannot be read has no notice
			generated[h.path] = isGenerated(string(text)) && (!p.Changed(h.path) || isGenerated(p.Before(h.path)))
		}
		return generated[h.path]
	})
	if err == nil && len(unread) > 0 {
		err = gap{"gosec could not compile " + firstFew(unread), "make `go build ./...` succeed"}
	}
	return hits, err
}

// isGenerated goes by Go's standard notice. In a gate, that counts only if the base had it.
func isGenerated(text string) bool {
	head, err := parser.ParseFile(token.NewFileSet(), "", text, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(head)
}
