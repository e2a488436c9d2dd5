package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
)

const mostDiagnostics = 200

// findings has diagnostics by path.
type findings map[string][]diagnostic

// publish sends the diagnostics of every open file, and of each other file that has some,
// or had some before.
func (s *server) publish(ctx context.Context) (err error) {
	found, checked := findings{}, map[*policy]bool{}
	for path := range s.published {
		found[path] = []diagnostic{}
	}
	for path := range s.open {
		found[path] = []diagnostic{}
	}
	for path, doc := range s.open {
		switch p := s.policyOf(path); {
		case p == nil && strings.HasSuffix(path, ".hcl"):
			_, diags := lang.Parse(path, doc.text)
			for _, diag := range diags {
				found.add(path, doc.rangeOf(*diag.Subject), "", diag)
			}
		case p != nil && !checked[p]:
			checked[p] = true
			found.check(p)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		params := publishParams{URI: cmp.Or(s.published[path], uriOf(path)), Diagnostics: found[path]}
		if doc := s.open[path]; doc != nil {
			params.URI, params.Version = doc.uri, &doc.version
		}
		if s.published[path] = params.URI; len(found[path]) == 0 {
			delete(s.published, path)
		}
		err = errors.Join(err, s.conn.Notify(ctx, "textDocument/publishDiagnostics", params))
	}
	return err
}

// check adds what `validate` would say. What lies in no file of the user's goes at the
// top of the policy's first.
func (f findings) check(p *policy) {
	plan, diags := compiler.Compile(p.Policy, p.diags, stdlib.Catalog())
	if plan != nil {
		if err := (&project.Policy{Location: p.location, Plan: plan}).CheckFolders(); err != nil {
			diags = diags.Append(&hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Invalid repository", Detail: err.Error()})
		}
	}
	texts, first := map[string]*source{}, p.path(lang.MainFile)
	if len(p.location.Roots) > 0 {
		first = p.path(p.location.Roots[0])
	}
	for _, diag := range diags[:min(len(diags), mostDiagnostics)] {
		switch at := diag.Subject; {
		case at == nil:
			f.add(first, textRange{}, "", diag)
		case !lang.OnDisk(at.Filename):
			f.add(first, textRange{}, " on "+lang.Where(*at), diag)
		default:
			if texts[at.Filename] == nil {
				texts[at.Filename] = newSource(p.Sources.Files[at.Filename])
			}
			f.add(p.path(at.Filename), texts[at.Filename].rangeOf(*at), "", diag)
		}
	}
}

func (f findings) add(path string, at textRange, place string, diag *hcl.Diagnostic) {
	added := diagnostic{at, severityError, "conductor", diag.Summary + place + ": " + diag.Detail}
	if diag.Severity == hcl.DiagWarning {
		added.Severity = severityWarning
	}
	if !slices.Contains(f[path], added) { // two policies may import one file
		f[path] = append(f[path], added)
	}
}
