package worker

import (
	"context"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/hook"
	"github.com/conductor/conductor/runtime/machine"
)

// mayDispatch asks the policy's hooks whether a prompt may go to the job's agent.
func (w *Worker) mayDispatch(ctx context.Context, job machine.Job, prompt string) error {
	return w.Hooks.Ask(ctx, hook.Event{Event: compiler.OnDispatch, Dispatch: &hook.Dispatch{
		Node: job.Node.ID, Agent: job.Node.Agent.Name, Executor: job.Call.Executor.Name, Kind: job.Call.Executor.Kind, Model: job.Call.Model,
		Attempt: job.Attempt, Writes: job.Node.Writes.Patterns(), Prompt: prompt,
	}})
}

// mayPublish asks them whether a commit may be pushed, and its pull request written.
func (w *Worker) mayPublish(ctx context.Context, job machine.Job, outlet *Outlet, rev machine.Rev) error {
	proposal := job.Delivery.Proposal
	return w.Hooks.Ask(ctx, hook.Event{Event: compiler.OnOutbound, PullRequest: &hook.PullRequest{
		Destination: outlet.Destination, Node: job.Node.ID, RepoDir: w.Repo.Dir, Branch: proposal.Head, BaseCommit: job.Base.Commit, Commit: rev.Commit,
		Title: proposal.Title, Body: proposal.Body, Review: proposal.Review, Escalated: proposal.Escalated,
	}})
}

// unconfinedFiles lists the files named by the commands that run outside the sandbox.
// Once merged, an agent's edit of one would run there too.
func (w *Worker) unconfinedFiles() (files []string) {
	var commands []*compiler.Command
	for _, planned := range w.Plan.Hooks {
		commands = append(commands, planned.Command)
	}
	for _, notifier := range w.Plan.Notifiers {
		commands = append(commands, notifier.Command)
	}
	for _, command := range commands {
		files = append(files, hook.NamedFiles(command.ConstantArgv(), w.Place.PolicyDir)...)
	}
	for _, repo := range w.Plan.Repos {
		argv := repo.Container.Argv()
		if argv != nil && repo.Container.IsCompose() {
			argv = append(argv, "compose.yaml", "compose.yml", "compose.override.yaml", "compose.override.yml",
				"docker-compose.yaml", "docker-compose.yml", "docker-compose.override.yaml", "docker-compose.override.yml")
		}
		files = append(files, hook.NamedFiles(argv, w.Place.PolicyDir)...)
	}
	return files
}
