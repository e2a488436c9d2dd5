package claude_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/activity"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/claude/claudetest"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
)

func TestWriterWorksInsideItsWorktreeAndAnswers(t *testing.T) {
	outside := t.TempDir()
	r := newRig(t, claudetest.InOrder(
		claudetest.Write("src/a.txt", "hello"),
		claudetest.Bash("git add -A && git commit -qm Add && git log --format=made:%s && cd src"),
		claudetest.Write("../after-cd.txt", "above the shell"),
		claudetest.Write(filepath.Join(outside, "b.txt"), "outside"),
		done,
	))
	r.request.Prompt = "/cost " + strings.Repeat("A long task. ", 25_000) + "End."
	last := r.wantDone()

	if strings.TrimSpace(last.Prompt) != r.request.Prompt {
		t.Errorf("the model got a prompt of %d bytes, want %d", len(last.Prompt), len(r.request.Prompt))
	}
	executortest.WantText(t, string(last.Schema), `"required":["summary"]`)
	executortest.WantText(t, executortest.ReadFile(t, r.worktree, "src/a.txt"), "hello")
	executortest.WantText(t, executortest.ReadFile(t, r.worktree, "after-cd.txt"), "above the shell")
	executortest.WantAbsent(t, outside, "b.txt")
	executortest.WantText(t, r.request.Log, "> Write src/a.txt\n", "  made:Add", "ended (completed)")
	executortest.WantText(t, r.request.Log, "b.txt\n  denied:")
	untilDenied, _, _ := strings.Cut(fmt.Sprint(r.request.Log), "denied:")
	executortest.WantText(t, activity.In(untilDenied, true), "Write "+filepath.Join(outside, "b.txt"))
	if strings.Contains(fmt.Sprint(r.request.Log), `"type"`) {
		t.Errorf("the log holds raw events:\n%s", r.request.Log)
	}
}

func TestReadOnlyAgentReadsAndRunsButHasNoEditTools(t *testing.T) {
	r := newRig(t, claudetest.InOrder(
		claudetest.Write("new.txt", "no"),
		claudetest.Tool("Read", map[string]string{"file_path": "old.txt"}),
		claudetest.Bash("sh -c 'echo ran $((6 * 7))'"),
		done,
	))
	executortest.WriteFiles(t, r.worktree, map[string]string{"old.txt": "the old text"})
	r.request.ReadOnly = true
	last := r.wantDone()

	executortest.WantAbsent(t, r.worktree, "new.txt")
	wantTools(t, last, "Bash", "Glob", "Grep", "Read", "StructuredOutput", "WebFetch", "WebSearch")
	executortest.WantText(t, last.Results[1].Text, "the old text")
	executortest.WantText(t, last.Results[2].Text, "ran 42")
}

func wantTools(t *testing.T, c claudetest.Conversation, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(c.Tools))); diff != "" {
		t.Errorf("tools on offer (-want +got):\n%s", diff)
	}
}

func TestToolsLimit(t *testing.T) {
	t.Run("names and rules", func(t *testing.T) {
		r := newRig(t, claudetest.InOrder(claudetest.Bash("touch yes"), claudetest.Bash("mkdir no"), done))
		r.request.Limits.Tools = []string{"Read", "Bash(touch *)", "Write"}
		r.request.ReadOnly = true
		wantTools(t, r.wantDone(), "Bash", "Read", "StructuredOutput")
		executortest.ReadFile(t, r.worktree, "yes")
		executortest.WantAbsent(t, r.worktree, "no")
	})
	t.Run("none", func(t *testing.T) {
		r := newRig(t, claudetest.InOrder(done))
		r.request.Limits.Tools = []string{}
		wantTools(t, r.wantDone(), "StructuredOutput")
	})
}

