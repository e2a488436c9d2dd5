// Package links checks that what pages link to, and what they load, exists.
package links

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/imports"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

var (
	// Domain is `links`.
	Domain = survey.Domain{Name: "links", Check: checkLinks}
	// Assets is `assets`.
	Assets = survey.Domain{Name: "assets", Check: checkAssets}
)

func checkLinks(ctx context.Context, project *survey.Project) survey.Result {
	return source.Survey(ctx, project, func(tree *source.Tree, report *source.Report) {
		found := source.Derived(tree, resolveAll)
		if found.links == 0 && len(found.external) == 0 {
			report.Inapplicable("no links in Markdown or HTML")
			return
		}
		for _, fault := range found.faults {
			if fault.Kind == source.Link {
				report.Add(fault.file, fault.Offset, fault.certain, "broken_link", fmt.Sprintf("link %q: %s", fault.Target, fault.problem))
			}
		}
		external := slices.DeleteFunc(slices.Clone(found.external), func(u use) bool { return project.Excludes("links", u.file.Path) })
		if !project.Policy.Offline {
			checkExternal(ctx, guardedClient(isPublicWeb), external, report)
		} else if len(external) > 0 {
			report.Reason = "external links were not asked about, since the survey is offline"
		}
	})
}

func checkAssets(ctx context.Context, project *survey.Project) survey.Result {
	return source.Survey(ctx, project, func(tree *source.Tree, report *source.Report) {
		found, graph := source.Derived(tree, resolveAll), imports.Of(tree)
		for _, fault := range found.faults {
			if fault.Kind != source.Link {
				report.Add(fault.file, fault.Offset, fault.certain, imports.MissingAsset, fmt.Sprintf("asset %q: %s", fault.Target, fault.problem))
			}
		}
		for _, fault := range graph.Faults {
			if fault.Kind == imports.MissingAsset {
				report.Add(fault.File, fault.Offset, fault.Certain, fault.Kind, fault.Message)
			}
		}
		if found.assets == 0 && graph.Assets == 0 {
			report.Inapplicable("nothing refers to an image, font, style sheet or embedded file")
		}
	})
}

// use is a reference in its file.
type use struct {
	file *source.File
	source.Reference
}

type fault struct {
	use
	certain bool
	problem string
	// unlessNamed is a name that clears the fault if code or settings hold it, since
	// they may then serve or build what it names.
	unlessNamed string
}

type resolution struct {
	links, assets int
	faults        []fault
	external      []use
}

func resolveAll(tree *source.Tree) *resolution {
	r, found := newResolver(tree), &resolution{}
	for _, file := range tree.Files {
		if file.Role == source.Foreign || strings.Contains(strings.ToLower(file.Path), "_template") && strings.HasPrefix(file.Dir, ".git") {
			continue // an issue's template is shown elsewhere than it lies
		}
		for _, reference := range file.References {
			use := use{file, reference}
			if reference.Kind == source.Link {
				found.links++
			} else {
				found.assets++
			}
			if scheme, _, _ := strings.Cut(strings.ToLower(reference.Target), "://"); scheme == "http" || scheme == "https" {
				found.external = append(found.external, use)
			} else if fault := r.resolve(use); fault != nil {
				fault.use = use
				found.faults = append(found.faults, *fault)
			}
		}
	}
	found.faults = withoutNamed(tree, found.faults)
	return found
}

func withoutNamed(tree *source.Tree, faults []fault) (kept []fault) {
	// referrers holds, for each name, the files whose mention of it is the reference itself.
	referrers := map[string]source.Set{}
	for _, fault := range faults {
		if name := fault.unlessNamed; name != "" {
			if referrers[name] == nil {
				referrers[name] = source.Set{}
			}
			referrers[name][fault.file.Path] = true
		}
	}
	named := source.Set{}
	for _, file := range tree.Files {
		if len(referrers) == 0 || !mayServe(file) {
			continue
		}
		imported := source.Set{}
		for _, module := range file.Imports {
			name, _, _ := strings.Cut(path.Base(module.Path), "?")
			imported[name] = true
		}
		for start, text := 0, file.Text; start < len(text); start++ {
			end := start
			for end < len(text) && (text[end] > '/' && strings.IndexByte(":;<=>?[\\]^`{|}$", text[end]) < 0 || text[end] == '-' || text[end] == '.') {
				end++
			}
			if name := text[start:end]; referrers[name] != nil && !referrers[name][file.Path] && !imported[name] {
				named[name] = true
			}
			start = end
		}
	}
	for _, fault := range faults {
		if !named[fault.unlessNamed] {
			kept = append(kept, fault)
		}
	}
	return kept
}

func mayServe(file *source.File) bool {
	isText := file.Language == source.Other && path.Ext(file.Path) != ".txt" && path.Ext(file.Path) != ".xml" && source.Stem(file.Path) != "mkdocs"
	return file.Role < source.Test && (file.IsCode() || file.Language.IsUnparsed() || isText)
}
