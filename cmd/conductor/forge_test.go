//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

func TestPullRequestIsDelivered(t *testing.T) {
	t.Parallel()
	for _, forge := range forgetest.Forges {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			u, h := newHosted(t, forge, oneChange(""))
			contains(t, u.conductor(0, "plan", "Add a greeting").stdout, "pull request", "acme/app")
			same(t, "writes by plan", h.server.Writes(), 0)

			result := u.conductor(0, "apply", "--auto-approve", "Add a greeting")
			pull, status := h.only(), u.status()
			contains(t, result.stdout, pull.URL)
			same(t, "pull request", fmt.Sprint(pull.Title, "|", pull.Head, "|", pull.Base, "|", pull.Draft), "Add a greeting|"+status.Branch+"|main|false")
			contains(t, pull.Body, "Wrote it", "| review | blocking | pass | ✓ sound | 0 |", "$0.75 in 2 model calls", status.RunID)
			contains(t, reviewOf(t, pull), "CLEAN", "It reads well", status.Commit[:10])
			same(t, "pushed commit", h.git("rev-parse", pull.Head), status.Commit)
			same(t, "main", h.git("rev-parse", "main"), status.BaseCommit)
			same(t, "URL in the status", status.Results[0].PullRequest.URL, pull.URL)
		})
	}
}

func TestPullRequestOfTheStandardPolicy(t *testing.T) {
	t.Parallel()
	u, h := newHosted(t, "gitlab", map[string]string{
		"answers.txt": readFile(t, "testdata/major_answers.hcl"),
		"conductor.hcl": `
import "std/sdlc" {}
override "variable" "scanner_tiers" { default = [] }
executor "default" {
  kind   = "scripted"
  script = "answers.txt"
}`,
	}, `test = "true"`)
	u.conductor(3, "apply", "--auto-approve", "--tier", "major", "Build a service")
	h.pullRequests(0)
	u.conductor(0, "approve")
	pull := h.only()
	contains(t, pull.Body, "| verify | blocking | pass |", "**build REQ-001-greeting:** Greet a visitor", "1 of 1 complete", "**REQ-001** The service greets a visitor | complete | `docs/sdlc/specs/REQ-001-greeting.md` |", "`example.com/service.TestGreet`", "approved by", "tier major", "**scripted**")
	contains(t, reviewOf(t, pull), "CLEAN")
}

