//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// Each folder of testdata/stored is what a user stored, and is never written again:
// it has a bundle of each repository, an export, and the status that was printed
// then. A change of format adds a folder.

// restored clones a folder's repositories side by side, and starts in the named one.
func restored(t *testing.T, folder, repo string) (u *user, stored string) {
	t.Helper()
	stored, err := filepath.Abs(filepath.Join("testdata/stored", folder))
	must(t, err)
	bundles, err := filepath.Glob(stored + "/*.bundle")
	must(t, err)
	u = newUser(t, nil)
	for _, bundle := range bundles {
		clone := filepath.Join(u.out, strings.TrimSuffix(filepath.Base(bundle), ".bundle"))
		u.expect(0, "git", "clone", "--quiet", bundle, clone)
		u.expect(0, "git", "-C", clone, "remote", "remove", "origin")
	}
	u.dir = filepath.Join(u.out, repo)
	return u, stored
}

// facts has what a journal decides of a status, and nothing of the machine.
func facts(status *report.Status) string {
	var text strings.Builder
	fmt.Fprintln(&text, status.RunID, status.Status, status.Tier, status.Task, status.Branch, status.Commit, status.CostUSD, status.Calls)
	for _, node := range status.Nodes {
		fmt.Fprintln(&text, node.ID, node.Status, node.Attempts, node.Verdict, node.Summary, len(node.Findings))
	}
	for _, wait := range status.Waiting {
		fmt.Fprintln(&text, wait.Node, wait.Kind)
	}
	return text.String()
}

func TestStoredRunsOpenWhole(t *testing.T) {
	t.Parallel()
	for folder, repo := range map[string]string{"approval": "app", "sdlc": "app", "concerto": "policy"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			u, stored := restored(t, folder, repo)
			then := decode[report.Status](t, readFile(t, stored+"/status.json"))
			u.conductor(0, "import", stored+"/run.zip")
			same(t, "the run", facts(u.status()), facts(then))
			contains(t, u.conductor(0, "runs").stdout, then.RunID)
			u.conductor(0, "audit")
		})
	}
}

func TestAStoredRunGoesOnAndVerifies(t *testing.T) {
	t.Parallel()
	u, stored := restored(t, "approval", "app")
	u.conductor(0, "import", stored+"/run.zip")
	u.conductor(0, "approve")
	status := u.status()
	same(t, "status", status.Status, machine.Done)
	u.conductor(0, "export", u.out+"/done.zip")
	u.conductor(0, "verify", u.out+"/done.zip", "--commit", status.Commit)
}

func TestAStoredPlanRuns(t *testing.T) {
	t.Parallel()
	u, stored := restored(t, "approval", "app")
	u.conductor(3, "apply", stored+"/plan.json")
	same(t, "waiting", u.status().Waiting[0].Node, "approval.ship")
}
