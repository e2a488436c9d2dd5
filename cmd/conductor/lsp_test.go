//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const importsSDLC = "import \"std/sdlc\" {}\n"

func TestEditorSeesDiagnosticsOfUnsavedBuffers(t *testing.T) {
	t.Parallel()
	const root, part = importsSDLC + "import \"my parts/é.hcl\" {}\nexecutor \"gpt\" { kind = \"codex\" }\n", "my parts/é.hcl"
	const partText = "override \"agent\" \"builder\" { executor = executor.gpt }\n"
	e := newUser(t, map[string]string{"conductor.hcl": root, part: partText}).editor()
	expect := func(name, text, wrong, message string) {
		t.Helper()
		found := e.diagnostics(name).Diagnostics
		if wrong == "" && len(found) == 0 {
			return
		} else if len(found) != 1 || found[0].Range.within(text) != wrong {
			t.Fatalf("%s: want %q marked, got %+v", name, wrong, found)
		}
		contains(t, found[0].Message, message)
	}

	// An edit to one file breaks another, which is not open, and then mends it.
	e.set("conductor.hcl", strings.Replace(root, "gpt", "gtp", 1))
	expect(part, partText, "executor.gpt", "Unknown executor")
	e.set("conductor.hcl", root)
	expect(part, partText, "", "")

	windows := "# 😀\r\n\r\noverride \"agent\" \"builder\" { /* é😀 */ modl = \"opus\" }\r\n"
	e.set(part, windows)
	expect(part, windows, "modl", `Did you mean "model"?`)
	must(t, e.conn.Notify(context.Background(), "textDocument/didClose", object{"textDocument": object{"uri": e.uri(part)}}))
	delete(e.versions, part)
	expect(part, partText, "", "")

	const unsaved = "notify \"chat\" {\n  on = [\"don\"]\n  command = \"true\"\n}\n"
	e.set("new.conductor.hcl", unsaved)
	expect("new.conductor.hcl", unsaved, `"don"`, `"done"`)

	// Another tool's file is held only to HCL's syntax.
	e.set("bake.hcl", "target \"app\" {}\n")
	expect("bake.hcl", "", "", "")
	e.set("bake.hcl", "target \"app\" {\n")
	expect("bake.hcl", "target \"app\" {\n", "{", "never closed")
}

func TestEditorTakesAPolicyFolderAndVariables(t *testing.T) {
	t.Parallel()
	const team = "variable \"team\" { type = string }\n"
	u := newUser(t, map[string]string{"policy/main.hcl": importsSDLC, "policy/team.hcl": team})
	for flags, want := range map[string]int{"": 0, "--policy policy": 1, "--policy policy --var team=core": 0} {
		e := u.editor(strings.Fields(flags)...)
		e.set("policy/team.hcl", team)
		same(t, "diagnostics with "+flags, len(e.diagnostics("policy/team.hcl").Diagnostics), want)
	}
}

func TestEditorAndShellNeverFetch(t *testing.T) {
	t.Parallel()
	shared := newUser(t, map[string]string{"team.hcl": importsSDLC + "agent \"mine\" {}\n"})
	policy := fmt.Sprintf("import \"git::file://%s?ref=%s\" {}\n", shared.dir, strings.TrimSpace(shared.sh("git rev-parse HEAD")))
	u := newUser(t, map[string]string{"conductor.hcl": policy})
	tiers := func() string { return u.conductor(0, "__complete", "plan", "--tier", "").stdout }
	if offered := tiers(); strings.Contains(offered, "minor") {
		t.Errorf("completion has fetched the import: %s", offered)
	}
	e := u.editor()
	e.set("conductor.hcl", policy)
	contains(t, fmt.Sprint(e.diagnostics("conductor.hcl")), "Fetch it with: conductor validate")

	u.conductor(0, "validate")
	contains(t, tiers(), "minor")
	for _, marked := range []string{strings.Replace(policy, "git::", "git‸::", 1), policy + "shaper { agent = agent.‸mine }"} {
		var found []struct{ URI string }
		if e.ask("definition", "conductor.hcl", marked, &found); len(found) != 1 {
			t.Fatalf("%s leads to %v", marked, found)
		}
		contains(t, readFile(t, strings.TrimPrefix(found[0].URI, "file://")), `agent "mine"`)
	}
}

const editedPolicy = `
variable "strict" {
  description = "Whether to be strict."
  default     = true
}
locals { team = "core" }
tier "small" { max_score = 2 }
artifact "plan" { type = object({ risky = bool }) }
agent "planner" {
  produces = [artifact.plan]
  mode "quick" {}
}
gate "review" {}
`

func inStep(text string) string {
	return editedPolicy + "workflow \"main\" {\n  phase \"build\" {\n    step \"plan\" { agent = agent.planner }\n    step \"next\" {\n      " + text
}

