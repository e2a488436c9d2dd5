//go:build unix

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/evidence"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/executor/codex/codextest"
	"github.com/conductor/conductor/stdlib/executor/gemini/geminitest"
	"github.com/conductor/conductor/stdlib/executor/modeltest"
	"github.com/conductor/conductor/stdlib/survey"
)

// homeProject is an application with one page. Given more for it, it has a policy.
func homeProject(policy string) map[string]string {
	files := map[string]string{"go.mod": "module example.com/pages\n\ngo 1.24\n", "main.go": pageServer, "home.go": fmt.Sprintf(pageCode, "home"), "home_test.go": fmt.Sprintf(pageTest, "home")}
	if policy != "" {
		files["conductor.hcl"] = "import \"std/sdlc\" {}\nrepo \"app\" {\n  start = \"go run .\"\n  survey {\n    domain \"sast\" { waive = \"Tested elsewhere\" }\n  }\n}\n" + policy
	}
	return files
}

// inProject leaves the set-up step nothing to do.
func (parts team) inProject() team {
	delete(parts, "step.project_setup")
	return parts
}

// scriptedBy has the user's global policy take all answers from the team.
func (u *user) scriptedBy(parts team) {
	u.Helper()
	writeFiles(u, filepath.Dir(u.out), map[string]string{
		"out/answers.hcl":                      parts.script(),
		"home/.config/conductor/conductor.hcl": fmt.Sprintf("executor \"default\" {\n  kind   = \"scripted\"\n  script = %q\n}\n", u.out+"/answers.hcl"),
	})
}

// withTool puts a real scanner on the user's PATH.
func (u *user) withTool(name string) {
	u.Helper()
	tools := survey.Tools()
	path, err := tools[slices.IndexFunc(tools, func(tool survey.Tool) bool { return tool.Name == name })].Find()
	if err != nil {
		require(u, name)
	}
	u.env = append(u.env, "PATH="+filepath.Dir(path)+":"+os.Getenv("PATH"))
}

func requireBlockingGatesPassed(t *testing.T, status *report.Status, least int) {
	t.Helper()
	passed := 0
	for _, node := range status.Nodes {
		if node.Mode == compiler.Blocking && node.Verdict == machine.Pass && node.Status == machine.Done {
			passed++
		} else if node.Mode == compiler.Blocking {
			t.Errorf("%s is %s, with the verdict %q", node.ID, node.Status, node.Verdict)
		}
	}
	if status.Status != machine.Done || passed < least {
		t.Errorf("the run is %s, and passed %d blocking gates", status.Status, passed)
	}
}

func TestAnEmptyFolderBecomesAnApplication(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	u.withOnly(nil)
	must(t, os.RemoveAll(u.dir+"/.git"))
	u.scriptedBy(pageTeam("hello"))
	contains(t, u.conductor(1, "apply", "--tier", "major", "Build a site").stderr, "is not a git repository. Create one there?", "none was created")
	if entries, _ := os.ReadDir(u.dir); len(entries) > 0 {
		t.Fatalf("the folder was changed without a yes: %v", entries)
	}

	first := u.conductor(3, "apply", "--auto-approve", "--tier", "major", "Build a site that says hello")
	contains(t, first.stderr, "Created a git repository", "an agent will propose the commands")
	contains(t, first.stdout, "step.project_setup proposes the project's commands", "go test ./...", "go run .")
	second := u.conductor(3, "approve")
	contains(t, second.stdout, "approval.brd waits for your approval")
	contains(t, second.stderr, "A later gate will stop the run", "conductor tools install gosec")
	u.withTool("gosec")
	u.conductor(0, "approve")
	status := u.status()
	requireBlockingGatesPassed(t, status, 12)
	u.sh("git merge -q " + status.Branch)
	u.conductor(0, "verify")
	if got := u.visit("/hello"); got != "hello" {
		t.Errorf("the application answers %q", got)
	}

	// The second run finds the commands in the policy that the first one left.
	u.scriptedBy(pageTeam("hello", "goodbye"))
	u.conductor(0, "apply", "--auto-approve", "--tier", "standard", "Say goodbye too")
	status = u.status()
	var traced []string
	for _, requirement := range status.Requirements {
		traced = append(traced, requirement.ID+" "+string(requirement.Status))
	}
	if built := u.sh("git diff --name-only main " + status.Branch + " -- '*.go'"); fmt.Sprint(traced) != "[REQ-001 complete REQ-002 complete]" || built != "goodbye.go\ngoodbye_test.go" {
		t.Errorf("the second run traced %v and built %q", traced, built)
	}
}

