//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// person is someone at a machine of their own, which has no key of a model or a forge.
type person struct {
	testing.TB
	*fleet
	dir, engine string
	environ     []string
	// run is the one that their commands are about.
	run string
}

// person gives someone clones of the repositories, and puts them in the first.
func (f *fleet) person(tb testing.TB, repos ...string) *person {
	tb.Helper()
	home := scratch(tb)
	must(tb, f.clone(home, repos...))
	return &person{TB: tb, fleet: f, dir: filepath.Join(home, repos[0]), engine: "temporal", environ: f.env(home)}
}

// colleague has a fresh clone, and knows only the run's id.
func (p *person) colleague() *person {
	other := p.person(p.TB, filepath.Base(p.dir))
	other.run = p.run
	return other
}

// withoutSandbox is the same person, with no sandbox on PATH and no leave to do without.
func (p *person) withoutSandbox() *person {
	p.Helper()
	bin := scratch(p)
	for _, name := range []string{"conductor", "conductor-temporal", "git"} {
		program, err := exec.LookPath(name)
		must(p, err)
		must(p, os.Symlink(program, filepath.Join(bin, name)))
	}
	same := *p
	same.environ = slices.Concat(p.environ, []string{"PATH=" + bin, "CONDUCTOR_UNCONFINED="})
	return &same
}

// cast is the part of a policy that the tests share. Its executor notes each call, and runs agent.sh.
const cast = `
tier "only" { workflow = workflow.main }
executor "default" {
  kind    = "command"
  command = ["sh", "-c", "cat >/dev/null; echo $CONDUCTOR_NODE $WORKER >>$OUT/$CONDUCTOR_RUN.calls; . ./agent.sh"]
}
artifact "code" {}
agent "writer" {
  writes   = ["**"]
  produces = [artifact.code]
}
agent "reader" {}
agent "critic" {}
`

// author commits a policy and its agents' script in app, and does not push them.
func (f *fleet) author(tb testing.TB, policy, script string) *person {
	tb.Helper()
	p := f.person(tb, "app")
	must(tb, os.WriteFile(p.dir+"/conductor.hcl", []byte(cast+policy), 0o644))
	must(tb, os.WriteFile(p.dir+"/agent.sh", []byte("mark=$OUT/$CONDUCTOR_RUN\n"+script+"\n"), 0o644))
	p.shell("git add -A && git commit -q -m 'Add a policy'")
	return p
}

// steps is a workflow of one phase.
func steps(body string) string {
	return "\nworkflow \"main\" {\n  phase \"build\" {\n" + body + "\n  }\n}\n"
}

func (p *person) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.dir, p.environ
	return cmd
}

// exits returns stdout, and then both streams.
func (p *person) exits(code int, name string, args ...string) (stdout, all string) {
	p.Helper()
	var out, log strings.Builder
	cmd := p.command(name, args...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != code {
		p.Fatalf("%s %q: %v, want exit code %d\n%s%s", name, args, err, code, &log, &out)
	}
	return strings.TrimSpace(out.String()), log.String() + out.String()
}

func (p *person) shell(script string) string {
	p.Helper()
	out, _ := p.exits(0, "sh", "-c", script)
	return out
}

// does runs a command of conductor's on the person's run, and returns all that it printed.
func (p *person) does(code int, args ...string) string {
	p.Helper()
	_, all := p.exits(code, "conductor", append(args, "--run", p.run)...)
	return all
}

func (p *person) applyArgs(args []string) []string {
	if !slices.Contains(args, "--task-file") {
		args = append(args, "Do the task")
	}
	return append([]string{"apply", "--auto-approve", "--engine", p.engine}, args...)
}

var runID = regexp.MustCompile(`\d{8}-\d{6}-[0-9a-f]{4}`)

// applies starts a run, and follows it until it stops.
func (p *person) applies(code int, args ...string) string {
	p.Helper()
	_, all := p.exits(code, "conductor", p.applyArgs(args)...)
	p.run = runID.FindString(all)
	return all
}

// detaches starts a run, and leaves it.
func (p *person) detaches(args ...string) {
	p.Helper()
	p.run, _ = p.exits(0, "conductor", p.applyArgs(append(args, "--detach"))...)
}

func (p *person) status() (status *report.Status) {
	p.Helper()
	out, _ := p.exits(0, "conductor", "status", "--json", "--run", p.run)
	must(p, json.Unmarshal([]byte(out), &status))
	return status
}

func (p *person) events() []machine.Event {
	p.Helper()
	var log struct{ Events []machine.Event }
	out, _ := p.exits(0, "conductor", "logs", "--json", "--run", p.run)
	must(p, json.Unmarshal([]byte(out), &log))
	return log.Events
}

// isNotCharged makes sure that a node's first job ends, in the journal, before an outage did.
func (p *person) isNotCharged(node string, outageEnd time.Time) {
	p.Helper()
	events := p.events()
	at := slices.IndexFunc(events, func(event machine.Event) bool { return event.Type == machine.WorkEnded && event.Node == node })
	if at < 0 || events[at].Time.After(outageEnd) {
		p.Errorf("the outage counts as time that %s worked", node)
	}
}

// marked returns what the run's agents have written to $mark.NAME.
func (p *person) marked(name string) string {
	text, _ := os.ReadFile(p.root + "/out/" + p.run + "." + name) // they may not have yet
	return strings.TrimSpace(string(text))
}

func (p *person) marks(name string) {
	p.Helper()
	must(p, os.WriteFile(p.root+"/out/"+p.run+"."+name, []byte("set"), 0o644))
}

// calls lists the nodes whose agents have been started, in order.
func (p *person) calls() string {
	var nodes []string
	for line := range strings.Lines(p.marked("calls")) {
		nodes = append(nodes, strings.Fields(line)[0])
	}
	return strings.Join(nodes, " ")
}

func (p *person) awaits(what string, holds func() bool) {
	p.Helper()
	deadline := time.Now().Add(patience)
	for asked := time.Now(); !holds(); asked = time.Now() {
		if asked.After(deadline) {
			p.Fatalf("never saw %s\n%s", what, p.does(0, "logs"))
		}
		time.Sleep(max(50*time.Millisecond, 3*time.Since(asked))) // asking must leave the machine time to make it so
	}
}

func (p *person) awaitsMark(name string) string {
	p.Helper()
	p.awaits("the mark "+name, func() bool { return p.marked(name) != "" })
	return p.marked(name)
}

// says fails the test unless the text has each part or, for one that begins with "not ", lacks it.
func says(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if bare, unwanted := strings.CutPrefix(part, "not "); strings.Contains(text, bare) == unwanted {
			tb.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s is %v, want %v", what, got, want)
	}
}
