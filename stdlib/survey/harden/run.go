package harden

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/survey"
)

// invocation is how a scanner is started.
type invocation struct {
	tool      survey.Tool
	args, env []string
	// exits lists the codes, besides 0, with which it has done its work.
	exits []int
	read  func(stdout []byte, stderr string) error
}

func (i invocation) run(ctx context.Context, p *survey.Project, more ...string) error {
	var stdout bytes.Buffer
	stderr := &process.Tail{Limit: 1 << 10}
	err := p.RunTool(ctx, i.tool, slices.Concat(i.args, more), i.env, &stdout, stderr)
	if exit, ran := errors.AsType[*exec.ExitError](err); err != nil && (!ran || !slices.Contains(i.exits, exit.ExitCode())) {
		if said := stderr.String(); said != "" {
			return fmt.Errorf("%w: %s", err, said)
		}
		return err
	}
	if err := i.read(stdout.Bytes(), stderr.String()); err != nil {
		return fmt.Errorf("%s: %w", i.tool.Name, err)
	}
	return nil
}

// over runs it on all the paths, as many at a time as any system's command line holds.
func (i invocation) over(ctx context.Context, p *survey.Project, paths []string) error {
	const room = 24 << 10
	for len(paths) > 0 {
		var batch []string
		for used := 0; len(paths) > 0 && used < room; paths = paths[1:] {
			batch, used = append(batch, "./"+paths[0]), used+len(paths[0])+3
		}
		if err := i.run(ctx, p, batch...); err != nil {
			return err
		}
	}
	return nil
}

// projectPath turns a path that a scanner printed into one of the project's.
func projectPath(p *survey.Project, path string) string {
	if filepath.IsAbs(path) {
		physical, _ := filepath.EvalSymlinks(p.Dir)
		for _, dir := range []string{p.Dir, physical} {
			if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
				return filepath.ToSlash(inside)
			}
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}
