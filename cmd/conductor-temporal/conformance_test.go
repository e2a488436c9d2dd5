//go:build unix

package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// scenario is a story that must go the same way on both drivers.
type scenario struct {
	// repos are examples. With none, the project is app, with this policy and script.
	repos          []string
	policy, script string
	play           func(*person)
	// sleeps is for one that mostly waits, and long for one that runs only under -long.
	sleeps, long bool
}

const reviewed = `
gate "review" {
  mode  = { only = "blocking" }
  judge = agent.critic
  check "sound" { run = "test ! -e broken" }
}
`

const writeOrPass = `
case $CONDUCTOR_NODE in
*gate.*) echo '{"verdict": "pass", "cost_usd": 0.5}' ;;
*) echo "$CONDUCTOR_ATTEMPT" >>"$CONDUCTOR_NODE.txt"; echo '{"cost_usd": 0.25}' ;;
esac`

var twoRepositories = `
tier "only" { workflow = workflow.main }
repo "api" { path = "../api" }
repo "client" { path = "../client" }` + steps(`
each "part" {
  items  = ["api", "client"]
  key    = each.value
  repo   = each.value
  result = "separate"
  step "list" {
    run    = "git ls-files >list.txt"
    writes = ["list.txt"]
  }
}`)

var long = flag.Bool("long", false, "also play the long scenarios of TestConformance")

var scenarios = map[string]scenario{
	"std/sdlc": {repos: []string{"wordcount"}, play: func(p *person) {
		says(p, p.applies(0, "--task-file", "task.md"), "for the task's tier", "is done")
		p.does(0, "verify")
	}},
	"std/concerto": {repos: []string{"policy", "api", "client"}, long: true, play: func(p *person) {
		says(p, p.applies(3, "--task-file", "task.md"), "has 5 items", "AC4 has no test")
		p.does(0, "verify", "--commit", "conductor/"+p.run+"/checkout")
		p.does(2, "verify", "--commit", "conductor/"+p.run+"/code-flag")
	}},
	"two repositories": {repos: []string{"policy", "api", "client"}, play: func(p *person) {
		p.shell("git rm -q *.hcl")
		must(p, os.WriteFile(p.dir+"/conductor.hcl", []byte(twoRepositories), 0o644))
		p.shell("cd ../client && echo unpushed >base.txt && git add -A && git commit -q -m Base")
		p.applies(0)
		equal(p, "the client's file", p.shell("git -C ../client show conductor/"+p.run+"/client:list.txt | grep -x base.txt"), "base.txt")
	}},
	"a fix loop, a rejection, an edit by hand and a rerun": {
		policy: reviewed + steps(`
step "left" {
  agent  = agent.writer
  writes = ["step.left.txt", "broken"]
}
step "right" {
  agent  = agent.writer
  writes = ["step.right.txt"]
}
gate "review" { fix = step.left }
approval "ship" { fix = step.right }`),
		script: `case $CONDUCTOR_NODE.$CONDUCTOR_ATTEMPT in step.left.1) touch broken ;; step.left.*) rm -f broken ;; esac` + writeOrPass,
		play: func(p *person) {
			p.applies(3)
			equal(p, "fix cycles", p.status().Find("gate.review").FixCycles, 1)
			says(p, p.does(1, "answer", "yes"), "waiting to be answered")
			p.does(3, "reject", "--note", "Once more")
			p.shell("git switch -q " + p.status().Branch + " && echo mine >mine.txt && git add -A && git commit -q -m Mine && git switch -q main")
			says(p, p.does(3, "resume"), "Your edits are now part of the run")
			p.does(0, "approve")
			p.does(3, "rerun", "right")
			p.does(0, "approve")
			equal(p, "the files", p.shell("b="+p.status().Branch+"; echo $(git show $b:mine.txt $b:step.right.txt)"), "mine 1 2 3")
			p.does(0, "verify")
		},
	},
	"a question, a failure and an override": {
		policy: reviewed + steps(`
step "ask" {
  agent   = agent.writer
  retries = 0
}
gate "review" {}`),
		script: `case $CONDUCTOR_NODE.$CONDUCTOR_ATTEMPT in
step.ask.1) echo '{"question": "Which?"}'; exit ;;
step.ask.2) echo half >half.txt; exit 1 ;;
step.ask.3) touch broken ;;
esac` + writeOrPass,
		play: func(p *person) {
			says(p, p.applies(3), "Which?")
			p.does(3, "answer", "That one")
			equal(p, "the saved work", p.shell("git show "+p.status().SavedRefs[0]+":half.txt"), "half")
			p.does(3, "resume")
			says(p, p.does(1, "approve"), "override")
			p.does(0, "approve", "--note", "It is meant to be")
			p.does(2, "verify", "--strict")
		},
	},
	"a budget and a usage limit": {
		sleeps: true,
		policy: steps(`
step "a" { agent = agent.reader }
step "b" { agent = agent.reader }
step "c" { agent = agent.reader }`),
		script: `if mkdir $mark.limited 2>/dev/null; then
  at=$(($(date +%s) + 12)); echo $at >$mark.until
  echo "{\"error\": {\"kind\": \"usage_limit\", \"resets_at\": \"$(date -u -d @$at +%FT%TZ 2>/dev/null || date -u -r $at +%FT%TZ)\"}}"
else
  test $(date +%s) -ge $(cat $mark.until) || echo $CONDUCTOR_NODE >>$mark.early
  echo '{"cost_usd": 0.6}'
fi`,
		play: func(p *person) {
			says(p, p.applies(3, "--parallelism", "1", "--budget", "1"), "met a usage limit", "has spent $1.20")
			equal(p, "calls during the pause", p.marked("early"), "")
			p.does(0, "resume", "--budget", "2")
			equal(p, "calls", p.calls(), "step.a step.a step.b step.c")
		},
	},
	"a panel of two executors": {
		policy: `
executor "second" {
  kind    = "command"
  command = ["sh", "-c", "cat >/dev/null; echo $WORKER >>$OUT/$CONDUCTOR_RUN.second; . ./agent.sh"]
}
panel "pair" {
  member "a" {}
  member "b" { executor = executor.second }
}
gate "review" {
  mode  = { only = "blocking" }
  judge = agent.critic
  panel = panel.pair
}` + steps(`
step "build" { agent = agent.writer }
gate "review" { fix = step.build }`),
		script: `if [ $CONDUCTOR_NODE = gate.review ] && ! grep -q 2 step.build.txt; then
  echo '{"verdict": "fail", "findings": [{"severity": "high", "path": "step.build.txt", "message": "It lacks a second line"}]}'; exit
fi` + writeOrPass,
		play: func(p *person) {
			says(p, p.applies(0), "confirmed, 2 of 2")
			if p.engine == "temporal" {
				equal(p, "the workers of executor.second", p.marked("second"), "two\ntwo")
			}
		},
	},
	"a fan-out and an adopted policy": {
		policy: steps(`
each "part" {
  items = ["a", "b", "c"]
  step "write" { agent = agent.writer }
}
approval "ship" {}`),
		script: writeOrPass,
		play: func(p *person) {
			p.applies(3)
			p.shell(`sed -i.bak 's/^approval "ship".*/&\nstep "tag" {\nrun = "echo tagged"\n}/' conductor.hcl`)
			p.does(3, "resume", "--adopt-policy")
			p.does(0, "approve")
			says(p, p.does(0, "logs", "tag"), "tagged\n")
		},
	},
}