func TestNothingIsLoadedFromTheRepository(t *testing.T) {
	r := newRig(t, claudetest.InOrder(
		claudetest.Tool("Read", map[string]string{"file_path": "sub/file"}),
		claudetest.Bash("echo env:$FROM_REPO"),
		done,
	))
	const marker = "repository-marker"
	hook := `[{"hooks":[{"type":"command","command":"touch hook-ran"}]}]`
	settings := `{"env":{"FROM_REPO":"` + marker + `"},"hooks":{"SessionStart":` + hook + `,"PreToolUse":` + hook + `}}`
	executortest.WriteFiles(t, r.worktree, map[string]string{
		"CLAUDE.md": marker, "AGENTS.md": marker, "sub/CLAUDE.md": marker, ".claude/rules/a.md": marker,
		"sub/file": "text", "mentioned.txt": marker,
		".claude/settings.json": settings, ".claude/settings.local.json": settings,
		".mcp.json": `{"mcpServers":{"local":{"command":"touch","args":["mcp-ran"]}}}`,
	})
	r.request.Prompt = "See @mentioned.txt"
	last := r.wantDone()

	executortest.WantText(t, last.Results[1].Text, "env:")
	if strings.Contains(last.Body, marker) {
		t.Error("the model was shown the repository's instructions, environment or files")
	}
	executortest.WantAbsent(t, r.worktree, "hook-ran")
	executortest.WantAbsent(t, r.worktree, "mcp-ran")
}

func TestLoginFromTheUsersSettings(t *testing.T) {
	r := newRig(t, claudetest.InOrder(done))
	t.Setenv("ANTHROPIC_API_KEY", "")
	executortest.WriteFiles(t, os.Getenv("HOME"), map[string]string{".claude/settings.json": `{"apiKeyHelper":"echo from-helper"}`})
	if key := r.wantDone().APIKey; key != "from-helper" {
		t.Errorf("the key was %q", key)
	}
}

func TestNewChecksTheProgramAndTheLogin(t *testing.T) {
	r := newRig(t, claudetest.InOrder(done))
	t.Setenv("ANTHROPIC_API_KEY", "")
	executortest.WriteFiles(t, r.worktree, map[string]string{"broken": "#!/bin/sh\necho half installed >&2; exit 126"})
	for program, want := range map[string]string{r.cli: "claude auth login", "./absent": "install Claude Code", "./broken": "half installed"} {
		_, err := executortest.New(t, claude.Kind(), r.worktree, map[string]any{"command": []string{program}})
		executortest.WantText(t, err, want)
	}

	t.Setenv("PATH", t.TempDir())
	_, err := executortest.New(t, claude.Kind(), r.worktree, nil)
	executortest.WantText(t, err, "claude is not on PATH")
}

func TestAgentsRunAtOnceEachWithItsModel(t *testing.T) {
	r := newRig(t, func(c claudetest.Conversation) claudetest.Move {
		return claudetest.InOrder(claudetest.Write("who", c.Prompt+" "+c.Model), done)(c)
	})
	r.settings["model"] = "haiku"
	executor := r.executor()

	var calls sync.WaitGroup
	worktrees := map[string]string{}
	for model, want := range map[string]string{"": "haiku", "sonnet": "sonnet", "opus": "opus"} {
		request := executortest.Request(t)
		request.Site.Env, request.Model, request.Prompt = os.Environ(), model, "agent-"+want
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
	}
}

func TestStartedFromInsideClaudeCode(t *testing.T) {
	r := newRig(t, claudetest.InOrder(claudetest.Bash("env >environment"), done))
	outer := r.wantDone()

	inherited := executortest.ReadFile(t, r.worktree, "environment")
	executortest.WantText(t, inherited, "CLAUDECODE=1")
	claudetest.UseEnv(t, strings.Split(strings.TrimSpace(inherited), "\n"))
	if inner := r.wantDone(); inner.Session == outer.Session {
		t.Errorf("both calls are in the session %q", inner.Session)
	}
}

func TestTheTableHasTheCLIsContextWindows(t *testing.T) {
	r := newRig(t, claudetest.InOrder(claudetest.Text("Hello")))
	for name, model := range claude.Kind().Schema.Models {
		cmd := exec.Command(r.cli, "--print", "--output-format=json", "--model="+name, "Hello")
		cmd.Dir = r.worktree
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		executortest.WantText(t, string(out), fmt.Sprintf(`"contextWindow":%d,`, model.ContextWindow))
	}
}

func TestPresentNeedsTheProgramAndALogin(t *testing.T) {
	bin, home := t.TempDir(), t.TempDir()
	claudetest.UseEnv(t, []string{"PATH=" + bin, "HOME=" + home, "ANTHROPIC_API_KEY=made-up"})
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
