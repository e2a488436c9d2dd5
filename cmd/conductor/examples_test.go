//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryExampleIsRun(t *testing.T) {
	t.Parallel()
	runBy := map[string]func(*testing.T){
		"from-scratch": TestFromScratchExample, "github-actions": TestIssueWorkflowPausesUntilANamedPersonApproves,
		"shop": TestShopDemo, "web-app": TestWebAppExample, "wordcount": TestDemo,
	}
	entries, err := os.ReadDir("../../examples")
	must(t, err)
	for _, entry := range entries {
		if entry.IsDir() && runBy[entry.Name()] == nil {
			t.Errorf("write a test that runs examples/%s, and name it here", entry.Name())
		}
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	demo, err := filepath.Abs("../../examples/demo.sh")
	must(t, err)
	program, err := exec.LookPath("conductor")
	must(t, err)
	result := newUser(t, nil).expect(0, demo, program)
	contains(t, result.stderr, "→ minor", "gate.verify failed · fix cycle 1 of 3", "FAIL: TestTopBreaksTiesAlphabetically", "gate.verify passed")
	contains(t, result.stdout, "is done", "answers were scripted", "implement (scripted): Sort ties", "2 be\n2 to\n1 not\n")
}

// The example is only a policy, so npm is a stand-in that notes what it is asked.
func TestWebAppExample(t *testing.T) {
	t.Parallel()
	u := newUser(t, example(t, "web-app", map[string]string{
		"bin/npm.sh":  "#!/bin/sh\necho \"$*\" >>\"$OUT/npm\"\n",
		"answers.hcl": readersProject["script/answers.hcl"],
		"scripted.conductor.hcl": `override "variable" "other_vendors" { default = [] }
executor "default" {
  kind   = "scripted"
  script = "answers.hcl"
}`,
	}))
	must(t, os.Symlink("npm.sh", u.dir+"/bin/npm"))
	u.env = append(u.env, "PATH="+u.dir+"/bin:"+os.Getenv("PATH"))
	plan := decode[planDocument](t, u.conductor(0, "plan", "--json", "--tier", "standard").stdout)
	tier := plan.Tiers[0]
	if last := tier.Nodes[len(tier.Nodes)-1]; tier.Gates["post_qa"] != "blocking" || last.ID != "gate.hard_limits" {
		t.Errorf("post_qa is %s, and the last node is %s", tier.Gates["post_qa"], last.ID)
	}

	u.conductor(0, "apply", "--auto-approve", "--tier", "trivial", "Fix the pager")
	contains(t, readFile(t, u.out+"/npm"), "ci\n", "test\n", "run test:auth\n")
}

func TestFromScratchExample(t *testing.T) {
	t.Parallel()
	u := newUser(t, example(t, "from-scratch", map[string]string{"go.mod": "module example.com/app\n"}))
	golden(t, "testdata/from-scratch.plan.txt", strings.ReplaceAll(u.conductor(0, "plan").stdout, u.dir, "REPO"))
	golden(t, "testdata/from-scratch.dot", u.conductor(0, "graph").stdout)
	golden(t, "testdata/from-scratch.mmd", u.conductor(0, "graph", "--tier", "large", "--format", "mermaid").stdout)

	u.conductor(3, "apply", "--auto-approve", "--signal", "scope=3", "--signal", "risk=4", "Add a greeting")
	u.conductor(0, "approve")
	contains(t, u.sh("git show "+u.status().Branch+":src/greeting.go"), "Hello")
}

func TestGraphvizDrawsTheStandardPolicy(t *testing.T) {
	t.Parallel()
	require(t, "dot")
	result := newUser(t, nil).expect(0, "sh", "-c", "conductor graph | dot -Tsvg")
	contains(t, result.stdout, "<title>cluster_major/verification</title>", "blocking · critic", "advisory · critic")
	if result.stderr != "" {
		t.Errorf("dot warns: %s", result.stderr)
	}
}
