//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/cmd/internal/web"
	"github.com/conductor/conductor/runtime/machine"
)

const agreeable = `
answer "step.write" { files = { "a.txt" = "One\n" } }
answer "step.write" { files = { "a.txt" = "Two\n" } }
answer "gate.review" { verdict = "pass" }`

func (s *site) decide(run string, decision web.Decision, headers ...string) (code int, text string) {
	s.Helper()
	body, err := json.Marshal(decision)
	must(s, err)
	code, text, _ = s.request("/api/runs/"+run+"/decision", string(body), headers...)
	return code, text
}

func TestPageAnswersOnlyItsOwnHostOriginAndToken(t *testing.T) {
	t.Parallel()
	u := reviewed(t, agreeable)
	u.conductor(3, "apply", "--auto-approve", "A private task")
	s, id := u.ui("conductor"), u.status().RunID
	run := fetched[view.RunPage](s, "/api/runs/%s", id)
	port, isLoopback := strings.CutPrefix(s.origin, "http://127.0.0.1:")
	if other := u.ui("conductor"); !isLoopback || len(s.token) < 26 || other.token == s.token {
		t.Fatalf("the links are %s and %s", s.link, other.link)
	}
	if runtime.GOOS == "linux" { // a server on every address would have this one too
		listener, err := net.Listen("tcp", "127.0.0.2:"+port)
		must(t, err)
		must(t, listener.Close())
	}

	change, approval := run.Needs[0].Change, web.Decision{Action: machine.Approved, Node: "approval.ship", Seen: run.Seen}
	paths := []string{
		"/api/runs", "/api/policy", "/api/figures", "/api/runs/" + id, "/api/runs/" + id + "/node?node=step.write",
		"/api/runs/" + id + "/text?node=step.write&attempt=1&kind=prompt", "/api/runs/" + id + "/diff?from=" + change.From + "&to=" + change.To,
	}
	for _, path := range paths {
		fetched[any](s, "%s", path)
	}
	for _, stranger := range [][]string{
		{"Authorization", ""},
		{"Authorization", "Bearer " + s.token[1:]},
		{"Authorization", "", "Cookie", "token=" + s.token},
		{"Origin", "http://127.0.0.1:1"},
		{"Origin", "null"},
		{"Host", "example.com:" + port, "Origin", ""},
		{"Host", "example.com:" + port, "Origin", "http://example.com:" + port},
	} {
		for _, path := range paths {
			if code, _, _ := s.request(path, "", stranger...); code != http.StatusUnauthorized && code != http.StatusForbidden {
				t.Errorf("%s with %q answers %d", path, stranger, code)
			}
		}
		s.decide(id, approval, stranger...)
	}
	s.decide(id, approval, "Origin", "")
	if decisions := u.status().Decisions; len(decisions) > 0 {
		t.Errorf("a stranger has decided: %+v", decisions)
	}

	code, page, headers := s.request("/", "", "Authorization", "", "Origin", "")
	contains(t, headers.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	if code != http.StatusOK || strings.Contains(page, s.token) || strings.Contains(page, "A private task") || headers.Get("Set-Cookie") != "" {
		t.Errorf("the page without a token answers %d, with %v", code, headers)
	}
	for path, want := range map[string]string{
		"/api/runs/nothing": "there is no run", "/api/runs/..%2Fruns%2F" + id: "there is no run",
		"/api/runs/" + id + "/text?attempt=1&node=../logs/step.write": "has no node", "/api/runs/" + id + "/diff?from=--stat&to=HEAD": "not the id of a commit",
	} {
		_, text, _ := s.request(path, "")
		contains(t, text, want)
	}
}

func TestPageDoesNotStartForAnAgent(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil) // the port is none, so a page that is not refused ends all the same
	for _, caller := range []string{"CONDUCTOR_RUN=some CONDUCTOR_NODE=step.write", "CLAUDECODE=1", "CODEX_THREAD_ID=some"} {
		if result := u.expect(1, "sh", "-c", caller+" conductor ui --port=-1"); result.stdout != "" || !strings.Contains(result.stderr, "only a person") {
			t.Errorf("with %s it prints %+v", caller, result)
		}
	}
}