// visit starts the application in the user's checkout, and returns one of its pages.
func (u *user) visit(page string) string {
	u.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(u, err)
	address := listener.Addr().String()
	must(u, listener.Close())
	u.sh(`go build -o "$OUT/app" .`)
	app := u.command(u.out + "/app")
	app.Env = append(app.Env, "PORT="+address[strings.LastIndexByte(address, ':')+1:])
	must(u, app.Start())
	defer func() { _, _ = app.Process.Kill(), app.Wait() }()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if response, err := http.Get("http://" + address + page); err == nil {
			body, _ := io.ReadAll(response.Body)
			must(u, response.Body.Close())
			return string(body)
		}
	}
	return "no answer"
}

func TestTrivialTaskThatTouchesAHardLimit(t *testing.T) {
	t.Parallel()
	u := newUser(t, homeProject(`intent {
  hard_limit "routes" {
    text  = "No page shows personal data"
    paths = ["*.go"]
  }
}`))
	parts := pageTeam("hello").inProject()
	parts["classifier"] = part{answer: `{"outputs": {"signals": {"scope": 1, "type": 1, "risk": 1, "ambiguity": 1, "intent_sensitivity": 1}}}`}
	parts["step.analyze_codebase"] = part{answer: `{"outputs": {"analysis": {"summary": "s", "files": [], "conventions": [], "acceptance_criteria": ["It works"], "risks": []}}}`}
	parts["step.implement"] = part{files: map[string]string{"hello.go": "// The first try.\n" + fmt.Sprintf(pageCode, "hello")}}
	parts["step.build"] = part{answer: `{"summary": "It is built already"}`}
	u.scriptedBy(parts)
	contains(t, u.conductor(3, "apply", "--auto-approve", "Say hello").stdout, "Tier      trivial", "step.implement waits for you to lift the run")
	u.conductor(0, "approve")
	status := u.status()
	requireBlockingGatesPassed(t, status, 7)
	if status.Tier != "standard" || status.LiftedFrom != "trivial" || status.Budget.USD != 75 {
		t.Errorf("the run is in tier %s, from %s, with a budget of %v", status.Tier, status.LiftedFrom, status.Budget)
	}
	contains(t, u.sh("git show "+status.Branch+":hello.go"), "The first try")
	contains(t, u.conductor(0, "verify").stdout, "every gate of tier standard")
}

// withOnly leaves on the user's PATH no agent CLI or scanner but those that the test has put there.
func (u *user) withOnly(programs map[string]string) {
	u.Helper()
	bin := u.TempDir()
	for name, path := range programs {
		must(u, os.Symlink(path, filepath.Join(bin, name)))
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // a folder that is not there has no programs
		for _, entry := range entries {
			if !slices.Contains([]string{"claude", "codex", "gemini", "gosec"}, entry.Name()) {
				_ = os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(bin, entry.Name())) // an earlier folder wins
			}
		}
	}
	u.env = append(u.env, "PATH="+bin)
}

