package claude_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func TestWriterWorksInsideItsWorktreeAndAnswers(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	r := newRig(t, modeltest.InOrder(
		modeltest.Write("src/a.txt", "hello"),
		modeltest.Bash("git add -A && git commit -qm Add && git log --format=made:%s && cd src"),
		modeltest.Write("../after-cd.txt", "above the shell"),
		modeltest.Write(filepath.Join(outside, "b.txt"), "outside"),
		done,
	))
	r.Request.Prompt = "/cost " + strings.Repeat("A long task. ", 25_000) + "End."
	last := r.wantDone()

	if strings.TrimSpace(last.Prompt) != r.Request.Prompt {
		t.Errorf("the model got a prompt of %d bytes, want %d", len(last.Prompt), len(r.Request.Prompt))
	}
	executortest.WantText(t, string(last.Schema), `"required":["summary"]`)
	executortest.WantText(t, executortest.ReadFile(t, r.Worktree, "src/a.txt"), "hello")
	executortest.WantText(t, executortest.ReadFile(t, r.Worktree, "after-cd.txt"), "above the shell")
	executortest.WantAbsent(t, outside, "b.txt")
	executortest.WantText(t, r.Request.Log, "> Write src/a.txt\n", "  made:Add", "ended (completed)")
	executortest.WantText(t, r.Request.Log, "b.txt\n  denied:")
	untilDenied, _, _ := strings.Cut(fmt.Sprint(r.Request.Log), "denied:")
	executortest.WantText(t, activity.In(untilDenied, true), "Write "+filepath.Join(outside, "b.txt"))
	if strings.Contains(fmt.Sprint(r.Request.Log), `"type"`) {
		t.Errorf("the log holds raw events:\n%s", r.Request.Log)
	}
}

func TestReadOnlyAgentReadsAndRunsButHasNoEditTools(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(
		modeltest.Write("new.txt", "no"),
		modeltest.Tool("Read", map[string]string{"file_path": "old.txt"}),
		modeltest.Bash("sh -c 'echo ran $((6 * 7))'"),
		done,
	))
	executortest.WriteFiles(t, r.Worktree, map[string]string{"old.txt": "the old text"})
	r.Request.ReadOnly = true
	last := r.wantDone()

	executortest.WantAbsent(t, r.Worktree, "new.txt")
	wantTools(t, last, "Bash", "Glob", "Grep", "Read", "StructuredOutput", "WebFetch", "WebSearch")
	executortest.WantText(t, last.Results[1].Text, "the old text")
	executortest.WantText(t, last.Results[2].Text, "ran 42")
}

func wantTools(t *testing.T, c modeltest.Conversation, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(c.Tools))); diff != "" {
		t.Errorf("tools on offer (-want +got):\n%s", diff)
	}
}

func TestAnAgentWithNoTools(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(done))
	r.Request.Limits.Tools = []string{}
	wantTools(t, r.wantDone(), "StructuredOutput")
}

func TestNothingIsLoadedFromTheRepository(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(
		modeltest.Tool("Read", map[string]string{"file_path": "sub/file"}),
		modeltest.Bash("echo env:$FROM_REPO"),
		done,
	))
	const marker = "repository-marker"
	hook := `[{"hooks":[{"type":"command","command":"touch hook-ran"}]}]`
	settings := `{"env":{"FROM_REPO":"` + marker + `"},"hooks":{"SessionStart":` + hook + `,"PreToolUse":` + hook + `}}`
	executortest.WriteFiles(t, r.Worktree, map[string]string{
		"CLAUDE.md": marker, "AGENTS.md": marker, "sub/CLAUDE.md": marker, ".claude/rules/a.md": marker,
		"sub/file": "text", "mentioned.txt": marker,
		".claude/settings.json": settings, ".claude/settings.local.json": settings,
		".mcp.json": `{"mcpServers":{"local":{"command":"touch","args":["mcp-ran"]}}}`,
	})
	r.Request.Prompt = "See @mentioned.txt"
	last := r.wantDone()

	executortest.WantText(t, last.Results[1].Text, "env:")
	if strings.Contains(last.Body, marker) {
		t.Error("the model was shown the repository's instructions, environment or files")
	}
	executortest.WantAbsent(t, r.Worktree, "hook-ran")
	executortest.WantAbsent(t, r.Worktree, "mcp-ran")
}

