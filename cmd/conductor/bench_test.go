//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The benchmarks time whole commands beside their peers, in one run. Each reports
// how many times faster conductor is, its time and its peak memory.

// shapes maps a name to the steps that step i waits for.
var shapes = map[string]func(i int) []int{
	"layers": func(i int) []int { // layers of ten, each step needing three of the layer above
		if i < 10 {
			return nil
		}
		above := i/10*10 - 10
		return []int{above + i%10, above + (i+3)%10, above + (i+7)%10}
	},
	"chain": func(i int) []int { return []int{i - 1}[:min(i, 1)] },
	"wide":  func(int) []int { return nil }, // Task refuses a step that a thousand others need
}

// graphFiles writes one graph for conductor, Task, OpenTofu and make.
func graphFiles(steps int, needs func(int) []int) map[string]string {
	var policy, task, tofu, makefile strings.Builder
	join := func(format string, indexes []int, separator string) string {
		var names []string
		for _, i := range indexes {
			names = append(names, fmt.Sprintf(format, i))
		}
		return strings.Join(names, separator)
	}
	last := make([]int, steps)
	for i := range steps {
		last[i] = i
		fmt.Fprintf(&policy, "    step \"s%d\" {\n      run   = [\"/bin/true\"]\n      after = [%s]\n    }\n", i, join("step.s%d", needs(i), ", "))
		fmt.Fprintf(&task, "  s%d:\n    deps: [%s]\n    cmds: [/bin/true]\n", i, join("s%d", needs(i), ", "))
		fmt.Fprintf(&tofu, "resource \"terraform_data\" \"s%d\" {\n  depends_on = [%s]\n  provisioner \"local-exec\" {\n    command = \"/bin/true\"\n  }\n}\n", i, join("terraform_data.s%d", needs(i), ", "))
		fmt.Fprintf(&makefile, "s%d: %s\n\t@/bin/true\n", i, join("s%d", needs(i), " "))
		for _, needed := range needs(i) {
			last[needed] = -1
		}
	}
	last = slices.DeleteFunc(last, func(i int) bool { return i < 0 })
	return map[string]string{
		"conductor.hcl": "tier \"only\" { workflow = workflow.main }\nworkflow \"main\" {\n  phase \"work\" {\n" + policy.String() + "  }\n}\n",
		"Taskfile.yml":  "version: '3'\nrun: once\nsilent: true\ntasks:\n  default:\n    deps: [" + join("s%d", last, ", ") + "]\n" + task.String(),
		"main.tf":       tofu.String(),
		"Makefile":      "all: " + join("s%d", last, " ") + "\n" + makefile.String(),
	}
}

// release builds the program as users get it. The test binary starts more slowly.
func release(b *testing.B) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "conductor")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// race is raceFor two seconds, and three more for each peer.
func (u *user) race(b *testing.B, ours []string, peers map[string][]string) cost {
	b.Helper()
	return u.raceFor(b, time.Duration(2+3*len(peers))*time.Second, ours, peers)
}