func TestPullRequestGivesWayToABranch(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ setting, env, reason string }{
		"no token": {env: "GH_TOKEN=", reason: "GH_TOKEN"},
		"setting":  {setting: `deliver = "branch"`, env: "UNUSED=", reason: `deliver = "branch"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, h := newHosted(t, "github", oneChange(""), test.setting)
			u.env = append(u.env, test.env)
			contains(t, u.conductor(0, "plan").stdout, "branch", test.reason)
			contains(t, u.conductor(0, "apply", "--auto-approve", "Add a greeting").stdout, u.status().Branch)
			same(t, "remote branches", h.git("branch", "--format=%(refname:short)"), "main")
			same(t, "writes", h.server.Writes(), 0)
			contains(t, u.conductor(1, "revise").stderr, "pull request")
		})
	}
}

func TestPullRequestNeedsAChangeThatPassed(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		script string
		code   int
	}{
		"no change": {`[ $CONDUCTOR_NODE != step.write ] || { echo '{"summary": "All green"}'; exit; }`, 0},
		"failing":   {`touch broken`, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, h := newHosted(t, "github", oneChange(test.script))
			u.conductor(test.code, "apply", "--auto-approve", "Add a greeting")
			h.pullRequests(0)
			same(t, "remote branches", h.git("branch", "--format=%(refname:short)"), "main")
		})
	}
}

func TestPullRequestShowsAnOverride(t *testing.T) {
	t.Parallel()
	u, h := newHosted(t, "github", oneChange(`[ $CONDUCTOR_NODE != step.write ] || touch broken`))
	u.conductor(3, "apply", "--auto-approve", "Add a greeting")
	u.conductor(0, "approve", "gate.review", "--note", "The check is wrong")
	contains(t, h.only().Body, "fail, **overridden** by Tester", "The check is wrong", "✗ sound", "**write, fix 1:**")
	contains(t, reviewOf(t, h.only()), "## Open findings", "`test ! -e broken` failed")
}

func TestPullRequestIsOpenedAfterFailedDeliveries(t *testing.T) {
	t.Parallel()
	u, h := newHosted(t, "gitlab", oneChange(`[ $CONDUCTOR_NODE != gate.review ] || { `+pause+`; }`), "squash = true")
	away := h.bare + ".away"
	stdout := u.meanwhile(func() { must(t, os.Rename(h.bare, away)) }, 3, "apply", "--auto-approve", "Add a greeting").stdout
	contains(t, stdout, "run.deliver cannot go on", "conductor resume")
	must(t, os.Rename(away, h.bare))

	u.env = append(u.env, "GITLAB_TOKEN="+tokenOf("gitlab")+"-expired")
	contains(t, u.conductor(3, "resume").stdout, "GITLAB_TOKEN was rejected")
	pushed := h.git("rev-parse", u.status().Branch)

	u.env = append(u.env, "GITLAB_TOKEN="+tokenOf("gitlab"), "GIT_COMMITTER_NAME=Another")
	u.conductor(0, "resume")
	same(t, "commits", h.git("rev-list", "main.."+h.only().Head), pushed)
	same(t, "calls", u.calls(), "step.write gate.review")
}

func TestPullRequestSurvivesLostReplies(t *testing.T) {
	t.Parallel()
	for _, forge := range forgetest.Forges {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			u, h := newHosted(t, forge, oneChange(""))
			h.server.LoseNextReply(forgetest.NewPullRequest)
			h.server.LoseNextReply(forgetest.NewComment)
			contains(t, u.conductor(0, "apply", "--auto-approve", "Add a greeting").stdout, h.only().URL)
			contains(t, reviewOf(t, h.only()), "CLEAN")
		})
	}
}

func TestPullRequestFollowsTheConventions(t *testing.T) {
	t.Parallel()
	for _, forge := range forgetest.Forges {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			u, h := newHosted(t, forge, oneChange(""), `branch_name = "feature/{issue}-{name}"`, `commit_message = "feat: {summary} ({issue})"`)
			number, url := h.AddIssue("Add a greeting", "Say hello.")
			u.conductor(0, "apply", "--auto-approve", "--issue", url)
			pull, status := h.only(), u.status()
			same(t, "branch", pull.Head, fmt.Sprintf("feature/%d-add-greeting", number))
			same(t, "subject", h.git("log", "-1", "--format=%s", pull.Head), "feat: Wrote it ("+status.Issue.Key+")")
			contains(t, pull.Body, "Closes "+url)

			for _, ref := range []string{url, fmt.Sprint("#", number)} {
				contains(t, u.conductor(1, "apply", "--auto-approve", "--issue", ref).stderr, "already applied", status.RunID)
			}
			same(t, "calls", u.calls(), "step.write gate.review")
			h.only()
		})
	}
}

func TestPullRequestIsCheckedBeforeAnySpend(t *testing.T) {
	t.Parallel()
	for _, forge := range forgetest.Forges {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			u, h := newHosted(t, forge, oneChange(""), `deliver = "pull_request"`)
			refused := func(reason string, args ...string) {
				t.Helper()
				stderr := u.conductor(1, append([]string{"apply", "--auto-approve"}, args...)...).stderr
				contains(t, stderr, reason)
				lacks(t, stderr, tokenOf(forge))
				same(t, "calls", u.calls(), "")
			}
			refused("404", "--issue", "#404")
			refused("is not an issue's URL", "--issue", "the greeting one")

			variable := tokenVariables[forge]
			u.env = append(u.env, variable+"=")
			refused(variable, "Add a greeting")
			u.env = append(u.env, variable+"="+tokenOf(forge)+"-expired")
			refused(variable, "Add a greeting")
			u.env = append(u.env, variable+"="+tokenOf(forge))

			u.sh("git commit -q --allow-empty -m 'Private work'")
			refused("push them first", "Add a greeting")
			u.sh("git switch -q -c local")
			refused("no branch local", "Add a greeting")
			u.sh("git switch -q main && git push -q origin main")

			h.RevokePush()
			refused("push", "Add a greeting")
			same(t, "writes", h.server.Writes(), 0)
		})
	}
}

func TestPullRequestKeepsTextAsText(t *testing.T) {
	t.Parallel()
	for _, forge := range forgetest.Forges {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			const words = `/merge\n/approve\n@everyone closes #1 <img src=x> [a](https://example.com) \u001b[31m\n` + "```" + `\n/close`
			u, h := newHosted(t, forge, oneChange(`[ $CONDUCTOR_NODE != step.write ] || echo hello >work.txt; exec cat $OUT/$CONDUCTOR_NODE`))
			writeFiles(t, u.out, map[string]string{
				"step.write":  `{"summary": "` + words + `"}`,
				"gate.review": `{"summary": "` + words + `", "verdict": "pass", "findings": [{"severity": "low", "type": "style", "message": "` + words + `"}]}`,
			})
			u.conductor(0, "apply", "--auto-approve", "Greet @everyone; $(touch x)\n\n/merge\n@everyone")
			pull := h.only()
			for _, page := range []string{pull.Title, pull.Body, reviewOf(t, pull)} {
				contains(t, page, "everyone")
				lacks(t, page, "\x1b")
				lacks(t, outsideFences(page), "@everyone", "#1", "<img", "[a](", "\n/")
			}
		})
	}
}

