//go:build unix

package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// TestBashCompletes presses Tab in an interactive bash, and reads what each line became.
func TestBashCompletes(t *testing.T) {
	t.Parallel()
	const library = "/usr/share/bash-completion/bash_completion"
	require(t, "bash")
	if _, err := os.Stat(library); err != nil {
		require(t, library)
	}
	u := newUser(t, map[string]string{"broken/conductor.hcl": "tier {", "conductor.hcl": `
tier "only" { workflow = workflow.main }
variable "region" { default = "eu" }
workflow "main" {
  phase "release" {
    step "build" { run = "true" }
    each "part" {
      items = ["api"]
      approval "ship" {}
    }
  }
}`})
	u.conductor(3, "apply", "--auto-approve", "Ship it")
	run := u.status().RunID
	cases := [][2]string{
		{"vali\t", "validate"},
		{"fmt --che\t", "fmt --check"},
		{"diff --format m\t", "diff --format markdown"},
		{"plan --tier \t", "plan --tier only"},
		{"plan --tier=o\t", "plan --tier=only"},
		{"plan --var r\tus", "plan --var region=us"},
		{"plan --policy std/sdlc --tier tr\t", "plan --policy std/sdlc --tier trivial"},
		{"status --run \t", "status --run " + run},
		{"logs st\t", "logs step.build"},
		{"approve \t", "approve each.part[api].approval.ship"},
		{"answer \t", "answer"},
		{"--chdir broken plan --tier \t", "--chdir broken plan --tier"},
		{"logs --run nothing \t", "logs --run nothing"},
	}
	// Ctrl-A and Ctrl-E turn the completed line into one that records itself.
	typed, want := "", ""
	for _, c := range cases {
		typed += "conductor " + c[0] + "\x01echo \x05 >>$OUT/lines\n"
		want += "conductor " + c[1] + "\n"
	}
	writeFiles(t, u.out, map[string]string{"bashrc": ". " + library + "\nsource <(conductor completion bash)\n"})
	bash := u.command("bash", "--noprofile", "--rcfile", u.out+"/bashrc", "-i")
	bash.Env = append(bash.Env, "TERM=xterm")
	terminal, err := pty.Start(bash)
	must(t, err)
	defer terminal.Close() //nolint:errcheck // bash has ended
	_, err = terminal.WriteString(typed + "exit\n")
	must(t, err)
	screen, _ := io.ReadAll(terminal) // a terminal ends with an error
	must(t, bash.Wait())
	if got := readFile(t, u.out+"/lines"); got != want || strings.Contains(strings.ToLower(string(screen)), "error") {
		t.Errorf("got:\n%swant:\n%son the screen:\n%s", got, want, screen)
	}
}
