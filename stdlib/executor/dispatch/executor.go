package dispatch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// Kind returns the claude executor, changed to offer its calls to the session. A call
// with a setting that a subagent cannot be held to still starts the CLI.
func (d *Driver) Kind(folders func(run string) Folders) runtime.ExecutorKind {
	kind := claude.Kind()
	newCLI := kind.New
	kind.New = func(ctx context.Context, value cty.Value, policyDir string) (runtime.Executor, error) {
		settings, err := agentcli.ReadSettings(value)
		if err != nil || settings.Command != nil || settings.Billing != agentcli.Unpinned {
			return newCLI(ctx, value, policyDir)
		}
		return &executor{
			driver: d, model: settings.Model, credentials: kind.Credentials(value), folders: folders,
			cli: sync.OnceValues(func() (runtime.Executor, error) { return newCLI(context.WithoutCancel(ctx), value, policyDir) }),
		}, nil
	}
	return kind
}

type executor struct {
	driver      *Driver
	model       string
	credentials []string
	folders     func(run string) Folders
	cli         func() (runtime.Executor, error)
}

// Call is for a request that no subagent can take.
func (e *executor) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	cli, err := e.cli()
	if err != nil {
		return runtime.Reply{}, &runtime.NeedsPersonError{Reason: fmt.Sprintf("agent.%s has settings that only the CLI can enforce, and %v", request.Agent, err)}
	}
	return cli.Call(ctx, request)
}

const workplace = "Your working tree is %s. Wherever the brief below speaks of the current folder or the worktree, it means that one, " +
	"and not the session's working directory, which is the user's own checkout. Each shell command starts in your working tree, and what it starts with & ends with it. " +
	"Give the file tools absolute paths inside it.\n\n"

// Wait offers a ticket, and returns once a subagent has it.
func (e *executor) Wait(ctx context.Context, request runtime.Request) (runtime.Executor, error) {
	model, tools := cmp.Or(request.Model, e.model), claude.Tools(request.Limits.Tools, request.ReadOnly)
	subagent := e.driver.roster.choose(request, model, tools)
	if subagent == "" {
		return e, nil
	}
	id := ticketPrefix + strings.ToLower(rand.Text()[:8])
	run, _, _ := strings.Cut(request.Site.Owner, "/")
	t := &ticket{
		folder: folder(e.driver.desk.path(id)), ID: id, Node: strings.TrimSpace(request.Node + " " + request.Member),
		Subagent: Prefix + subagent, Tools: tools, Site: request.Site, Folders: e.folders(run),
	}
	t.Readable = append(t.Readable, t.Site.Dir)
	if IsAlias(model) {
		t.Model = model
	}
	t.Site.Owner += "/" + id
	t.Site.Env = withoutInherited(agentcli.Without(t.Site.Env, e.credentials...))
	err := os.Mkdir(string(t.folder), 0o700)
	if err == nil {
		err = t.write(promptFile, agentcli.WithSchema(fmt.Sprintf(workplace, t.Site.Dir)+request.Prompt, request.Schema))
	}
	if err == nil {
		err = writeJSON(t.folder, ticketFile, t)
	}
	if err != nil {
		return nil, errors.Join(&runtime.NeedsPersonError{Reason: "offer the call to the session: " + err.Error()}, t.withdraw())
	}
	if !e.driver.awaitSession(ctx, func() bool { return t.stage() >= working }) {
		return nil, errors.Join(context.Cause(ctx), t.withdraw())
	}
	return taken{t, e.driver}, nil
}

// withdraw closes the ticket, so that its subagent's tools are refused, and ends its commands.
func (t *ticket) withdraw() error {
	_ = os.Remove(t.path(ticketFile))
	_ = os.RemoveAll(string(t.folder)) // what a hook adds just now goes with the desk
	return process.Sweep(t.Site.Owner)
}

// taken is a ticket that a subagent has.
type taken struct {
	*ticket
	driver *Driver
}

// Call returns once the subagent has been reported, or has failed.
func (t taken) Call(ctx context.Context, request runtime.Request) (runtime.Reply, error) {
	t.driver.atWork.Add(1)
	defer t.driver.atWork.Add(-1)
	log := agentcli.Transcript{Log: request.Log}
	log.Notef("The session started the subagent %s.", t.Subagent)
	var copied int64
	record := follow(t.read(transcriptFile))
	await(ctx, func() bool {
		if record.catchUp(); record.interrupted && t.stage() == working {
			_ = t.fail(stoppedEarly) // or else the next beat does
		}
		over := t.stage() == closing
		news := t.readFrom(activityFile, copied)
		if copied += int64(len(news)); news != "" {
			log.Say(news)
		}
		return over
	})
	// An answer that came in time counts, though its report did not.
	fault, found, message := t.read(faultFile), t.has(messageFile), t.read(messageFile)
	err := t.withdraw()
	reply := runtime.Reply{CostUSD: record.cost(ctx, message)}
	switch {
	case err != nil:
		return reply, &runtime.NeedsPersonError{Reason: err.Error()}
	case fault != "":
		return reply, &runtime.NeedsPersonError{Reason: fault}
	case !found:
		return reply, cmp.Or(context.Cause(ctx), errors.New("the subagent was reported while it was still at work"))
	}
	log.Notef("%s", message)
	reply.Answer, err = agentcli.AnswerIn(message)
	return reply, err
}