// raceFor runs conductor's command and its peers' in turn, for about the given time or
// at least once, and reports on their medians. It returns conductor's.
func (u *user) raceFor(b *testing.B, limit time.Duration, ours []string, peers map[string][]string) cost {
	b.Helper()
	// On Linux a child's peak memory starts at its parent's, which making a fixture may have raised.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	times, peak := map[string][]time.Duration{}, int64(0)
	var cpu []time.Duration
	commands := map[string][]string{"": ours}
	maps.Copy(commands, peers)
	for began, rounds := time.Now(), 0; rounds < 21 && time.Since(began) < limit; rounds++ {
		for name, argv := range commands {
			u.sh("rm -f terraform.tfstate*")
			cmd, start := u.command(argv[0], argv[1:]...), time.Now()
			if err := cmd.Run(); err != nil {
				b.Fatalf("%v: %v\n%s", argv, err, u.try(argv[0], argv[1:]...).stderr)
			}
			times[name] = append(times[name], time.Since(start))
			if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok && name == "" {
				cpu = append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
				peak = max(peak, int64(usage.Maxrss)) //nolint:unconvert // its width depends on the platform
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[""]).Seconds()*1000, "ms")
	b.ReportMetric(median(cpu).Seconds()*1000, "cpu-ms")
	if runtime.GOOS == "linux" {
		b.ReportMetric(float64(peak)/1024, "MiB")
	}
	for name := range peers {
		b.ReportMetric(float64(median(times[name]))/float64(median(times[""])), "x-"+name)
	}
	return cost{median(times[""]), median(cpu)}
}

// cost counts in cpu the programs that the command waited for.
type cost struct{ elapsed, cpu time.Duration }

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// growth times a command on a small case, and then reports on one ten times as large,
// with how many times the CPU that takes.
func growth(b *testing.B, small, large *user, argv func(*user) []string) {
	b.Helper()
	tenth := small.raceFor(b, time.Second, argv(small), nil)
	b.ReportMetric(float64(large.race(b, argv(large), nil).cpu)/float64(tenth.cpu), "x-tenth")
}

var (
	taskDry   = []string{"task", "--dry"}
	tofuPlan  = []string{"tofu", "plan", "-lock=false", "-input=false"}
	tofuApply = []string{"tofu", "apply", "-auto-approve", "-lock=false", "-parallelism=2"}
)

func BenchmarkStandardPolicy(b *testing.B) {
	require(b, "task")
	program, files := release(b), example(b, "wordcount", graphFiles(30, shapes["layers"]))
	delete(files, "conductor.hcl")
	delete(files, "scripted.conductor.hcl")
	b.Run("plan", func(b *testing.B) {
		atDesk(b, files).race(b, []string{program, "plan"}, map[string][]string{"task": taskDry})
	})
	b.Run("status", func(b *testing.B) {
		u := atDesk(b, example(b, "wordcount", files))
		u.expect(0, program, "apply", "--auto-approve", "--task-file", "task.md")
		u.race(b, []string{program, "status"}, map[string][]string{"task": taskDry})
	})
}

// The hooks are timed with the start of a shell, as Claude Code runs them. Of a thousand
// runs, the oldest waits, which is the one that takes longest to find.
func BenchmarkPluginHooks(b *testing.B) {
	require(b, "task")
	program, files := release(b), example(b, "wordcount", nil)
	for name, text := range awaitingApproval() {
		files["waits/"+name] = text
	}
	files["Taskfile.yml"] = graphFiles(30, shapes["layers"])["Taskfile.yml"]
	for _, runs := range []int{0, 1, 1000} {
		u := atDesk(b, files)
		if runs > 0 {
			u.expect(3, program, "apply", "--auto-approve", "--policy", "waits", "Wait")
		}
		if runs > 1 {
			u.expect(0, program, "apply", "--auto-approve", "--task-file", "task.md")
			u.sh(fmt.Sprintf(`cd %s; for i in $(seq %d); do mkdir "$PWD$i"; cp -p journal.jsonl conductor-state.json "$PWD$i"; done`, u.status().Dir, runs-2))
		}
		for _, call := range [][3]string{
			{"start", "session-start", ""},
			{"before-tests", "pre-tool-use", "go test ./... 2>&1 | tail"},
			{"before-push", "pre-tool-use", "git push origin topic"},
			{"before-merge", "pre-tool-use", "git switch topic && git merge other"},
			{"before-force", "pre-tool-use", "git push -f"},
			{"after", "post-tool-use", "ls"},
		} {
			b.Run(fmt.Sprintf("%d/%s", runs, call[0]), func(b *testing.B) {
				writeFiles(b, u.out, map[string]string{"event": bashEvent(u.dir, call[2])})
				u.race(b, []string{"sh", "-c", `exec "$0" hook "$1" <"$OUT/event"`, program, call[1]}, map[string][]string{"task": taskDry})
			})
		}
	}
}

// The hook that dispatch has for every tool call: in an idle session, and for a subagent.
func BenchmarkDispatchHook(b *testing.B) {
	require(b, "task")
	program := release(b)
	u := atDesk(b, map[string]string{"conductor.hcl": reviewedPolicy, "Taskfile.yml": graphFiles(30, shapes["layers"])["Taskfile.yml"]})
	u.env = append(u.env, "CLAUDE_CODE_SESSION_ID=s", "CLAUDE_PLUGIN_ROOT="+committedPlugin(b))
	hook := []string{"sh", "-c", `exec "$0" dispatch hook <"$OUT/event"`, program}
	send := func(name, fields string) string {
		writeFiles(b, u.out, map[string]string{"event": fmt.Sprintf(`{"session_id":"s","hook_event_name":%q,%s}`, name, fields)})
		return u.expect(0, hook[0], hook[1:]...).stdout
	}
	const bash, subagent = `"tool_name":"Bash","tool_input":{"command":"go test ./..."}`, `"agent_id":"a","agent_type":"conductor:any-writer"`
	send("PreToolUse", bash)
	b.Run("idle", func(b *testing.B) { u.race(b, hook, map[string][]string{"task": taskDry}) })

	send("UserPromptExpansion", `"command_name":"conductor:conduct","command_args":"new --auto-approve Write"`)
	defer send("UserPromptExpansion", `"command_name":"conductor:conduct","command_args":"resume --help"`) // which waits for the driver to stop
	send("PreToolUse", `"tool_name":"Agent","tool_input":`+string(launchesIn(u.expect(0, program, "dispatch", "next").stdout)[0].Input))
	send("SubagentStart", subagent)
	contains(b, send("PreToolUse", subagent+","+bash), "dispatch shell")
	b.Run("subagent", func(b *testing.B) { u.race(b, hook, map[string][]string{"task": taskDry}) })
}

func BenchmarkGraphs(b *testing.B) {
	require(b, "task", "tofu", "make")
	program := release(b)
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		for _, steps := range []int{1000, 10000} {
			planners := map[string][]string{"task": taskDry}
			runners := map[string][]string{"task": {"task", "-C", "2"}, "make": {"make", "-j2"}}
			if steps == 1000 && shape == "layers" { // it takes minutes on the others
				planners["tofu"], runners["tofu"] = tofuPlan, tofuApply
			}
			for _, contest := range []struct {
				ours  []string
				peers map[string][]string
			}{
				{[]string{program, "plan"}, planners},
				{[]string{program, "graph"}, planners},
				{[]string{program, "apply", "--auto-approve", "--parallelism", "2", "Run it"}, runners},
			} {
				b.Run(fmt.Sprintf("%s/%d/%s", shape, steps, contest.ours[1]), func(b *testing.B) {
					atDesk(b, graphFiles(steps, shapes[shape])).race(b, contest.ours, contest.peers)
				})
			}
		}
	}
	b.Run("layers/1000/apply-bare-environment", func(b *testing.B) {
		newUser(b, graphFiles(1000, shapes["layers"])).race(b, []string{program, "apply", "--auto-approve", "--parallelism", "2", "Run it"},
			map[string][]string{"task": {"task", "-C", "2"}, "make": {"make", "-j2"}})
	})
}

