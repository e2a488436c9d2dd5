//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// Commands in a repository of 50,000 files, against one of 5,000. A tenth of the files are Go.
func BenchmarkLargeRepository(b *testing.B) {
	program := release(b)
	withFiles := func(count int) *user {
		files := manyFiles(count - count/10)
		for i := range count / 10 {
			files[fmt.Sprintf("p%d/f%d.go", i/10, i)] = fmt.Sprintf("package p\n\n// F%d adds.\nfunc F%[1]d(a int) int { return a + %[1]d }\n", i)
		}
		for name, text := range editingSteps(3, commandExecutor) {
			files["edits/"+name] = text
		}
		files["go.mod"] = "module example.com/large\n\ngo 1.22\n"
		u := newUser(b, nil)
		writeFiles(b, u.dir, files)
		// Straight into one pack, as a clone has them. So many loose objects would start git gc.
		u.sh("chmod +x edits/edit.sh && git -c core.bigFileThreshold=1 add -A && git commit -qm Files")
		u.expect(0, program, "apply", "--auto-approve", "--policy", "edits", "Edit")
		return u
	}
	small, large := withFiles(5000), withFiles(50_000)
	// Of check and harden, these are the domains that start no program of the project's.
	for _, command := range [][2]string{
		{"plan", `"$0" plan`},
		{"init", `"$0" init && rm conductor.hcl`},
		{"doctor", `"$0" doctor --policy edits`},
		{"apply", `"$0" apply --auto-approve --policy edits Edit`},
		{"status", `"$0" status`},
		{"diff", `"$0" diff --policy edits HEAD`},
		{"check", `"$0" check --domain dead_code --domain configuration --domain links --domain routes`},
		{"harden", `"$0" harden --domain secrets`},
	} {
		b.Run(command[0], func(b *testing.B) {
			growth(b, small, large, func(*user) []string { return []string{"sh", "-c", command[1], program} })
		})
	}
}

// The tools for a policy, on 10,000 steps in layers against 1,000.
func BenchmarkLargePolicy(b *testing.B) {
	program := release(b)
	withSteps := func(steps int) *user {
		files := graphFiles(steps, shapes["layers"])
		files["all.test.hcl"] = "test \"all\" {\n  expect { status = \"done\" }\n}\n"
		return newUser(b, files)
	}
	small, large := withSteps(1000), withSteps(10_000)
	for _, command := range [][]string{{"fmt", "--check"}, {"validate"}, {"test"}, {"diff", "HEAD"}, {"graph"}} {
		b.Run(command[0], func(b *testing.B) {
			growth(b, small, large, func(*user) []string { return append([]string{program}, command...) })
		})
	}
}

// What an editor waits for. Each request follows a change, as it does while a person
// types, and "typing" is a completion in a line that does not parse yet.
func BenchmarkEditorRequests(b *testing.B) {
	chain := func(steps int) string {
		last := fmt.Sprintf("[step.s%d]", steps-2)
		return strings.Replace(graphFiles(steps, shapes["chain"])["conductor.hcl"], last, strings.Replace(last, ".", ".‸", 1), 1)
	}
	for _, policy := range [][2]string{
		{"standard", importsSDLC + "override \"gate\" \"post_qa\" {\n  judge = agent.‸completeness_validator\n}\n"},
		{"1000", chain(1000)},
		{"10000", chain(10_000)},
	} {
		b.Run(policy[0], func(b *testing.B) {
			const name, rounds = "conductor.hcl", 5
			before, after, _ := strings.Cut(policy[1], "‸")
			u := newUser(b, map[string]string{name: before + after, "go.mod": "module example.com/app\n"})
			times := map[string][]time.Duration{}
			timed := func(what string, act func()) {
				began := time.Now()
				act()
				times[what] = append(times[what], time.Since(began))
			}
			for range rounds {
				e := u.editor()
				timed("open", func() { e.set(name, before+after); e.diagnostics(name) })
				timed("change", func() { e.set(name, before+after+"\n"); e.diagnostics(name) })
				ask := func(what, method, marked string) {
					var answer any
					if timed(what, func() { e.ask(method, name, marked, &answer) }); answer == nil {
						b.Fatalf("%s has no answer", what)
					}
				}
				for _, method := range []string{"completion", "hover", "definition"} {
					ask(method, method, policy[1]+"\n")
				}
				ask("typing", "completion", before+"‸"+after[strings.IndexByte(after, '\n'):])
				e.quit()
			}
			b.ReportMetric(0, "ns/op")
			for what, taken := range times {
				b.ReportMetric(median(taken).Seconds()*1000, what+"-ms")
			}
		})
	}
}