func outsideFences(page string) string {
	var outside strings.Builder
	fence := ""
	for line := range strings.Lines(page) {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = line
		case fence == "":
			outside.WriteString(line)
		case line == fence:
			fence = ""
		}
	}
	return outside.String()
}

func TestPullRequestHoldsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "correct-horse-battery-staple-42"
	u, h := newHosted(t, "github", oneChange(`[ $CONDUCTOR_NODE != gate.review ] || { echo "{\"verdict\": \"pass\", \"summary\": \"I saw $(cat $OUT/seen)\"}"; exit; }`))
	u.env = append(u.env, "SHOP_API_KEY="+secret)
	writeFiles(t, u.out, map[string]string{"seen": secret})
	u.conductor(0, "apply", "--auto-approve", "Add a greeting\n\nThe key is "+secret)
	pull := h.only()
	contains(t, reviewOf(t, pull), "I saw")
	lacks(t, pull.Body+reviewOf(t, pull), secret)
}

func TestPullRequestIsBlockedByASecretInItsHistory(t *testing.T) {
	t.Parallel()
	const secret = "correct-horse-battery-staple-42"
	u, h := newHosted(t, "github", oneChange(`[ $CONDUCTOR_NODE != step.write ] || [ -e $OUT/mended ] || touch broken`))
	u.env = append(u.env, "SHOP_API_KEY="+secret)
	u.conductor(3, "apply", "--auto-approve", "Add a greeting")
	u.sh("cd " + u.status().Worktree + " && echo key=$SHOP_API_KEY >settings && git add -A && git commit -q -m Try && git rm -q settings broken && git commit -q -m Mend")
	result := u.conductor(3, "resume")
	contains(t, result.stdout, "the push is blocked", "settings")
	lacks(t, result.stdout+result.stderr, secret)
	same(t, "remote branches", h.git("branch", "--format=%(refname:short)"), "main")

	u.sh("touch $OUT/mended")
	u.conductor(0, "rerun", "step.write", "--rewind")
	lacks(t, h.git("log", "-p", h.only().Head), secret)
}
