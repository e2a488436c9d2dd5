package workspace

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

// manifests are the names of the files that say what a set-up command installs.
const manifests = `
	package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock bun.lockb deno.json deno.lock
	pyproject.toml setup.py setup.cfg *requirements*.txt uv.lock poetry.lock pdm.lock Pipfile Pipfile.lock environment.yml
	go.mod go.sum go.work Cargo.toml Cargo.lock Gemfile Gemfile.lock composer.json composer.lock mix.exs mix.lock
	pom.xml build.gradle build.gradle.kts *.csproj Package.swift pubspec.yaml`

func isManifest(file string) bool {
	folder, name := path.Split(file)
	return path.Base(folder) == "requirements" && path.Ext(name) == ".txt" || slices.ContainsFunc(strings.Fields(manifests), func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are well formed
		return matches
	})
}

// followManifests sets the worktree up again if its commit has other dependencies than
// it was set up for. What a step installs in one worktree is in none of the others.
func (t *Tree) followManifests(ctx context.Context, recipe Recipe) error {
	if recipe.Update == nil || t.SetUpAt == t.at.Commit {
		return nil
	}
	// If the earlier commit is gone, nothing is known of what was installed.
	if changed, err := t.pool.Repo.Changed(ctx, t.SetUpAt, t.at.Commit); err == nil && !slices.ContainsFunc(changed, isManifest) {
		t.SetUpAt = t.at.Commit
		return nil
	}
	recipe.Setup = recipe.Update
	t.state = unknown
	return errors.Join(t.setUp(ctx, recipe), t.store())
}
