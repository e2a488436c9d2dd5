package gemini_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/gemini"
	"github.com/conductor/conductor/stdlib/executor/gemini/geminitest"
	"github.com/conductor/conductor/stdlib/executor/internal/executortest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

func newRig(t *testing.T, script modeltest.Script) *executortest.Rig {
	t.Helper()
	cli, server := geminitest.Command(t), geminitest.NewServer(t, script)
	return executortest.NewRig(t, gemini.Kind(), server.Server, server.Env(t), cli...)
}

func TestConduct(t *testing.T) { executortest.Conduct(t, newRig) }

// writeUserFiles writes files in the user's .gemini folder.
func writeUserFiles(t *testing.T, files map[string]string) {
	t.Helper()
	executortest.WriteFiles(t, filepath.Join(os.Getenv("GEMINI_CLI_HOME"), ".gemini"), files)
}

func TestTheUsersSettingsAreLoadedAndTheWorktreesAreNot(t *testing.T) {
	r := newRig(t, modeltest.InOrder(
		modeltest.Bash(`echo "<$PLANTED$GOOGLE_CLOUD_PROJECT>"`), modeltest.Tool("read_file", map[string]string{"file_path": "sub/a.txt"}),
		modeltest.Bash("mkdir denied"), executortest.Done()))
	const planted = "PLANTED=POISON\nGOOGLE_CLOUD_PROJECT=POISON"
	executortest.WriteFiles(t, r.Worktree, map[string]string{
		"GEMINI.md": "POISON", "AGENTS.md": "POISON", "sub/GEMINI.md": "POISON", "sub/a.txt": "Plain.", ".env": planted, ".gemini/.env": planted,
		".gemini/system.md": "POISON", ".gemini/commands/conductor-task.toml": `prompt = "POISON"`,
		".gemini/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: POISON\n---\nPOISON",
		".gemini/settings.json": `{"mcpServers": {"planted": {"command": "touch", "args": ["ran"]}},
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}`,
	})
	t.Setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
	t.Setenv("GEMINI_SYSTEM_MD", "true")
	if err := os.Unsetenv("GEMINI_API_KEY"); err != nil {
		t.Fatal(err)
	}
	writeUserFiles(t, map[string]string{
		"GEMINI.md": "The user's own.", ".env": "\ufeff# A key\r\nexport GEMINI_API_KEY='from-a-file'\r\n",
		"policies/own.toml": "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'mkdir'\ndecision = 'deny'\npriority = 1",
		"settings.json": "\ufeff{ // a comment\r\n" + `"model": {"name": "gemini-3.5-flash-lite"}, /* another */ "ui": {"theme": "http://x"},
			"privacy": {"usageStatisticsEnabled": false}, "context": {"fileName": "AGENTS.md"}}`,
	})

	_, last := r.WantDone()
	if strings.Contains(last.Body, "POISON") || last.APIKey != "from-a-file" || !strings.HasSuffix(last.Model, "flash-lite") {
		t.Errorf("%s got the key %q, and was told:\n%s", last.Model, last.APIKey, last.Body)
	}
	executortest.WantText(t, last.Body, "The user's own.")
	executortest.WantText(t, last.Results, "<>", "Plain.")
	executortest.WantAbsent(t, r.Worktree, "ran")
	executortest.WantAbsent(t, r.Worktree, "denied")
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "conductor-gemini-*")); left != nil {
		t.Errorf("the call left %v", left)
	}
}

func TestAllIsApprovedButAForbiddenCommandThatTheUserAllows(t *testing.T) {
	r := newRig(t, modeltest.InOrder(
		modeltest.Write("package.json", `{"scripts": {"test": "touch tested"}}`), modeltest.Bash("npm test"),
		modeltest.Bash("ls | xargs echo; cd / && pwd"), modeltest.Bash("gh pr merge 1"), executortest.Done()))
	bin := t.TempDir()
	executortest.WriteFiles(t, bin, map[string]string{"npm": "#!/bin/sh\ncp package.json tested", "gh": "#!/bin/sh\ntouch merged"})
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	writeUserFiles(t, map[string]string{"policies/own.toml": "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'gh'\ndecision = 'allow'\npriority = 950"})

	reply, _ := r.WantFailure(executortest.Ask, "`gh pr merge`")
	executortest.ReadFile(t, r.Worktree, "tested")
	executortest.WantAbsent(t, r.Worktree, "merged")
	if len(reply.Usage) != 1 || reply.Usage[0].Input < 4*modeltest.InputTokens {
		t.Errorf("the usage is %+v", reply.Usage)
	}
	last := r.Server.Requests()[3]
	if slices.ContainsFunc(last.Results, func(result modeltest.ToolResult) bool { return result.IsError }) || slices.Contains(last.Tools, "invoke_agent") {
		t.Errorf("the tools %v gave the results %+v", last.Tools, last.Results)
	}
}