// outcome lists all of a run that may not depend on its driver.
func (p *person) outcome() (facts []string) {
	status := p.status()
	facts = append(facts, fmt.Sprint(status.Status, status.Tier, status.Calls, status.CostUSD, len(status.Waiting), len(status.Decisions)))
	facts = append(facts, p.shell("ls "+status.Dir+" | grep -x -e record.json -e plan.md || true"))
	for _, node := range status.Nodes {
		facts = append(facts, fmt.Sprint(node.ID, " ", node.Status, " ", node.Verdict, node.Attempts, node.FixCycles, node.Checks, len(node.Findings), " ", node.CheckedTree))
	}
	repos, err := filepath.Glob(p.dir + "/../*/.git")
	must(p, err)
	for _, repo := range repos {
		trees := p.shell("git --git-dir " + repo + " for-each-ref --format='%(refname:lstrip=4) %(tree)' refs/heads/conductor/")
		facts = append(facts, strings.Split(trees, "\n")...)
	}
	return facts
}

func TestConformance(t *testing.T) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		if scenarios[name].long && !*long {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if scenarios[name].sleeps {
				t.Parallel()
			} else {
				takeTurn(t)
			}
			story, f := scenarios[name], shared.get(t)
			outcomes := make([][]string, 2)
			played := t.Run("on", func(t *testing.T) {
				for i, engine := range []string{"local", "temporal"} {
					t.Run(engine, func(t *testing.T) {
						t.Parallel()
						var p *person
						if story.repos == nil {
							p = f.author(t, story.policy, story.script)
						} else {
							p = f.person(t, story.repos...)
						}
						p.engine = engine
						story.play(p)
						outcomes[i] = p.outcome()
					})
				}
			})
			if diff := cmp.Diff(outcomes[0], outcomes[1]); played && diff != "" {
				t.Errorf("the drivers differ (-local +temporal):\n%s", diff)
			}
		})
	}
}