func TestStandardRunWithOnlyClaudeCodeAndNoPolicy(t *testing.T) {
	t.Parallel()
	u := newUser(t, homeProject(""))
	server := u.withClaude(pageTeam("hello").inProject().move)
	u.withOnly(map[string]string{"claude": os.Getenv("CONDUCTOR_TEST_CLAUDE")})
	// An app with settings to fill in needs a policy to say how it starts, and a plain one does not.
	u.sh("touch .env.example")
	contains(t, u.conductor(1, "apply", "--auto-approve", "--tier", "standard", "Say hello").stderr, "gate.completeness of tier standard needs a start command")
	u.sh("rm .env.example")
	contains(t, u.conductor(0, "apply", "--auto-approve", "--tier", "standard", "Say hello").stderr, "standard: claude opus, claude sonnet. One vendor")
	requireBlockingGatesPassed(t, u.status(), 7)
	contains(t, u.conductor(0, "verify").stdout, "the panel of gate.pre_release has one vendor's models only")
	if strict := decode[evidence.Verdict](t, u.try("conductor", "verify", "--strict", "--json").stdout); len(strict.Problems) != 1 || !strings.Contains(strict.Problems[0], "chose its tier") {
		t.Errorf("--strict refuses %q, want only the choice of tier", strict.Problems)
	}

	// A policy keeps the panel that it names, and is refused before any call.
	writeFiles(t, u.dir, map[string]string{"conductor.hcl": `import "std/sdlc" {}`})
	calls := len(server.Requests())
	contains(t, u.conductor(1, "apply", "--auto-approve", "Say hello").stderr, "executor.second_opinion (gemini) cannot be used", `override "variable" "other_vendors"`)
	if len(server.Requests()) != calls {
		t.Error("a model was called although the panel lacks a member")
	}
}

func TestMajorRunWithThreeVendors(t *testing.T) {
	t.Parallel()
	parts := pageTeam("hello").inProject()
	parts["step.implement"] = part{files: map[string]string{"hello.go": "// Mended.\n" + fmt.Sprintf(pageCode, "hello")}}
	finding := func(severity, message string) modeltest.Move {
		return modeltest.Answer(fmt.Sprintf(`{"verdict": "fail", "findings": [{"severity": %q, "path": "hello.go", "line": 9, "message": %q}]}`, severity, message))
	}
	// Each member finds the same fault in its own words, and at pre_release does as it is told.
	member := func(wording string, atRelease func() modeltest.Move) modeltest.Script {
		return func(c modeltest.Conversation) modeltest.Move {
			switch node := nodeOf(c); {
			case node == "gate.post_implementation" && !strings.Contains(c.Prompt, "// Mended."):
				return finding("high", wording)
			case node == "gate.pre_release":
				return atRelease()
			}
			return parts.move(c)
		}
	}
	content := func() modeltest.Move { return modeltest.Answer(passes) }
	var mended atomic.Bool
	codex := codextest.NewServer(t, member("A failed write to the client is silently discarded", func() modeltest.Move {
		if mended.Load() {
			return content()
		}
		return modeltest.Fail(400, "invalid_request_error", "the model fell over")
	}))
	gemini := geminitest.NewServer(t, member("The handler does not check the error that Fprint returns", func() modeltest.Move {
		return finding("critical", "The page is served to anyone, with no sign-in")
	}))
	u := newUser(t, homeProject("\n"))
	u.env = slices.Concat(u.env, codex.Env(t), gemini.Env(t))
	u.withClaude(member("The error from writing the response is ignored", content))
	u.withOnly(map[string]string{"claude": os.Getenv("CONDUCTOR_TEST_CLAUDE"), "codex": codextest.CLI(t), "gemini": geminitest.CLI(t)})

	contains(t, u.conductor(3, "apply", "--auto-approve", "--tier", "major", "Say hello").stderr, "thorough: claude opus, gemini gemini-", ", codex gpt-")
	built := u.conductor(3, "approve")
	contains(t, built.stderr, "confirmed, 3 of 3: first, second, third")
	contains(t, built.stdout, "gate.pre_release is inconclusive", "Member third gave no verdict", "the model fell over")
	if gate := u.status().Find("gate.post_implementation"); gate.FixCycles != 1 || gate.Verdict != machine.Pass {
		t.Errorf("gate.post_implementation is %+v", gate)
	}

	mended.Store(true)
	asked := len(gemini.Requests())
	contains(t, u.conductor(3, "resume").stdout, "gate.pre_release waits for your ruling", "unconfirmed, 1 of 3: second", "with no sign-in")
	if len(gemini.Requests()) != asked {
		t.Error("a member that had voted was asked again")
	}
	u.conductor(0, "approve", "--note", "The page is public")
	for _, member := range u.status().Find("gate.post_implementation").Panel.Members {
		if member.Calls != 2 || member.CostUSD <= 0 {
			t.Errorf("member %+v", member)
		}
	}
}