// No case parses, and each has a server that has seen no other text of the file.
func TestEditorCompletes(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	cases := []struct{ text, wanted, unwanted string }{
		{"wor‸", "workflow import override", "step"},
		{`import "‸`, "std/sdlc std/concerto prompts", "conductor.hcl"},
		{importsSDLC + `override "‸`, "gate agent executor", "intent step"},
		{importsSDLC + `override "gate" "po‸"`, "post_qa verify", "builder"},
		{importsSDLC + "override \"workflow\" \"full\" {\n  phase \"‸", "implementation", "verify"},
		{importsSDLC + "override \"gate\" \"verify\" {\n  mode = { ‸", "minor major", "blocking"},
		{importsSDLC + "override \"gate\" \"verify\" {\n  mode = { minor = \"‸", "blocking skip", "minor"},
		{"executor \"x\" {\n  kind = ‸", "codex claude", "length"},
		{"executor \"x\" {\n  ‸\n  kind = \"codex\"\n", "billing fallback", "kind"},
		{"executor \"x\" {\n  kind = \"command\"\n  ‸", "command", "billing"},
		{"gate \"g\" {\n  check \"c\" {\n    use = \"all_assigned\"\n    w‸", "wanted given timeout", "billing"},
		{"gate \"g\" {\n  check \"c\" {\n    use = \"‸", "all_assigned", "claude"},
		{"hook \"h\" {\n  on = [\"task\", \"‸", "dispatch", "done"},
		{"repo \"r\" {\r\n  /* 😀 */ squash = ‸", "true false", "length"},
		{inStep("‸"), "agent run use", "before phases"},
		{inStep("agent = agent.‸"), "agent.planner", "step.plan"},
		{inStep("agent = agent.planner\n mode = \"‸"), "quick", "blocking"},
		{inStep("from = [‸"), "step.plan", "step.next"},
		{inStep("timeout = ‸"), "var.strict local.team tier.name format", "artifact.plan task.criteria"},
		{inStep("prompt = \"é ${step.plan.plan.‸"), "step.plan.plan.risky artifact.task", "agent.planner"},
		{inStep("prompt = file(\"prompts/‸"), "prompts/a.md", "format"},
		{inStep("prompt = \"plain te‸"), "", "format var.strict"},
		{inStep("# a comment ‸"), "", "agent"},
		{inStep("}\n gate ‸"), "review", "planner"},
	}
	for i := range cases {
		files[fmt.Sprint(i, "/prompts/a.md")] = "Go."
	}
	e := newUser(t, files).editor()
	for i, c := range cases {
		var items []struct{ Label string }
		name := fmt.Sprint(i, "/conductor.hcl")
		e.ask("completion", name, c.text, &items)
		for word := range strings.FieldsSeq(c.wanted + " " + c.unwanted) {
			if slices.Contains(items, struct{ Label string }{word}) != slices.Contains(strings.Fields(c.wanted), word) {
				t.Errorf("%s\nwant %q and not %q, got %v", c.text, c.wanted, c.unwanted, items)
				break
			}
		}
		must(t, e.conn.Notify(context.Background(), "textDocument/didClose", object{"textDocument": object{"uri": e.uri(name)}}))
	}
}

func TestEditorHovers(t *testing.T) {
	t.Parallel()
	e := newUser(t, nil).editor()
	for _, c := range [][2]string{
		{"sig‸nal \"s\" {}", "One measure of a task."},
		{inStep("af‸ter = []"), "Order only."},
		{inStep("model = var.str‸ict ? 1 : 2"), "Whether to be strict."},
		{inStep("model = local.te‸am"), `team = "core"`},
		{inStep("model = low‸er(\"A\")"), "The text in lower case."},
		{inStep("model = step.plan.plan.ris‸ky"), "object({ risky = bool })"},
		{"executor \"x\" {\n kind = \"command\"\n comm‸and = []\n}", "The program and its arguments."},
		{importsSDLC + "override \"gate\" \"verify\" {\n  mo‸de = {}\n}", `trivial = "blocking"`},
	} {
		var hover struct{ Contents struct{ Value string } }
		e.ask("hover", "conductor.hcl", c[0], &hover)
		contains(t, hover.Contents.Value, c[1])
	}
}

