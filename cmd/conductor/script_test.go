//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/runtime/report"
)

// TestScripts runs each file of testdata/script. A script's folder becomes the
// user's repository at `git-init`; $OUT is a folder outside it. One that has an
// agent.sh also gets the stage.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update, RequireExplicitExec: true, Condition: has,
		Setup: func(env *testscript.Env) error {
			outside := t.TempDir()
			env.Values[testKey{}] = env.T()
			env.Vars = append(env.Vars, scratchEnv(t, outside)...)
			if _, err := os.Stat(filepath.Join(env.WorkDir, "agent.sh")); err == nil {
				writeFiles(t, env.WorkDir, stage)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"git-init": gitInit, "exits": exits, "state": state, "field": field, "run-env": runEnv,
			"follow": follow, "tool": tool, "await": await,
		},
	})
}

// stage is the part of a policy that most tests share. Its executor adds each
// call to $OUT/calls, keeps the request as $OUT/NODE.ATTEMPT, and runs agent.sh.
// In that order, a test that awaits the request finds the call counted.
var stage = map[string]string{
	"stage.conductor.hcl": `
tier "only" { workflow = workflow.main }
executor "default" {
  kind    = "command"
  command = ["./record.sh"]
}
artifact "code" {}
agent "writer" {
  writes   = ["**"]
  produces = [artifact.code]
}
agent "reader" {}
agent "critic" {}
`,
	"record.sh": `#!/bin/sh
echo "$CONDUCTOR_NODE${CONDUCTOR_MEMBER:+.$CONDUCTOR_MEMBER}" >>"$OUT/calls"
cat >"$OUT/$CONDUCTOR_NODE${CONDUCTOR_MEMBER:+.$CONDUCTOR_MEMBER}.$CONDUCTOR_ATTEMPT"
. "$(dirname "$0")/agent.sh"
`,
}

// git-init commits all the script's files on main.
func gitInit(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", initRepository))
}

// exits CODE COMMAND… runs a command that must end with this code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// follow CODE PATTERN runs, exactly as printed, the first suggested command in the
// last output that matches.
func follow(ts *testscript.TestScript, _ bool, args []string) {
	suggestion := regexp.MustCompile(`(?m)(?:^  |: )((?:conductor|git) .*)$`)
	for _, match := range suggestion.FindAllStringSubmatch(ts.ReadFile("stdout")+ts.ReadFile("stderr"), -1) {
		if regexp.MustCompile(args[1]).MatchString(match[1]) {
			exits(ts, false, []string{args[0], "sh", "-c", match[1]})
			return
		}
	}
	ts.Fatalf("no command like %q was suggested", args[1])
}

// state PATH=VALUE… compares fields of `status --json`.
func state(ts *testscript.TestScript, negated bool, args []string) {
	ts.Check(ts.Exec("conductor", "status", "--json"))
	field(ts, negated, args)
}

// field PATH=VALUE… compares fields of the JSON on stdout. In a path, slashes
// part the names, and a list's item is named by its index or its id.
func field(ts *testscript.TestScript, _ bool, args []string) {
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		value := json.RawMessage(ts.ReadFile("stdout"))
		for name := range strings.SplitSeq(path, "/") {
			value = child(value, name)
		}
		if got := strings.Trim(string(value), `"`); got != want {
			ts.Fatalf("%s is %q, want %q", path, got, want)
		}
	}
}

func child(parent json.RawMessage, name string) json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(parent, &items) != nil {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(parent, &fields) // anything else has no children
		return fields[name]
	}
	for i, item := range items {
		if strconv.Itoa(i) == name || string(child(item, "id")) == strconv.Quote(name) {
			return item
		}
	}
	return nil
}

// run-env sets $RUN, $BRANCH, $DIR, $WORKTREE and $SAVED from the latest run.
func runEnv(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("conductor", "status", "--json"))
	var status report.Status
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &status))
	ts.Setenv("RUN", status.RunID)
	ts.Setenv("BRANCH", status.Branch)
	ts.Setenv("DIR", status.Dir)
	ts.Setenv("WORKTREE", status.Worktree)
	if last := len(status.SavedRefs) - 1; last >= 0 {
		ts.Setenv("SAVED", status.SavedRefs[last])
	}
}

// await FILE waits until the file exists.
func await(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(awaitFile(ts.MkAbs(args[0])))
}

// has is the condition [has:PROGRAM]. In CI a missing program is an error, so
// that no script is skipped there.
func has(condition string) (bool, error) {
	program, ok := strings.CutPrefix(condition, "has:")
	if !ok {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	err := missing(program)
	if !need.Strict() {
		return err == nil, nil
	}
	return true, err
}
