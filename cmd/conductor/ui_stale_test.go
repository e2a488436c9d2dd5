//go:build unix

package main

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/cmd/internal/web"
	"github.com/conductor/conductor/runtime/machine"
)

func TestPageApprovesNoEditByHandUntilItHasShownIt(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]string{
		"worktree": `echo Unseen >"$WORKTREE/b.txt"`,
		"branch":   `git switch -q "$BRANCH" && echo Unseen >b.txt && git add b.txt && git commit -qm Edit && git switch -q -`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := reviewed(t, agreeable)
			u.conductor(3, "apply", "--auto-approve", "Count")
			s, status := u.ui("conductor"), u.status()
			approve := func() (int, string) {
				seen := fetched[view.RunPage](s, "/api/runs/%s", status.RunID).Seen
				return s.decide(status.RunID, web.Decision{Action: machine.Approved, Node: "approval.ship", Seen: seen})
			}
			u.sh(fmt.Sprintf("WORKTREE=%q BRANCH=%q; %s", status.Worktree, status.Branch, edit))
			for range 2 {
				_, refusal := approve()
				contains(t, refusal, "edits by hand", "conductor resume")
			}
			if decisions := u.status().Decisions; len(decisions) > 0 {
				t.Fatalf("a refusal has recorded %+v", decisions)
			}

			u.conductor(3, "resume")
			change := fetched[view.RunPage](s, "/api/runs/%s", status.RunID).Needs[0].Change
			contains(t, fmt.Sprint(fetched[web.Diff](s, "/api/runs/%s/diff?from=%s&to=%s", status.RunID, change.From, change.To).Rows), "One", "Unseen")
			if code, text := approve(); code != http.StatusOK {
				t.Fatal(text)
			}
			if ended := u.awaitStop().Status; ended != machine.Done {
				t.Errorf("the run is %s", ended)
			}
			u.expect(0, "git", "diff", "--exit-code", change.To, status.Branch)
		})
	}
}

func TestPageAsksAboutWhatItShowsAndSaysWhenThatIsOld(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), reviewed(t, fmt.Sprintf(`
answer "step.write" { files = { "a.txt" = %q } }
answer "step.write" { files = { "a.txt" = "Short\n" } }
answer "gate.review" { verdict = "pass" }`, strings.Repeat("Long\n", 1001)))
	u.conductor(3, "apply", "--auto-approve", "Count")
	s := u.ui("conductor")
	b.open(s.link + "&run=" + u.status().RunID)
	b.choose(`.needs [data-key=on]`)
	b.await(".needs .diff", "Page 2 of 2")
	b.write("Shorter")
	b.choose("button[value=rejected]")
	b.await(".needs [data-row=added]", "Short") // the new diff has no second page

	const approval = `all("button[value=approved]:enabled")`
	b.awaitThat("%s.length", approval)
	if evaluate[bool](b, `%s.some(button => button.dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true})))`, approval) {
		t.Fatal("the second half of a double click approves")
	}

	// The page's patience is cut short, from the next request on.
	evaluate[bool](b, `new Promise(done => {
		const later = setTimeout;
		setTimeout = (then, delay) => (delay > 5000 && done(true), later(then, Math.min(delay, 1000)));
	})`)
	must(t, s.process.Signal(syscall.SIGSTOP))
	b.await("[role=alert]", "out of date")
	b.awaitThat("!%s.length", approval)
	must(t, s.process.Signal(syscall.SIGCONT))
	b.awaitThat(`!all("[role=alert]").length && %s.length`, approval)
}

func TestReportOfARunningRunDoesNotAge(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), reviewed(t, agreeable)
	writeFiles(t, u.out, map[string]string{"script": hold + "echo warming up; hold go"})
	u.conductor(0, "apply", "--auto-approve", "--detach", "Count")
	_, lines := u.watcher("--json")
	awaitLine(u, lines, `"node":"step.warm"`)
	b.open("file://" + strings.TrimSpace(u.conductor(0, "report").stdout))
	const times = `text(".tiles, .working")`
	then := evaluate[string](b, times)
	evaluate[bool](b, `{ const now = Date.now; Date.now = () => now() + 86400e3 } true`)
	b.show("tab=timeline")
	if later := evaluate[string](b, times); later != then || !strings.Contains(then, "step.warm") {
		t.Errorf("the report says %q, and a day later %q", then, later)
	}
}