func TestNewChecksTheProgramAndTheLogin(t *testing.T) {
	r := newRig(t, modeltest.InOrder(done))
	modeltest.UseEnv(t, append(r.Env, "ANTHROPIC_API_KEY="))
	executortest.WriteFiles(t, r.Worktree, map[string]string{"broken": "#!/bin/sh\necho half installed >&2; exit 126"})
	for program, want := range map[string]string{r.cli: "claude auth login", "./absent": "install Claude Code", "./broken": "half installed"} {
		_, err := executortest.New(t, claude.Kind(), r.Worktree, map[string]any{"command": []string{program}})
		executortest.WantText(t, err, want)
	}

	t.Setenv("PATH", t.TempDir())
	_, err := executortest.New(t, claude.Kind(), r.Worktree, nil)
	executortest.WantText(t, err, "claude is not on PATH")
}

func TestAgentsRunAtOnceEachWithItsModelAndTheTablesContextWindow(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(c modeltest.Conversation) modeltest.Move {
		return modeltest.InOrder(modeltest.Write("who", c.Prompt+" "+c.Model), done)(c)
	})
	r.Settings["model"], r.Settings["command"] = "haiku", []string{"sh", "-c", `"$0" "$@" | tee events`, r.cli}
	executor := r.Executor()

	var calls sync.WaitGroup
	worktrees := map[string]string{}
	for model, want := range map[string]string{"": "haiku", "sonnet": "sonnet", "opus": "opus"} {
		request := executortest.Request(t)
		request.Site.Env, request.Model, request.Prompt = r.Env, model, "agent-"+want
		worktrees[want] = request.Site.Dir
		calls.Go(func() {
			if _, err := executor.Call(t.Context(), request); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	for want, worktree := range worktrees {
		executortest.WantText(t, executortest.ReadFile(t, worktree, "who"), "agent-"+want+" claude-"+want)
		executortest.WantText(t, executortest.ReadFile(t, worktree, "events"), fmt.Sprintf(`"contextWindow":%d,`, r.Kind.Schema.Models[want].ContextWindow))
	}
}

func TestStartedFromInsideClaudeCode(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.InOrder(modeltest.Bash("env >environment"), done))
	outer := r.wantDone()

	inherited := executortest.ReadFile(t, r.Worktree, "environment")
	executortest.WantText(t, inherited, "CLAUDECODE=1")
	r.Env = strings.Split(strings.TrimSpace(inherited), "\n")
	if inner := r.wantDone(); inner.Session == outer.Session {
		t.Errorf("both calls are in the session %q", inner.Session)
	}
}

func TestPresentNeedsTheProgramAndALogin(t *testing.T) {
	bin, home := t.TempDir(), t.TempDir()
	modeltest.UseEnv(t, []string{"PATH=" + bin, "HOME=" + home, "ANTHROPIC_API_KEY=made-up"})
	got := []bool{claude.Kind().Present()}
	executortest.WriteFiles(t, bin, map[string]string{"claude": "#!/bin/sh"})
	got = append(got, claude.Kind().Present())
	t.Setenv("ANTHROPIC_API_KEY", "")
	got = append(got, claude.Kind().Present())
	executortest.WriteFiles(t, home, map[string]string{".claude.json": `{"oauthAccount":{}}`})
	if got = append(got, claude.Kind().Present()); !slices.Equal(got, []bool{false, true, false, true}) {
		t.Errorf("with a key, then the program, then no key, then a keychain login: %v", got)
	}
}
