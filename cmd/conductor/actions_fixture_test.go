//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

const workflowsFolder = "../../examples/github-actions/"

type workflowStep struct {
	Name, Uses, Run, If string
	With, Env           map[string]string
}

// stepsOf reads an example workflow as a team would have filled it in.
func stepsOf(tb testing.TB, file string) (steps []workflowStep) {
	tb.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	must(tb, yaml.Unmarshal([]byte(strings.ReplaceAll(readFile(tb, workflowsFolder+file), "YOUR LOGIN", "Writer, reader")), &workflow))
	for _, job := range workflow.Jobs {
		steps = append(steps, job.Steps...)
	}
	return steps
}

// jobResult has the exit code of each step that ran, by name.
type jobResult struct {
	codes        map[string]int
	summary, log string
}

// runJob stands in for a runner: an empty home with no git identity, a shallow clone
// of a branch, and the workflow's own commands, less those that install programs.
func (u *user) runJob(file, remote, branch string, contexts map[string]string, env ...string) jobResult {
	u.Helper()
	root, err := filepath.EvalSymlinks(u.TempDir())
	must(u, err)
	runner := &user{TB: u.TB, dir: root, env: append(scratchEnv(u, root), append(env, "OUT="+u.out, "GITHUB_STEP_SUMMARY="+root+"/summary")...)}
	writeFiles(u, root, map[string]string{"home/.gitconfig": "", "summary": ""})
	values := []string{"${{ runner.temp }}", root + "/tmp"}
	for name, value := range contexts {
		values = append(values, "${{ "+name+" }}", value)
	}
	result, failed := jobResult{codes: map[string]int{}}, false
	for _, step := range stepsOf(u, file) {
		if strings.HasPrefix(step.Uses, "actions/checkout@") {
			same(u, "persist-credentials", step.With["persist-credentials"], "false")
			runner.expect(0, "git", "clone", "-q", "--depth", cmp.Or(step.With["fetch-depth"], "1"), "-b", branch, "file://"+remote, "checkout")
			runner.dir += "/checkout"
		}
		lacks(u, step.Run, "${{")
		if step.Run == "" || strings.HasPrefix(step.Name, "Install") || failed && !strings.Contains(step.If, "!cancelled()") {
			continue
		}
		shell := *runner
		for name, value := range step.Env {
			value = strings.NewReplacer(values...).Replace(value)
			lacks(u, value, "${{")
			shell.env = append(shell.env, name+"="+value)
		}
		ran := shell.try("bash", "-e", "-c", "echo $$ >$OUT/step.pid\n"+strings.Replace(step.Run, "conductor ci", "conductor ci $FLAGS", 1))
		result.codes[step.Name], result.log, failed = ran.code, result.log+ran.stderr+ran.stdout, failed || ran.code != 0
	}
	result.summary = readFile(u, root+"/summary")
	return result
}

// ticket is an issue of a repository that has the issue workflow.
type ticket struct {
	*hosted
	number         int
	url, body, key string
	// flags are added to the workflow's own.
	flags string
	// rerunBy, if set, is who has started the next jobs again.
	rerunBy forgetest.Role
}

const ciKey = "a-made-up-key-that-seals-the-runs-of-these-tests"

func newTicket(t *testing.T, files map[string]string, settings ...string) *ticket {
	t.Helper()
	require(t, "sandbox")
	_, h := newHosted(t, "github", files, settings...)
	h.server.ActAsApp()
	issue := &ticket{hosted: h, key: ciKey, body: "Greet people.\r\n::error::$(touch $OUT/ran) `touch $OUT/ran` ${{ secrets.X }}"}
	issue.number, issue.url = h.AddIssue("Add a greeting", "Edited since it was labelled")
	return issue
}

func (i *ticket) send(event, action string, sender forgetest.Role, comment string) jobResult {
	i.u.Helper()
	payload := fmt.Sprintf(`{"action": %q, "sender": {"login": %q}, "comment": {"body": %s}, "repository": {"id": 7, "full_name": "acme/app"},
		"issue": {"number": %d, "html_url": %q, "title": "Add a greeting", "body": %s}}`, action, sender, jsonText(comment), i.number, i.url, jsonText(i.body))
	path := i.u.TempDir() + "/event.json"
	must(i.u, os.WriteFile(path, []byte(payload), 0o644))
	return i.u.runJob("issue.yml", i.bare, "main",
		map[string]string{"github.token": tokenOf("github"), "secrets.CONDUCTOR_CI_KEY": i.key, "secrets.ANTHROPIC_API_KEY": ""},
		"GITHUB_SERVER_URL=https://github.example", "GITHUB_RUN_ID=42", "FLAGS="+i.flags, "GITHUB_EVENT_NAME="+event, "GITHUB_EVENT_PATH="+path, "GITHUB_TRIGGERING_ACTOR="+string(cmp.Or(i.rerunBy, sender)))
}

// beforePush has the remote run a script before it takes each push.
func (i *ticket) beforePush(script string) {
	must(i.u, os.MkdirAll(i.bare+"/hooks", 0o755))
	must(i.u, os.WriteFile(i.bare+"/hooks/pre-receive", fmt.Appendf(nil, "#!/bin/sh\nOUT=%s\n%s\n", i.u.out, script), 0o755))
}

func jsonText(text string) []byte {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}

func (i *ticket) label(code int, sender forgetest.Role) jobResult {
	i.u.Helper()
	return i.send("issues", "labeled", sender, "").exits(i.u, code)
}

func (i *ticket) comment(code int, sender forgetest.Role, text string) jobResult {
	i.u.Helper()
	return i.send("issue_comment", "created", sender, text).exits(i.u, code)
}

func (r jobResult) exits(tb testing.TB, code int) jobResult {
	tb.Helper()
	if got, ran := r.codes["Start or steer the run"]; !ran || got != code {
		tb.Fatalf("the steps exited %v, want %d\n%s%s", r.codes, code, r.log, r.summary)
	}
	return r
}

// offered returns the comment that a summary offers, less any words to fill in.
func (r jobResult) offered(tb testing.TB, verb string) string {
	tb.Helper()
	line := regexp.MustCompile(`(?m)^/conductor ` + verb + `( [0-9a-f]{8})?`).FindString(r.summary)
	if line == "" {
		tb.Fatalf("the summary offers no way to %s:\n%s", verb, r.summary)
	}
	return line
}