func TestEditorGoesToDefinitions(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"parts/a.hcl": "/* 😀 */ agent \"mine\" {}\r\n", "p.md": "Go."})
	e := u.editor()
	goTo := func(name, marked, file, text string) (uri, content string) {
		t.Helper()
		var found []struct {
			URI   string
			Range lspRange
		}
		if e.ask("definition", name, marked, &found); len(found) == 0 || !strings.HasSuffix(found[0].URI, file) {
			t.Fatalf("%s\nwant %s, got %v", marked, file, found)
		}
		target, err := url.Parse(found[0].URI)
		must(t, err)
		if content = strings.Replace(marked, "‸", "", 1); found[0].URI != e.uri(name) {
			content = readFile(t, target.Path)
		}
		if got := found[0].Range.within(content); got != text {
			t.Errorf("%s\nleads to %q, want %q", marked, got, text)
		}
		if info, err := os.Stat(target.Path); strings.Contains(file, "std/") && (err != nil || info.Mode()&0o222 != 0) {
			t.Errorf("%s is not a read-only file", target.Path)
		}
		return found[0].URI, content
	}
	goTo("conductor.hcl", inStep("model = step.pl‸an.plan.risky"), "conductor.hcl", `"plan"`)
	goTo("conductor.hcl", inStep("model = var.‸strict"), "conductor.hcl", `"strict"`)
	goTo("conductor.hcl", inStep("}\ngate \"rev‸iew\" {}"), "conductor.hcl", `"review"`)
	goTo("conductor.hcl", inStep("prompt = file(\"p.‸md\")"), "/p.md", "")
	goTo("conductor.hcl", "import \"par‸ts\" {}", "parts/a.hcl", "")
	goTo("conductor.hcl", "import \"parts\" {}\nshaper { agent = agent.mi‸ne }", "parts/a.hcl", `"mine"`)
	goTo("conductor.hcl", "import \"std/conc‸erto\" {}", "std/concerto/agents.hcl", "")

	// From a copy, the way leads on to other copies.
	uri, text := goTo("conductor.hcl", importsSDLC+"override \"agent\" \"buil‸der\" {}", "std/sdlc/agents_builder.hcl", `"builder"`)
	goTo(uri, strings.Replace(text, "prompts/builder.md", "prompts/‸builder.md", 1), "std/sdlc/prompts/builder.md", "")
	goTo(uri, strings.Replace(text, "artifact.code", "artifact.‸code", 1), "std/sdlc/artifacts_changes.hcl", `"code"`)
}

// Every request is answered at every stage of typing, and a fault would be logged.
func TestEditorSurvivesTyping(t *testing.T) {
	t.Parallel()
	e := newUser(t, nil).editor()
	text := []rune("{ a = \n before = }\n\"x\" = 1\n" + inStep("run = <<EOT\n é ${var.strict}\nEOT\n env = { A = \"%{ if true }😀%{ endif }\" }\n before = x\n}}}}"))
	for _, start := range []int{0, 27} {
		for end := start; end <= len(text); end += 1 + start/27*6 {
			for _, method := range []string{"completion", "hover", "definition", "formatting"} {
				e.ask(method, "conductor.hcl", string(text[start:end])+"‸", nil)
			}
			if start == 0 && end > 27 {
				break
			}
		}
	}
	if err := e.conn.Call(context.Background(), "textDocument/rename", object{}, nil); err == nil {
		t.Error("an unknown method is answered")
	}
}

func TestNeovimWithTheManualsSetUp(t *testing.T) {
	t.Parallel()
	require(t, "nvim")
	snippet := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(readFile(t, "../../docs/editors.md"))[1]
	u := newUser(t, map[string]string{
		"init.lua": snippet, "session.lua": readFile(t, "testdata/neovim.lua"),
		"conductor.hcl": "import \"std/sdlc\" {}\r\n\r\noverride \"gate\" \"post_qa\" {\r\n}\r\n",
	})
	u.expect(0, "nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "conductor.hcl", "-c", "luafile session.lua")
	var seen struct {
		Marked, Message, Completed, Hover, File, Line string
		ReadOnly                                      bool
	}
	must(t, json.Unmarshal([]byte(readFile(t, u.out+"/seen.json")), &seen))
	if seen.Marked != "agent.critik" || seen.Completed != "/* é😀 */ judge=agent.completeness_validator" || !seen.ReadOnly {
		t.Errorf("Neovim saw %+v", seen)
	}
	contains(t, seen.Message, `Did you mean "critic"?`)
	contains(t, seen.Hover, "A read-only agent that gives a verdict.")
	contains(t, seen.File+" "+seen.Line, "/std/sdlc/", `gate "post_qa" {`)
	contains(t, readFile(t, u.dir+"/conductor.hcl"), "{\r\n  /* é😀 */ judge = agent.completeness_validator\r\n}\r\n")
}

// BenchmarkEditorEdit times a keystroke until its diagnostics are back: in a policy that
// imports std/sdlc, and in the largest file of a project's own copy of it.
func BenchmarkEditorEdit(b *testing.B) {
	const edits = 200
	for _, edited := range []string{"conductor.hcl", "sdlc/workflow_full.hcl"} {
		b.Run(edited, func(b *testing.B) {
			u := newUser(b, map[string]string{"conductor.hcl": importsSDLC, "go.mod": "module example.com/app\n"})
			if edited != "conductor.hcl" {
				must(b, os.CopyFS(u.dir+"/sdlc", os.DirFS("../../stdlib/policies/sdlc")))
				writeFiles(b, u.dir, map[string]string{"conductor.hcl": "import \"sdlc\" {}\n"})
			}
			e, text := u.editor(), readFile(b, u.dir+"/"+edited)
			var times []time.Duration
			for i := range edits {
				began := time.Now()
				e.set(edited, fmt.Sprintf("%svariable \"v\" { default = %d }\n", text, i))
				if found := e.diagnostics(edited).Diagnostics; len(found) > 0 {
					b.Fatal(found)
				}
				times = append(times, time.Since(began))
			}
			e.quit()
			slices.Sort(times)
			b.ReportMetric(times[edits/2].Seconds()*1000, "median-ms")
			b.ReportMetric((e.server.ProcessState.UserTime()+e.server.ProcessState.SystemTime()).Seconds()*1000/edits, "cpu-ms/edit")
		})
	}
}
