package executortest

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// DoneJSON is an answer that fits the schema of Request.
const DoneJSON = `{"summary":"done"}`

// Done gives DoneJSON as the answer.
func Done() modeltest.Move { return modeltest.Answer(DoneJSON) }

// Rig is a real CLI, a scripted model and a linked worktree. It replaces the
// environment of the test, which t.Setenv then changes for the CLI too.
type Rig struct {
	*testing.T
	Kind     runtime.ExecutorKind
	Server   *modeltest.Server
	Settings map[string]any
	Request  runtime.Request
	// Repo is the checkout that Worktree belongs to.
	Repo, Worktree string
}

// NewRig returns a rig whose executor runs command in env.
func NewRig(t *testing.T, kind runtime.ExecutorKind, server *modeltest.Server, env []string, command ...string) *Rig {
	t.Helper()
	modeltest.UseEnv(t, env)
	r := &Rig{T: t, Kind: kind, Server: server, Settings: map[string]any{"command": command}, Request: Request(t), Repo: t.TempDir()}
	r.Worktree = r.Request.Site.Dir
	r.Sh(`git init -q "$0" && git -C "$0" commit -q --allow-empty -m Start && git -C "$0" worktree add -q --detach "$PWD"`, r.Repo)
	return r
}

// Sh runs a script in the worktree, and returns its output.
func (r *Rig) Sh(script string, args ...string) string {
	r.Helper()
	cmd := exec.Command("sh", append([]string{"-c", script}, args...)...)
	cmd.Dir = r.Worktree
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

// Executor makes the executor, and gives the request the environment as it is now.
func (r *Rig) Executor() runtime.Executor {
	r.Helper()
	executor, err := New(r.T, r.Kind, r.Worktree, r.Settings)
	if err != nil {
		r.Fatal(err)
	}
	r.Request.Site.Env = os.Environ()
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
