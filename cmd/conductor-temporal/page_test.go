//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/machine"
)

// page is a running `conductor ui`.
type page struct {
	testing.TB
	origin, token string
}

func (p *person) opensPage(flags ...string) page {
	p.Helper()
	server, err := startDaemon(p.command("conductor", append([]string{"ui"}, flags...)...), p.dir+"/../ui.log")
	must(p, err)
	p.Cleanup(func() { server.stop(syscall.SIGKILL) })
	var link []string
	must(p, server.await(func() bool {
		link = regexp.MustCompile(`(http://\S+)/#token=(\S+)\n`).FindStringSubmatch(server.printed())
		return link != nil
	}))
	return page{p.TB, link[1], link[2]}
}

// ask gets what is under /api/runs or, with a body, posts to it.
func (p page) ask(path, body string) (text string, behind bool) {
	p.Helper()
	method := map[bool]string{true: "GET", false: "POST"}[body == ""]
	request, err := http.NewRequestWithContext(p.Context(), method, p.origin+"/api/runs"+path, strings.NewReader(body))
	must(p, err)
	request.Header = http.Header{"Authorization": {"Bearer " + p.token}, "Origin": {p.origin}}
	response, err := http.DefaultClient.Do(request)
	must(p, err)
	defer response.Body.Close() //nolint:errcheck // it was only read
	answer, err := io.ReadAll(response.Body)
	if must(p, err); response.StatusCode != http.StatusOK {
		p.Fatalf("%s %s: %s", method, path, answer)
	}
	return string(answer), response.Header.Get("Conductor-Behind") != ""
}

func TestPageShowsTheWorkOfAnotherMachineAndSaysWhenItIsCutOff(t *testing.T) {
	t.Parallel()
	p := shared.get(t).author(t, steps(`
step "write" { agent = agent.writer }
approval "ship" {}`), `echo "thinking it over" >&2`+writeOrPass)
	p.applies(3)
	other := p.colleague()
	other.does(0, "status") // which makes a mirror of this run, and of no other test's
	site := other.opensPage()

	var run view.RunPage
	text, _ := site.ask("/"+p.run, "")
	must(t, json.Unmarshal([]byte(text), &run))
	if run.Status != machine.Waiting || run.Needs[0].Change == nil {
		t.Fatalf("the page has %s", text)
	}
	for path, want := range map[string]string{
		fmt.Sprintf("/diff?from=%s&to=%s", run.Needs[0].Change.From, run.Needs[0].Change.To): "step.write.txt",
		"/text?node=step.write&attempt=1&kind=prompt":                                        "Do the task",
		"/text?node=step.write&attempt=1&kind=transcript":                                    "thinking it over",
	} {
		text, _ := site.ask("/"+p.run+path, "")
		says(t, text, want)
	}

	isBehind := func() bool { _, behind := site.ask("/"+p.run, ""); return behind }
	other.shell(fmt.Sprintf(`git config "url.$PWD/../nowhere.insteadOf" %s/remotes/app`, p.root))
	p.awaits("the page say that it is behind", isBehind)
	other.shell(`git config --remove-section "url.$PWD/../nowhere"`)
	p.awaits("the page catch up", func() bool { return !isBehind() })
}
