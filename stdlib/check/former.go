package check

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/check/internal/results"
)

// missingName is how a test fails when what it calls has been moved or renamed.
var missingName = []string{
	"ImportError", "ModuleNotFoundError", "AttributeError: module", "object has no attribute", "does not have the attribute",
	"is not a function", "is not a constructor", "Cannot find module",
}

// tryFormerTests runs the commit's code under its parent's test files, to catch a
// commit that changes behaviour and then changes a test to agree.
func (s *suite) tryFormerTests(ctx context.Context, c commit, before *outcome) (findings []runtime.Finding, err error) {
	testFiles, err := testFilesOf(cty.NullVal(cty.String))
	if err != nil {
		return nil, err
	}
	changed, err := changedPaths(ctx, s.bench, c.parent, c.hash, "MD")
	if changed = matching(changed, testFiles); err != nil || len(changed) == 0 {
		return nil, err
	}
	added, err := changedPaths(ctx, s.bench, c.parent, c.hash, "A")
	if err != nil {
		return nil, err
	}
	if err := s.checkOut(ctx, c.hash); err != nil {
		return nil, err
	}
	if err := s.remove(matching(added, testFiles)); err != nil {
		return nil, err
	}
	for _, file := range changed {
		if err := s.restore(ctx, c.parent, file); err != nil {
			return nil, err
		}
	}
	former, err := s.runIsolated(ctx, nil)
	if err != nil {
		return nil, err
	}
	var broken []results.Test
	var untried []string
	for _, test := range before.Passed() {
		switch fate := former.Fate(test); {
		case fate.Outcome == results.Passed:
		case fate.Outcome == results.Failed && !slices.ContainsFunc(missingName, func(sign string) bool { return strings.Contains(fate.Output, sign) }):
			broken = append(broken, fate)
		default:
			untried = append(untried, test.ID())
		}
	}
	for _, test := range results.Innermost(broken) {
		findings = append(findings, testFinding(runtime.High, test, "%s changes the tests to suit its code: %s, as it was before the commit, now fails. Put a change of behaviour in a commit of its own.", c, test.ID()))
	}
	if len(untried) > 0 {
		findings = append(findings, finding(runtime.Low, "%s moves or renames what these tests use, so only their new form was seen to pass: %s.", c, listFew(untried)))
	}
	return findings, nil
}

// restore writes a file as it is at a commit. Links are left as they are.
func (s *suite) restore(ctx context.Context, commit, file string) error {
	found, err := blobAt(ctx, s.bench, commit, file)
	if found == nil || found.mode == "120000" {
		return err
	}
	data, err := found.read(ctx, s.bench)
	if err != nil {
		return err
	}
	if err := errors.Join(s.root.MkdirAll(path.Dir(file), 0o755), s.root.RemoveAll(file)); err != nil {
		return err
	}
	s.paths = append(s.paths, file)
	if found.mode == "100755" {
		return s.root.WriteFile(file, data, 0o755)
	}
	return s.root.WriteFile(file, data, 0o644)
}
