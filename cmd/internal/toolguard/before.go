package toolguard

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/shellscan"
)

// judge holds one tool call to the rules. Each rule first looks at the words alone, so
// that an everyday command costs no look at the runs.
type judge struct {
	*Guard
	ctx     context.Context
	cwd     string
	scanner shellscan.Scanner
	// checkouts has what is known of each work tree, by its git folder.
	checkouts map[string]*checkout
	// denial and question are the first reasons to refuse the call, and to ask the user.
	denial, question string
}

// BeforeTool answers PreToolUse. It never allows a call: that is for the user's own rules.
func (g *Guard) BeforeTool(ctx context.Context, event Event) *Reply {
	j := &judge{Guard: g, ctx: ctx, cwd: event.Dir, checkouts: map[string]*checkout{}}
	j.scanner = shellscan.Scanner{Visit: j.command, ReadFile: readSmall, Getenv: os.Getenv}
	switch event.Tool {
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		j.write(shellscan.Command{Dir: event.Dir}, false, cmp.Or(event.Input.File, event.Input.Notebook))
	default:
		j.scanner.Script(event.Input.Command, event.Dir)
	}
	switch {
	case j.denial != "":
		return &Reply{Output{Event: "PreToolUse", Decision: "deny", Reason: j.denial}}
	case j.question != "":
		return &Reply{Output{Event: "PreToolUse", Decision: "ask", Reason: j.question}}
	}
	return nil
}

func (j *judge) command(command shellscan.Command) {
	if j.denial != "" || j.ctx.Err() != nil {
		return
	} else if len(command.Args) == 0 {
		j.write(command, false, command.Output)
		return
	}
	switch program := shellscan.Program(command.Args[0]); program {
	case "git":
		j.git(command)
	case "gh", "glab":
		j.forgeClient(command)
	case "curl", "wget":
		j.webClient(program, command)
	case shellscan.Unknown: // as in $GIT push
		if len(command.Args) > 1 && command.Args[1] == "push" {
			j.git(command)
		}
	case "claude": // a second session would take the words for a person's
		if strings.Contains(strings.Join(command.Args, " ")+command.Stdin, "/conductor:") && j.nearest(command.Dir, j.cwd) != nil {
			j.denial = "Only the user may type conductor's commands. Do not try another way. Tell them what to type."
		}
	case "conductor":
		j.conductor(command)
	default:
		j.fileCommand(program, command)
	}
}

// The refusals. Each takes the id of the run that is the cause.
const (
	noMerge = "Only a person merges, and conductor run %[1]s guards this branch or pull request. Do not try another way. " +
		"Leave the work on its branch, and tell the user what is ready for their review; `conductor status --run %[1]s` shows it."
	noPushToBase = "This would push to the base branch of conductor run %[1]s, and only a person does that. Do not try another way. " +
		"Push your own work to a branch of its own, or ask the user to push. conductor delivers the run's work itself."
	noForce = "Force-pushing, and deleting its branches, is refused because of conductor run %[1]s. Do not try another way. " +
		"Add a new commit and push without force, or ask the user to rewrite the branch. conductor pushes the run's branches itself."
	noApproval = "Only a person approves a pull request, and conductor run %[1]s guards this one. Do not try another way. " +
		"Give your opinion as a comment or to the user, and leave the approval to them."
)

// deny does nothing if there is no run.
func (j *judge) deny(refusal string, run *report.Status) {
	if run != nil && j.denial == "" {
		j.denial = fmt.Sprintf(refusal, run.RunID)
	}
}

// conductor refuses early what the engine would refuse too, were the environment left alone.
func (j *judge) conductor(command shellscan.Command) {
	args := slices.Clone(command.Args[1:])
	for i, arg := range args {
		if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' { // one dash works as well as two
			args[i] = "-" + arg
		}
	}
	options := shellscan.Parse(args, "--chdir", "--run", "--note")
	hasRuns := func() bool {
		return j.nearest(command.Path(options.Value("--chdir")), j.cwd) != nil || j.store("").Elsewhere(options.Value("--run")) != nil
	}
	verb := options.Operand(0)
	loosening := slices.IndexFunc(options.Given, func(option shellscan.Option) bool {
		return slices.Contains(strings.Fields("--budget --max-calls --max-time --fix-base --adopt-policy"), option.Name)
	})
	if verb == "resume" && loosening >= 0 {
		verb += " " + options.Given[loosening].Name
	}
	switch {
	case options.Has("--help", "-h"):
	case strings.HasPrefix(verb, "resume ") || slices.Contains([]string{"approve", "reject", "answer", "rerun", "revise"}, verb):
		if hasRuns() {
			j.denial = fmt.Sprintf("`conductor %s` is a person's decision. Do not try another way. Show the user what the run waits for, with `conductor status`, "+
				"and give them the command to type here, with /conductor:conduct in place of conductor, or to run in a terminal. Then end your turn.", verb)
		}
	case verb == "ui" && hasRuns():
		j.denial = "`conductor ui` prints a link that approves runs, which only a person may have. Do not try another way. Ask the user to run it in a terminal."
	case verb == "dispatch" && slices.Contains([]string{"hook", "drive", "shell"}, options.Operand(1)):
		j.denial = "That command is for the plugin's hooks alone: it speaks for the user, or for a subagent. Do not try another way. For what to do now, run: conductor dispatch next"
	case verb == "cancel" && hasRuns():
		j.question = "This ends a conductor run for good. Its branch is kept."
	case verb == "reset" && (options.Has("--auto-approve") || command.Stdin != "") && hasRuns():
		j.question = "This removes a conductor run's journal, logs and worktrees. Its branch is kept."
	}
}
