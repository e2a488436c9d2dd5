//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
)

func TestNothingSecretLeavesAWorkerAndNothingPlainReachesTheRemote(t *testing.T) {
	t.Parallel()
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	p := f.author(t, `
variable "password" { sensitive = true }`+steps(`
step "talk" {
  run = "echo confidential output, $${#GIVEN} letters: $GIVEN"
  env = { GIVEN = var.password }
}
step "write" { agent = agent.writer }
step "leak" {
  run     = "echo $GIVEN >leak.txt"
  env     = { GIVEN = var.password }
  writes  = ["leak.txt"]
  after   = [step.write]
  retries = 0
}`), `echo confidential work >work.txt; echo "key: $ANTHROPIC_API_KEY $CONDUCTOR_TEMPORAL_KEY" >&2; echo '{"summary": "A confidential summary"}'`)
	p.shell("echo 'A confidential task' >../task.md && echo confidential base >base.txt && git add -A && git commit -q -m Unpushed")
	before := p.shell("git ls-remote origin")
	says(t, p.applies(3, "--task-file", "../task.md"), "secret")
	says(t, p.does(0, "logs"), "confidential output, 31 letters", "key: ")

	const everyObject = " cat-file --batch --batch-all-objects"
	secrets := []string{"not " + password, "not " + modelKey, "not " + forgeToken, "not " + sharedKey}
	says(t, p.shell("git -C "+f.root+"/one/app"+everyObject), password) // the refused work is kept there
	says(t, p.shell("git"+everyObject+"; find "+p.status().Dir+" -type f | xargs cat"), append(secrets, "confidential work")...)
	says(t, p.shell("git -C "+f.root+"/remotes/app"+everyObject), append(secrets, "not confidential")...)
	var stored []byte
	for _, history := range p.histories() {
		encoded, err := proto.Marshal(history)
		must(t, err)
		stored = append(stored, encoded...)
	}
	says(t, string(stored), append(secrets, "step.leak", "not confidential")...)

	added := slices.DeleteFunc(strings.Split(p.shell("git ls-remote origin"), "\n"), func(line string) bool { return strings.Contains(before, line) })
	if equal(t, "the refs that changed", len(added), 1); len(added) == 1 {
		says(t, added[0], "refs/conductor/"+p.run+"/relay/turns")
	}

	outsider := p.colleague()
	outsider.environ = append(outsider.environ, "CONDUCTOR_TEMPORAL_KEY="+strings.Repeat("x", 32))
	says(t, outsider.does(1, "status"), "was not sealed with this CONDUCTOR_TEMPORAL_KEY")
	says(t, outsider.applies(1), "no worker serves")
}

func TestAlteredRecordIsRefused(t *testing.T) {
	takeTurn(t)
	f := ownFleet(t, shared.get(t).server)
	f.worker(t, "one")
	p := f.author(t, steps(`approval "ship" {}`), "")
	p.applies(3)
	turns, remote := "refs/conductor/"+p.run+"/relay/turns", "cd "+f.root+"/remotes/app && "
	latest := p.shell(remote + "git rev-parse " + turns)

	p.shell(remote + "git update-ref " + turns + " " + latest + "~")
	says(t, p.does(1, "approve"), "rejected")
	p.shell(remote + "git update-ref " + turns + " $(git commit-tree -p " + latest + " -m again " + latest + "~^{tree})")
	says(t, p.colleague().does(1, "status"), "has been altered")
	p.shell(remote + "git update-ref " + turns + " " + latest)
	p.does(0, "approve")
}
