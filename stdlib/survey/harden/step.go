package harden

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

func step(ctx context.Context, request runtime.CheckRequest) (report runtime.CheckReport, err error) {
	folder := request.Settings.GetAttr("specs").AsString()
	scope, err := Changed(ctx, request)
	if err = errors.Join(err, CheckSpecFolder(folder)); err != nil {
		return report, err
	}
	change, err := survey.ExamineChange(ctx, request, scope.Domains())
	if err != nil {
		return report, err
	}
	if slices.ContainsFunc(change.Domains, func(o survey.Outcome) bool { return o.Status == survey.Fail || len(o.Existing) > 0 }) {
		if err := request.Bench.CheckOut(ctx, request.Head); err != nil {
			return report, err
		}
	}
	p, err := survey.OnBench(ctx, request, request.Head)
	if err != nil {
		return report, err
	}
	defer p.Close()
	var fixing Fixing
	if len(change.Failed()) == 0 { // otherwise the code is about to change, and the specs' lines must hold
		if fixing, err = fixChange(ctx, request, p, scope, change); err != nil {
			return report, err
		}
	}
	cleared, err := removeSpecs(p, scope, folder)
	if err != nil {
		return report, err
	}
	todos, err := WriteSpecs(p.Dir, folder, change.Report, runtime.Finding.Fails)
	report.Summary = summary(fixing, todos, cleared, change.NotChecked())
	return report, err
}

// fixChange spares every statement that the base has.
func fixChange(ctx context.Context, request runtime.CheckRequest, p *survey.Project, scope Scope, change survey.Change) (Fixing, error) {
	edits := scope.edits(p, func(file, statement string) bool {
		was, _ := request.Bench.Git(ctx, "cat-file", "blob", request.Base+":"+change.Origin(file)) // a new file has none
		return !slices.Contains(strings.FieldsFunc(was, func(r rune) bool { return r == '\n' || r == '\r' || r == '\ufeff' }), statement)
	})
	if len(edits) == 0 {
		return Fixing{}, nil
	}
	withheld := whyWithheld(ctx, p, edits)
	// What the tests left behind must not be committed.
	if err := request.Bench.CheckOut(ctx, request.Head); err != nil || withheld != "" {
		return Fixing{Withheld: withheld}, err
	}
	return apply(p.Dir, edits)
}

// removeSpecs removes those that this run wrote, and counts them.
func removeSpecs(p *survey.Project, scope Scope, folder string) (count int, err error) {
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		return 0, err
	}
	for _, file := range p.Files {
		if strings.HasPrefix(file, path.Join(folder, specPrefix)) && scope(file) {
			if text, _ := fs.ReadFile(p.FS, file); strings.HasPrefix(string(text), specTitle) {
				count, err = count+1, errors.Join(err, root.Remove(file))
			}
		}
	}
	return count, errors.Join(err, root.Close())
}

func summary(fixing Fixing, todos []Todo, cleared int, unchecked []string) string {
	text := "Nothing to harden"
	switch {
	case len(todos) > 0:
		var files []string
		for _, todo := range todos {
			files = append(files, todo.File)
		}
		text = "Write security specs for " + firstFew(files)
	case len(fixing.Fixed) > 0:
		text = "Remove unused imports"
	case cleared > 0:
		text = "Remove the security specs that are met"
	case len(unchecked) > 0:
		text = "Nothing found"
	}
	if len(unchecked) > 0 {
		text += fmt.Sprintf(" (not checked: %s)", strings.Join(unchecked, ", "))
	}
	return strings.TrimSpace(text + "\n" + fixing.Withheld)
}
