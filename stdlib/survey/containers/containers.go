// Package containers is the domain for Dockerfiles and compose files.
package containers

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

const name = "containers"

// Domain returns the domain.
func Domain() survey.Domain { return survey.Domain{Name: name, Check: check} }

type checker struct {
	tree *source.Tree
	// contexts has the folders in which compose files build each Dockerfile.
	contexts map[string][]string
	findings []runtime.Finding
}

func check(ctx context.Context, p *survey.Project) survey.Result {
	tree, err := source.Of(ctx, p)
	if err != nil {
		return survey.Result{Status: survey.NotChecked, Reason: err.Error()}
	}
	isCompose := regexp.MustCompile(`^(docker-)?compose([.-][\w.-]+)?\.ya?ml$`)
	isDockerfile := regexp.MustCompile(`^(Docker|Container)file([.-][\w.-]+)?$|\.[dD]ockerfile$`)
	otherKinds := []string{".dockerignore", ".j2", ".jinja", ".tmpl", ".tpl", ".template", ".in", ".erb", ".txt", ".json", ".yml", ".yaml", ".sh"}
	var dockerfiles, composeFiles []*source.File
	for _, file := range tree.Files {
		switch {
		case file.Language != source.Other || file.Role == source.Foreign || p.Excludes(name, file.Path):
		case isCompose.MatchString(file.Name()) && file.Dir != ".github/workflows":
			composeFiles = append(composeFiles, file)
		case isDockerfile.MatchString(file.Name()) && !slices.Contains(otherKinds, path.Ext(file.Path)):
			dockerfiles = append(dockerfiles, file)
		}
	}
	if len(dockerfiles)+len(composeFiles) == 0 {
		return survey.Result{Status: survey.NotApplicable, Reason: "There is no Dockerfile or compose file."}
	}
	c := &checker{tree: tree, contexts: map[string][]string{}}
	stacks := c.compose(composeFiles)
	for _, file := range dockerfiles {
		c.dockerfile(file)
	}
	if slices.ContainsFunc(c.findings, runtime.Finding.Fails) {
		return survey.Result{Status: survey.Fail, Findings: c.findings}
	}
	result := checkHealth(ctx, p, tree, stacks)
	result.Findings = append(result.Findings, c.findings...)
	return result
}

// report blocks only on the product's own files: an example may be a sketch.
func (c *checker) report(severity runtime.Severity, file *source.File, line int, format string, args ...any) {
	if file.Role != source.Product && severity == runtime.High {
		severity = runtime.Medium
	}
	c.findings = append(c.findings, runtime.Finding{Severity: severity, Path: file.Path, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) mayExist(name string) bool {
	return c.tree.Has(name) || c.tree.Unknowable(name) || c.tree.Unknowable(name+"/x") || c.tree.Made(name, name+"/*")
}
