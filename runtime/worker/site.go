package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/relay"
	"github.com/conductor/conductor/runtime/workspace"
)

func (w *Worker) newSandbox(ctx context.Context) (*confine.Sandbox, error) {
	copies, err := w.Repo.LocalCopies(ctx)
	copies = slices.DeleteFunc(copies, func(dir string) bool { return strings.HasPrefix(dir, w.StateDir+"/") })
	return confine.New(ctx, confine.Config{
		CommonDir: w.Repo.CommonDir,
		Protected: slices.AppendSeq(append(copies, w.Repo.Dir, w.Place.RepoDir, w.Place.PolicyDir, w.StateDir), maps.Values(w.Place.OtherDirs)),
		Policy:    w.Plan.Sandbox,
	}), err
}

func (w *Worker) environment(credentials []string) []string {
	env := process.Environ()
	if w.HasAgents {
		env = confine.Environ(env, slices.Concat(w.Plan.Sandbox.PassEnv, credentials))
	}
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, relay.KeyVariable+"=") }) // with it, a step could approve
	for _, notifier := range w.Plan.Notifiers {                                                                      // a webhook's URL is a secret, under any name
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, notifier.WebhookEnv+"=") })
	}
	return append(env, "CONDUCTOR_RUN="+w.RunID)
}

// revealed puts the values of sensitive variables into a command's environment.
func (w *Worker) revealed(env []string) ([]string, error) {
	env = slices.Clone(env)
	for i, entry := range env {
		if name, variable, ok := compiler.SensitiveEntry(entry); ok {
			value, given := w.Sensitive[variable]
			if !given {
				return nil, needsPerson(fmt.Errorf("var.%s is sensitive, and has not been given", variable))
			}
			env[i] = name + "=" + value
		}
	}
	return env, nil
}

func workspaceOf(tree *workspace.Tree) confine.Workspace {
	return confine.Workspace{Dir: tree.Dir, GitDir: tree.GitDir, Scratch: tree.Scratch()}
}

// site is where a job's programs run. Only an agent has credentials: those of
// its own login.
func (w *Worker) site(job machine.Job, tree *workspace.Tree, credentials []string) (site process.Site, err error) {
	env := w.env()
	if credentials != nil {
		env = w.environment(credentials)
	}
	site = process.Site{
		Dir:   tree.Dir,
		Owner: w.owner(job),
		Env:   slices.Concat(env, tree.Env(!w.HasAgents), []string{"CONDUCTOR_BASE=" + job.Base.Commit, "CONDUCTOR_NODE=" + job.Address(), "CONDUCTOR_ATTEMPT=" + strconv.Itoa(job.Attempt)}),
	}
	if !w.HasAgents {
		return site, nil
	}
	site.Env = append(site.Env, w.Repo.Identity()...)
	sandbox, err := w.sandbox()
	if err == nil {
		site.Sandbox, err = sandbox.Prefix(workspaceOf(tree), credentials)
	}
	return site, needsPerson(err)
}

func (w *Worker) owner(job machine.Job) string { return w.Owner + "/" + job.Node.ID }

// list joins items for a message, and counts those that would make it too long.
func list(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
