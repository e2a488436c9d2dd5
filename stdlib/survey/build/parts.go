package build

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/detect"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Part is a folder with a manifest of its own. A monorepo has several.
type Part struct {
	Dir string
	// The manifests that it has.
	Go, Node, Python bool
}

// Parts returns the root, and then each other part of the product that the policy does
// not exclude from a domain, parents first. Examples and test data are no parts.
func Parts(ctx context.Context, p *survey.Project, domain string) ([]Part, error) {
	tree, err := source.Of(ctx, p)
	if err != nil {
		return nil, err
	}
	byDir := map[string]Part{".": {}}
	for _, file := range tree.Files {
		part := byDir[file.Dir]
		switch file.Name() {
		case "go.mod":
			part.Go = true
		case "package.json":
			part.Node = true
		case "pyproject.toml", "setup.py", "requirements.txt", "manage.py":
			part.Python = true
		default:
			continue
		}
		if file.Dir == "." || isProduct(file) && !p.Excludes(domain, file.Path) {
			byDir[file.Dir] = part
		}
	}
	var parts []Part
	for dir, part := range byDir {
		if part.Dir = dir; part.Node && part.isPayload(p) {
			part.Node = false
		}
		parts = append(parts, part)
	}
	slices.SortFunc(parts, func(a, b Part) int { return strings.Compare(a.prefix(), b.prefix()) })
	return parts, nil
}

// isProduct also rules out the templates from which a program makes projects.
func isProduct(file *source.File) bool {
	return file.Role == source.Product && !strings.Contains(file.Dir, "template") && !strings.HasPrefix(file.Dir, "_")
}

// isPayload reports whether a package.json is only a file that the root's build handles:
// no workspace has it, and nobody has installed from it.
func (part Part) isPayload(p *survey.Project) bool {
	root := detect.Build(p.FS)
	return part.Dir != "." && root.Command != "" && root.Members == "" && !slices.ContainsFunc(
		[]string{"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"}, func(lock string) bool { return p.Has(path.Join(part.Dir, lock)) })
}

func (part Part) prefix() string { return strings.TrimPrefix(part.Dir+"/", "./") }

// Holds reports whether a path lies beneath the part's folder.
func (part Part) Holds(name string) bool { return strings.HasPrefix(name, part.prefix()) }

// FS returns the part's own folder of a project.
func (part Part) FS(p *survey.Project) fs.FS {
	files, _ := fs.Sub(p.FS, part.Dir) // the folder comes of a valid path
	return files
}

// Command runs argv in the part's folder.
func (part Part) Command(argv ...string) []string {
	return append([]string{"sh", "-c", `cd -- "$0" && exec "$@"`, "./" + part.Dir}, argv...)
}

// SetUp installs the packages of a part that the project's own set-up did not reach.
func (part Part) SetUp(ctx context.Context, scratch *survey.Project) error {
	_, err := survey.Shared(scratch, "set up "+part.Dir, func() (string, error) {
		setup := detect.Commands(part.FS(scratch)).Setup
		if part.Dir == "." || setup == "" || part.installed(scratch) {
			return "", nil
		}
		output, err := scratch.Output(ctx, part.Command("sh", "-c", setup), runtime.ProjectCommand)
		if err != nil {
			err = fmt.Errorf("the set-up `%s` failed in %s: %w\n%s", setup, part.Dir, err, survey.LastLines(output))
		}
		return output, err
	})
	return err
}

func (part Part) installed(scratch *survey.Project) bool {
	for dir := range source.Upward(part.Dir) {
		_, noModules := fs.Lstat(scratch.FS, path.Join(dir, "node_modules"))
		_, noEnvironment := fs.Lstat(scratch.FS, path.Join(dir, ".venv"))
		shares := dir == part.Dir || detect.Build(Part{Dir: dir}.FS(scratch)).Members != "" || scratch.Has(path.Join(dir, "uv.lock"))
		if shares && (part.Node && noModules == nil || part.Python && noEnvironment == nil) {
			return true
		}
	}
	return false
}