// atDesk is newUser with 45 variables in the environment, as a shell might have.
// Task gets slower with each, so the bare environment is timed too.
func atDesk(b *testing.B, files map[string]string) *user {
	b.Helper()
	u := newUser(b, files)
	for i := len(u.env); i < 45; i++ {
		u.env = append(u.env, fmt.Sprintf("SETTING_%d=some value", i))
	}
	return u
}

// manyFiles are in folders of fifty.
func manyFiles(count int) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("d%d/f%d", i%(count/50), i)] = strings.Repeat(fmt.Sprintln("line of file", i), 40)
	}
	return files
}

const commandExecutor = "executor \"default\" {\nkind = \"command\"\ncommand = [\"./edit.sh\"]\n}"

// editingSteps is a chain of agents that each change one of manyFiles.
func editingSteps(steps int, executor string) map[string]string {
	files := map[string]string{"edit.sh": "#!/bin/sh\necho $CONDUCTOR_NODE >>d1/f1; echo '{}'\n"}
	var phases strings.Builder
	for i := range steps {
		fmt.Fprintf(&phases, "phase \"p%d\" {\nstep \"s%[1]d\" { agent = agent.writer }\n}\n", i)
		files["answers.txt"] += fmt.Sprintf("answer \"step.s%d\" { files = { \"d1/f1\" = \"%[1]d\" } }\n", i)
	}
	files["conductor.hcl"] = executor + "\ntier \"only\" { workflow = workflow.main }\nagent \"writer\" { writes = [\"**\"] }\nworkflow \"main\" {\n" + phases.String() + "}\n"
	return files
}

