package harden

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/stdlib/survey"
)

// Fix is one change that preserves behaviour.
type Fix struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Issue string `json:"issue"`
	Fix   string `json:"fix"`
}

// edit is all the fixes to one file.
type edit struct {
	file, before, after string
	fixes               []Fix
}

// edits finds what can be fixed. wanted, which may be nil, can spare a statement.
func (s Scope) edits(p *survey.Project, wanted func(file, statement string) bool) (edits []edit) {
	borrowed := sync.OnceValue(func() map[string]bool { return pythonBorrowings(p) })
	for _, file := range s.sources(p, append([]string{".py"}, scriptExtensions...)) {
		data, err := fs.ReadFile(p.FS, file)
		module, isPython := strings.CutSuffix(path.Base(file), ".py")
		if err != nil || module == "__init__" {
			continue
		}
		dialect, before := javascript, string(data)
		if isPython {
			dialect = python
		}
		after, dropped := dialect().withoutUnused(before, func(name, statement string) bool {
			return (!isPython || !borrowed()[module+"."+name] && !borrowed()[module+".*"]) && (wanted == nil || wanted(file, statement))
		})
		if len(dropped) == 0 || !isPython && isModule(before) != isModule(after) {
			continue
		}
		change := edit{file: file, before: before, after: after}
		for _, name := range dropped {
			change.fixes = append(change.fixes, Fix{file, name.line, "unused import", "removed " + name.name})
		}
		edits = append(edits, change)
	}
	return edits
}

// isModule tells an ES module, which is strict and has a scope of its own, from a script.
func isModule(text string) bool {
	text = "\n" + strings.TrimPrefix(text, "\ufeff")
	return strings.Contains(text, "\nimport ") || strings.Contains(text, "\nexport ")
}

// pythonBorrowings has each MODULE.NAME that some file may take from another: in
// Python, whatever a module imports can be imported from it, or patched in it.
func pythonBorrowings(p *survey.Project) map[string]bool {
	imports := regexp.MustCompile(`from [\w.]*?(\w+) import (\([^)]*\)|(?:.*\\\r?\n)*.*)`)
	dotted := regexp.MustCompile(`\w+(?:\.\w+)+|\w+ as \w+|\w+, ["']\w+`)
	borrowed := map[string]bool{}
	for _, file := range p.Files {
		if path.Ext(file) != ".py" {
			continue
		}
		text := strings.Join(linesOf(p, file), "\n")
		for _, match := range imports.FindAllStringSubmatch(text, -1) {
			for name := range wordCounts(match[2]) {
				borrowed[match[1]+"."+name] = true
			}
			borrowed[match[1]+".*"] = borrowed[match[1]+".*"] || strings.Contains(match[2], "*")
		}
		for _, chain := range dotted.FindAllString(text, -1) {
			if module, _, renamed := strings.Cut(chain, " as "); renamed {
				borrowed[module+".*"] = true
			}
			parts := strings.FieldsFunc(chain, func(r rune) bool { return strings.ContainsRune(`., "'`, r) })
			for i := range len(parts) - 1 {
				borrowed[parts[i]+"."+parts[i+1]] = true
			}
		}
	}
	return borrowed
}

// Fixing is what came of trying to fix.
type Fixing struct {
	Fixed []Fix
	// Withheld says why fixes that were found were not made.
	Withheld string
}

// FixSafely makes the fixes in a copy of the project, and runs its tests there. Only
// then does it replace any file, each in one move, so being killed loses nothing.
func FixSafely(ctx context.Context, p *survey.Project) (Fixing, error) {
	edits := Scope(nil).edits(p, nil)
	if withheld := whyWithheld(ctx, p, edits); withheld != "" || ctx.Err() != nil {
		return Fixing{Withheld: withheld}, ctx.Err()
	}
	return apply(p.Dir, edits)
}

// whyWithheld returns why the edits may not be kept, if there is a reason.
func whyWithheld(ctx context.Context, p *survey.Project, edits []edit) string {
	if len(edits) == 0 {
		return ""
	} else if p.Test == nil {
		return "There is no test command to try the fixes with."
	}
	scratch, err := p.Scratch(ctx)
	var trial Fixing
	if err == nil {
		trial, err = apply(scratch.Dir, edits)
	}
	if err != nil {
		return "The fixes could not be tried: " + err.Error()
	} else if trial.Withheld != "" {
		return trial.Withheld
	}
	var env []string
	if scratch != p { // an editable install would lead the tests back to the files as they were
		env = []string{"PYTHONPATH=" + pythonPath(scratch)}
	}
	if _, err := scratch.Output(ctx, p.Test, env...); err != nil {
		return fmt.Sprintf("`%s` does not pass with the fixes (%v), so none was kept.", survey.Display(p.Test), err)
	}
	return ""
}

func pythonPath(p *survey.Project) string {
	var folders []string
	for _, file := range p.Files {
		if name := path.Base(file); (name == "pyproject.toml" || name == "setup.py") && isProduct(file) {
			folders = append(folders, filepath.Join(p.Dir, path.Dir(file), "src"), filepath.Join(p.Dir, path.Dir(file)))
		}
	}
	return strings.Join(slices.Concat(folders, filepath.SplitList(os.Getenv("PYTHONPATH"))), string(filepath.ListSeparator))
}

// apply leaves alone a file that has changed since it was read.
func apply(dir string, edits []edit) (fixing Fixing, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fixing, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	var changed []string
	for _, edit := range edits {
		info, statErr := root.Lstat(edit.file)
		if now, err := root.ReadFile(edit.file); statErr != nil || err != nil || string(now) != edit.before {
			changed = append(changed, edit.file)
			fixing.Withheld = "These changed meanwhile, and were left as they are: " + firstFew(changed) + "."
			continue
		}
		if err := replace(root, edit.file, edit.after, info.Mode().Perm()); err != nil {
			return fixing, err
		}
		fixing.Fixed = append(fixing.Fixed, edit.fixes...)
	}
	return fixing, nil
}

func replace(root *os.Root, name, text string, mode fs.FileMode) error {
	partial := name + ".conductor-" + rand.Text()[:8]
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err == nil {
		err = root.Rename(partial, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(partial))
	}
	return nil
}
