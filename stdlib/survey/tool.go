package survey

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/store"
)

// Tool is an outside program that a domain runs.
type Tool struct {
	// Name is the program's, and Version the one that Install fetches.
	Name, Version string
	// Aliases are other names that it may have on PATH.
	Aliases []string

	// Its makers' package in each registry that has one. Go names a main package.
	Go, NPM, PyPI, Conda string
	// Peers are further npm packages that it needs, each as NAME@VERSION.
	Peers []string
	// Manual says how to get a tool that has no package.
	Manual string
}

// MissingError says that a tool is not installed.
type MissingError struct{ Tool Tool }

func (e *MissingError) Error() string { return e.Tool.Name + " is not installed" }

// Result is the outcome of a domain that needed the tool.
func (e *MissingError) Result() Result {
	return Result{Status: NotChecked, Reason: e.Error(), Remedy: e.Tool.Remedy()}
}

// Remedy says how to get the tool.
func (t Tool) Remedy() string {
	if t.Manual != "" {
		return t.Manual
	}
	return "conductor tools install " + t.Name
}

// Find returns the tool's absolute path, or a *MissingError. The pinned version in
// conductor's own folder, which agents cannot write to, comes before any on PATH.
func (t Tool) Find() (string, error) {
	if path, ok := t.Installed(); ok {
		return path, nil
	}
	for _, name := range append([]string{t.Name}, t.Aliases...) {
		// A relative entry of PATH would run whatever the project holds under that name.
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", &MissingError{t}
}

// Installed returns the path of the copy that Install made, if it finished.
func (t Tool) Installed() (string, bool) {
	folder, err := t.folder()
	if err != nil {
		return "", false
	}
	program, err := os.ReadFile(filepath.Join(folder, receipt))
	if err != nil {
		return "", false
	}
	path, err := exec.LookPath(filepath.Join(folder, string(program)))
	return path, err == nil
}

// receipt names the program within a tool's folder. It is written last.
const receipt = "installed"

// ToolFolder returns the folder of conductor's own tools. Like all of conductor's
// home, it is read-only in the sandbox.
func ToolFolder() (string, error) {
	home, err := store.Home()
	return filepath.Join(home, "tools"), err
}

func (t Tool) folder() (string, error) {
	tools, err := ToolFolder()
	return filepath.Join(tools, t.Name+"-"+t.Version), err
}

// RunTool is Run for a tool. If there is none, the error is a *MissingError.
func (p *Project) RunTool(ctx context.Context, tool Tool, args, env []string, stdout, stderr io.Writer) error {
	path, err := tool.Find()
	if err != nil {
		return err
	}
	if _, own := tool.Installed(); !own && !p.agentsSince.IsZero() && changedSince(path, p.agentsSince) {
		return fmt.Errorf("%s was put in place while agents were at work, so it was not run; if you did that, resume the run", path)
	}
	if err := p.Run(ctx, append([]string{path}, args...), env, stdout, stderr); err != nil {
		return fmt.Errorf("%s: %w", tool.Name, err)
	}
	return nil
}

// Need describes the tool, as it is now, for a runtime.CheckKind.
func (t Tool) Need() runtime.Need {
	need := runtime.Need{Name: t.Name, Version: t.Version}
	if need.Path, _ = t.Find(); need.Path != "" {
		return need
	}
	if need.Remedy = t.Remedy(); t.Manual != "" {
		return need
	}
	if err := t.CanInstall(); err != nil {
		need.Remedy = fmt.Sprintf("%v; then: %s", err, need.Remedy)
	} else {
		need.Install = t.Install
	}
	return need
}