// Thirty agents each change one file of 5,000. The peer is a shell loop that makes a
// worktree and commits thirty times, and checks and records nothing.
func BenchmarkAgentSteps(b *testing.B) {
	const loop = `tree=$(mktemp -d "$OUT/XXXXXX"); git worktree add -q --detach "$tree" && cd "$tree" &&
for i in $(seq 30); do echo "$i" >>d1/f1; git add -A; git commit -qm "Step $i"; done`
	program := release(b)
	for name, executor := range map[string]string{
		"scripted":           "executor \"default\" {\nkind = \"scripted\"\nscript = \"answers.txt\"\n}",
		"command":            commandExecutor,
		"command-unconfined": commandExecutor + "\nsandbox { enabled = false }",
	} {
		b.Run(name, func(b *testing.B) {
			files := editingSteps(30, executor)
			maps.Copy(files, manyFiles(5000))
			newUser(b, files).raceFor(b, 12*time.Second, []string{program, "apply", "--auto-approve", "Edit"}, map[string][]string{"shell": {"sh", "-c", loop}})
		})
	}
}

// Agents that sleep: two lanes of two steps, a join, and a last step, 4 s each.
func BenchmarkCriticalPath(b *testing.B) {
	const path = 12 * time.Second
	u := newUser(b, staged(map[string]string{
		"agent.sh": `sleep 4; echo x >"${CONDUCTOR_NODE#step.}"; echo '{}'`,
		"conductor.hcl": `workflow "main" {
phase "lanes" {` + laneSteps("a") + laneSteps("b") + `}
phase "end" {
step "end" { agent = agent.writer }
}
}`,
	}))
	took := u.race(b, []string{release(b), "apply", "--auto-approve", "Sleep"}, nil)
	b.ReportMetric(100*(float64(took.elapsed)/float64(path)-1), "%-over-path")
}

// A diamond of sub-tasks whose agents sleep, with two on one side and one
// on the other. Running them in waves would take 18 s.
func BenchmarkFanoutCriticalPath(b *testing.B) {
	const path = 14 * time.Second
	u := newUser(b, staged(map[string]string{
		"agent.sh": `part() { printf '{"id": "%s", "after": [%s]}' "$1" "$2"; }
case $CONDUCTOR_NODE in
step.split) echo "{\"outputs\": {\"parts\": [$(part top), $(part slow '"top"'), $(part quick '"top"'), $(part next '"quick"'), $(part end '"slow", "next"')]}}"; exit ;;
*slow*) sleep 6 ;;
*quick*) sleep 2 ;;
*) sleep 4 ;;
esac
echo x >"$CONDUCTOR_NODE"; echo '{}'`,
		"conductor.hcl": `
artifact "parts" { type = list(object({ id = string, after = list(string) })) }
agent "splitter" { produces = [artifact.parts] }
gate "tests" {
  mode = { only = "blocking" }
  check "tests" { run = ["true"] }
}
workflow "main" {
  phase "build" {
    step "split" { agent = agent.splitter }
    each "part" {
      items      = step.split.parts
      key        = each.value.id
      depends_on = each.value.after
      result     = "separate"
      step "build" { agent = agent.writer }
      gate "tests" { fix = step.build }
    }
  }
}`,
	}))
	took := u.race(b, []string{release(b), "apply", "--auto-approve", "Sleep"}, nil)
	b.ReportMetric(100*(float64(took.elapsed)/float64(path)-1), "%-over-path")
}

func laneSteps(lane string) string {
	return fmt.Sprintf("\nstep \"%[1]s1\" {\nagent = agent.writer\nwrites = [\"%[1]s1\"]\n}\nstep \"%[1]s2\" {\nagent = agent.writer\nwrites = [\"%[1]s2\"]\nafter = [step.%[1]s1]\n}\n", lane)
}
