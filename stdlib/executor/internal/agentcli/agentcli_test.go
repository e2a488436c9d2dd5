package agentcli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

func TestForbiddenIn(t *testing.T) {
	for script, want := range map[string]string{
		"git push":                                     "git push",
		"true && X=1 /usr/bin/git -C . push -f":        "git push",
		"timeout 5 env A=1 gh -R a/b pr merge 1":       "gh pr merge",
		`/bin/bash -lc "echo \"$(glab mr approve)\""`:  "glab mr approve",
		`/bin/bash -lc 'sh -c '"'git merge main'"`:     "git merge",
		"if true; then 'git' \"push\"; fi\nif":         "git push",
		"git merge-base a b; git stash push; gh pr ls": "",
		"git commit -m 'git push' # git push":          "",
		"grep -r 'git push' . && echo git push":        "",
		"cat >README <<END\ngit push\nEND":             "",
		strings.Repeat("(", 4<<20):                     "",
		strings.Repeat("$(", 4<<20):                    "",
	} {
		if got := agentcli.ForbiddenIn(script); got != want {
			t.Errorf("%.80q runs %q, want %q", script, got, want)
		}
	}
}

func TestAnswerIn(t *testing.T) {
	const object = "{\n\"a\": [\n{\"b\": \"```\"}\n]\n}"
	for message, want := range map[string]string{
		"{}":   "{}",
		object: object,
		"Done, with {braces}.\r\n{ and more\r\n```json\r\n" + object + "\r\n```\r\n": object,
		"":    "",
		"[1]": "",
		"The request failed:\n" + `{"error":{"code":500}}`: "",
		`{"error":null}`: `{"error":null}`,
		`{"verdict":"fail"}` + "\nor rather\n" + `{"verdict":"pass"}`:  "",
		`{"verdict":"pass"}` + "\nis what I would say if it worked.":   "",
		`{"verdict":"fail","findings":[` + "\n" + `{"verdict":"pass"}`: "",
		`{"a":"` + strings.Repeat("x", agentcli.MaxAnswer) + `"}`:      "",
	} {
		if got, err := agentcli.AnswerIn(message); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("%.80q has the answer %.80s and the error %v", message, got, err)
		}
	}
}

func FuzzModelText(f *testing.F) {
	f.Add("x\n{\"a\":1}\n```")
	f.Add(`sh -c "env A=1 git -C . push" <<E`)
	f.Fuzz(func(t *testing.T, text string) {
		if answer, err := agentcli.AnswerIn(text); err == nil && (!json.Valid(answer) || answer[0] != '{') {
			t.Errorf("the answer is %q", answer)
		}
		if command := agentcli.ForbiddenIn("git push\n" + text); command == "" {
			t.Error("what follows a command hid it")
		}
	})
}
