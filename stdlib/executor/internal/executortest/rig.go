package executortest

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// DoneJSON is an answer that fits the schema of Request.
const DoneJSON = `{"summary":"done"}`

// Done gives DoneJSON as the answer.
func Done() modeltest.Move { return modeltest.Answer(DoneJSON) }

// Rig is a CLI, a scripted model and a worktree.
type Rig struct {
	*testing.T
	Kind runtime.ExecutorKind
	// Unchecked, if set, makes the executor of a call without the check of its login,
	// which starts the CLI once more. WantBilling still makes that check.
	Unchecked func(agentcli.Settings) runtime.Executor
	Server    *modeltest.Server
	Settings  map[string]any
	Request   runtime.Request
	// Env is the CLI's environment. If it is nil, the CLI gets this process's.
	Env []string
	// Repo is the checkout that Worktree is linked to. A rig with no Server has none.
	Repo, Worktree string
}

// NewRig returns a rig whose executor runs command. It makes env the environment
// of the test, which t.Setenv then changes for the CLI too.
func NewRig(t *testing.T, kind runtime.ExecutorKind, server *modeltest.Server, env []string, command ...string) *Rig {
	t.Helper()
	modeltest.UseEnv(t, env)
	return NewRigApart(t, kind, server, nil, command...)
}

// NewRigApart gives env to the CLI alone, so that the test can be parallel.
func NewRigApart(t *testing.T, kind runtime.ExecutorKind, server *modeltest.Server, env []string, command ...string) *Rig {
	t.Helper()
	r := &Rig{T: t, Kind: kind, Server: server, Settings: map[string]any{"command": command}, Request: Request(t), Env: env}
	r.Worktree = r.Request.Site.Dir
	if server != nil {
		r.Repo = t.TempDir()
		r.Sh(`git init -q --template= "$0" && git -C "$0" -c maintenance.auto=false commit -q --allow-empty -m Start &&
			git -C "$0" worktree add -q --detach "$PWD"`, r.Repo)
	}
	return r
}

// Sh runs a script in the worktree, and returns its output.
func (r *Rig) Sh(script string, args ...string) string {
	r.Helper()
	cmd := exec.Command("sh", append([]string{"-c", script}, args...)...)
	cmd.Dir, cmd.Env = r.Worktree, r.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// Executor makes the executor, and gives the request the environment as it is now.
func (r *Rig) Executor() runtime.Executor {
	r.Helper()
	if r.Request.Site.Env = r.Env; r.Env == nil {
		r.Request.Site.Env = os.Environ()
	}
	if r.Unchecked != nil {
		given, err := agentcli.ReadSettings(Settings(r.T, r.Kind, r.Settings))
		if err != nil {
			r.Fatal(err)
		}
		return r.Unchecked(given)
	}
	executor, err := New(r.T, r.Kind, r.Worktree, r.Settings)
	if err != nil {
		r.Fatal(err)
	}
	return executor
}

// Call makes the request.
func (r *Rig) Call() (runtime.Reply, error) {
	r.Helper()
	executor := r.Executor()
	return executor.Call(r.Context(), r.Request)
}

// WantDone makes a call that must give DoneJSON, and returns the model's last request.
func (r *Rig) WantDone() (runtime.Reply, modeltest.Conversation) {
	r.Helper()
	reply, err := r.Call()
	if err != nil || string(reply.Answer) != DoneJSON {
		r.Fatalf("answer %s, error %v, log:\n%s", reply.Answer, err, r.Request.Log)
	}
	requests := r.Server.Requests()
	return reply, requests[len(requests)-1]
}

// WantFailure makes a call that must fail with a message that holds text.
func (r *Rig) WantFailure(then Handling, text string) (reply runtime.Reply, resetsAt time.Time) {
	r.Helper()
	reply, err := r.Call()
	got, resetsAt := HandlingOf(err)
	if got != then || reply.Answer != nil {
		r.Fatalf("want to %s, and got the answer %s and the error %#v; log:\n%s", then, reply.Answer, err, r.Request.Log)
	}
	WantText(r.T, err, text)
	return reply, resetsAt
}

// WantResponses fails the test unless a reply has the tokens of that many scripted responses.
func (r *Rig) WantResponses(reply runtime.Reply, count int) {
	r.Helper()
	input, output := 0, 0
	for _, used := range reply.Usage {
		input, output = input+used.Input, output+used.Output
	}
	if input != count*modeltest.InputTokens || output != count*modeltest.OutputTokens {
		r.Errorf("the usage is %+v, and should be that of %d responses", reply.Usage, count)
	}
}

// WantBilling fails the test unless the executor can be made or not, as works
// says, and its billing or the reason that it cannot holds text.
func (r *Rig) WantBilling(works bool, text string) {
	r.Helper()
	_, err := New(r.T, r.Kind, r.Worktree, r.Settings)
	switch {
	case works != (err == nil):
		r.Errorf("with the settings %v, the error is %v", r.Settings, err)
	case works:
		WantText(r.T, r.Kind.Billing(Settings(r.T, r.Kind, r.Settings)), text)
	default:
		WantText(r.T, err, text)
	}
}
