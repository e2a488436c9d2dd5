package worker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/container"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/workspace"
)

// runner starts a command, and returns once it has ended.
type runner func(context.Context, process.Command) error

// inContainer reports whether a command of the policy's belongs in the repository's
// container. Other steps, such as a deployment, use this machine's programs.
func inContainer(job machine.Job, argv []string) bool {
	return job.Repo.Container != nil && (job.Work == machine.RunChecks || isSetupOrTest(job, argv))
}

func isSetupOrTest(job machine.Job, argv []string) bool {
	return len(argv) > 0 && (slices.Equal(argv, job.Repo.Setup.ConstantArgv()) || slices.Equal(argv, job.Repo.Test.ConstantArgv()))
}

// builtinRunner sends a built-in check's run of the tests to the container, with the
// folder for its reports. The check's own tools are on this machine, and stay here.
func (w *Worker) builtinRunner(job machine.Job, tree *workspace.Tree, site process.Site, command process.Command) runner {
	if job.Repo.Container == nil {
		return site.RunAndSweep
	}
	for _, entry := range command.Env {
		if folder, ok := strings.CutPrefix(entry, runtime.ReportVariable+"="); ok {
			if info, err := os.Stat(folder); err != nil || !info.IsDir() {
				folder = filepath.Dir(folder)
			}
			return w.containerRunner(job, tree, site, folder)
		}
	}
	if isSetupOrTest(job, command.Argv) || slices.Contains(command.Env, runtime.ProjectCommand) {
		return w.containerRunner(job, tree, site)
	}
	return site.RunAndSweep
}

// containerRunner stands in for the site, whose CONDUCTOR_ variables it hands on.
func (w *Worker) containerRunner(job machine.Job, tree *workspace.Tree, site process.Site, writable ...string) runner {
	env := slices.DeleteFunc(confine.Environ(site.Env, nil), func(entry string) bool { return !strings.HasPrefix(entry, "CONDUCTOR_") })
	// Enough for git to read the history. Its settings stay out, since they may hold a token.
	readable := []string{filepath.Join(tree.Dir, ".git"), tree.GitDir}
	for _, name := range []string{"objects", "refs", "packed-refs", "shallow"} {
		if _, err := os.Stat(filepath.Join(w.Repo.CommonDir, name)); err == nil {
			readable = append(readable, filepath.Join(w.Repo.CommonDir, name))
		}
	}
	return container.Site{
		Container: job.Repo.Container, Client: process.Site{Dir: w.Place.PolicyDir, Env: process.Environ(), Owner: site.Owner},
		// Later runs get the same name, so that they reuse compose's images and volumes.
		Project: fmt.Sprintf("conductor-%.4x-%d", sha256.Sum256([]byte(w.StateDir+"\x00"+w.Repo.CommonDir)), tree.Slot),
		Dir:     tree.Dir, Home: tree.ContainerHome(), Writable: writable, Readable: readable, Env: append(env, w.Plan.Sandbox.PassEnv...),
	}.Run
}