func TestPageRefusesADecisionOnAStateThatHasPassed(t *testing.T) {
	t.Parallel()
	u := reviewed(t, agreeable)
	u.conductor(3, "apply", "--auto-approve", "Count")
	u.env = append(u.env, "CLAUDECODE=1") // as in the terminal of an IDE, which is a person's
	term := u.inTerminal("ui")
	u.env = u.env[:len(u.env)-1]
	s, id := term.site(), u.status().RunID
	seen := fetched[view.RunPage](s, "/api/runs/%s", id).Seen
	u.conductor(3, "reject", "--note", "Count on", "--seen", fmt.Sprint(seen))
	now := fetched[view.RunPage](s, "/api/runs/%s", id).Seen
	for decision, want := range map[web.Decision]string{
		{Action: machine.Approved, Node: "approval.ship", Seen: seen}:                                  "has moved on",
		{Action: machine.Rejected, Node: "approval.ship", Seen: seen, Ends: true}:                      "has moved on",
		{Action: machine.Approved, Node: "approval.ship"}:                                              "the state of the run",
		{Action: machine.Rejected, Node: "approval.ship", Seen: now, Note: " \n"}:                      "without a note",
		{Action: machine.Rewound, Node: "approval.ship", Seen: now}:                                    "needs an action",
		{Action: machine.Approved, Node: "--help", Seen: now}:                                          `no node "--help"`,
		{Action: machine.Approved, Node: "approval.ship", Seen: now, Note: strings.Repeat("a", 1<<17)}: "64 KiB",
	} {
		if code, text := s.decide(id, decision); code == http.StatusOK || !strings.Contains(text, want) {
			t.Errorf("%.100v answers %d: %s", decision, code, text)
		}
	}
	const note = "-run=x --chdir=/ $(false)\n--"
	if code, text := s.decide(id, web.Decision{Action: machine.Approved, Node: "approval.ship", Seen: now, Note: note}); code != http.StatusOK {
		t.Fatal(text)
	}
	if status := u.awaitStop(); status.Status != machine.Done || len(status.Decisions) != 2 || status.Decisions[1].Note != note {
		t.Errorf("the run is %s after %+v", status.Status, status.Decisions)
	}
}

func TestPageShowsAllOfALongTranscriptOrDiffInParts(t *testing.T) {
	t.Parallel()
	var lines strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&lines, "++ %d %s\n", i, strings.Repeat("€", i%60))
	}
	long := lines.String() + strings.Repeat("€", 5000) + "\n"
	u := reviewed(t, fmt.Sprintf("answer \"step.write\" { files = { \"a b.txt\" = %q, \"z\" = \"\" } }\nanswer \"*\" { verdict = \"pass\" }", long))
	writeFiles(t, u.out, map[string]string{"long": long, "script": "cat $OUT/long"})
	u.conductor(3, "apply", "--auto-approve", "Count")
	s, id := u.ui("conductor"), u.status().RunID

	const transcript = "/api/runs/%s/text?node=step.warm&attempt=1&at=%d"
	var whole string
	for part := new(web.Text); whole == "" || part.To < part.Size; whole += part.Text {
		if part = fetched[web.Text](s, transcript, id, part.To); len(part.Text) > 65<<10 {
			t.Fatalf("a part has %d bytes", len(part.Text))
		}
	}
	if end := fetched[web.Text](s, transcript, id, -1); whole != long || end.From == 0 || end.Text != long[end.From:] {
		t.Errorf("the parts have %d bytes of %d, and the last starts at %d", len(whole), len(long), end.From)
	}

	change := fetched[view.RunPage](s, "/api/runs/%s", id).Needs[0].Change
	added, diff := "", &web.Diff{}
	for page := range 3 {
		diff = fetched[web.Diff](s, "/api/runs/%s/diff?from=%s&to=%s&page=%d", id, change.From, change.To, page)
		for _, row := range diff.Rows {
			if row.Kind == "added" {
				added += strings.Repeat("\n", min(1, row.New)) + row.Text
			}
		}
	}
	if files := fmt.Sprint(diff.Files); added+"\n" != "\n"+long || diff.Pages != 3 || files != "[{a b.txt 2501 0 0} {z 0 0 2}]" {
		t.Errorf("%d pages have %d bytes of %d, and the files %s", diff.Pages, len(added), len(long), files)
	}

	b := newBrowser(t)
	b.open(s.link)
	b.show("run=" + id + "&node=step.warm&part=transcript")
	b.await(".log", "++ 2499 ")
	b.choose(`[data-key="« Start"]`)
	b.await(".log", "++ 0 ")
	b.choose(`.needs [data-key=on]`)
	b.await(".needs .diff", "Page 2 of 3", "++ 1500 ")
}

func TestReportHasNoSecretAndTranscriptsOnlyOnRequest(t *testing.T) {
	t.Parallel()
	const given = "made-up-9f8e7d6c5b4a"
	shaped := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	u := reviewed(t, agreeable)
	u.sh(fmt.Sprintf("printf 'one %s\\ntwo %s\\n' >a.txt && git add a.txt && git commit -qm Leak", given, shaped))
	u.env = append(u.env, "SERVICE_TOKEN="+given)
	writeFiles(t, u.out, map[string]string{"script": "echo warming; echo up"})
	u.conductor(3, "apply", "--auto-approve", "Configure")
	full := readFile(t, strings.TrimSpace(u.conductor(0, "report", "--transcripts").stdout))
	contains(t, full, "one [redacted]", "two [redacted]", `warming\nup`, "Write it well.")
	brief := readFile(t, decode[struct{ File string }](t, u.conductor(0, "report", "--json").stdout).File)
	for _, private := range []string{given, shaped, "warming", "Write it well.", u.dir} {
		if strings.Contains(brief, private) {
			t.Errorf("the report has %q", private)
		}
	}
	contains(t, u.conductor(1, "report", "--out", "missing/run.html").stderr, "write missing/run.html")
}
