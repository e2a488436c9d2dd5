// Package brief writes what an agent is told, and reads what it answers.
package brief

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/contract"
	"github.com/conductor/conductor/runtime/machine"
)

// Setting is what every agent of a run is told.
type Setting struct {
	Task   string
	Intent compiler.Intent
	// Criteria are the task's, if it is a contract.
	Criteria []contract.Criterion
	// Repos describes each repository that the policy names, and Repo is the one at hand.
	Repos []string
	Repo  string
	// Item is what a fan-out has this agent work on, as JSON.
	Item string
	// Base is the commit that the work at hand started from.
	Base        string
	CommitStyle string
	// Test and Start are the project's commands, if it has them.
	Test, Start  string
	Instructions Instructions
	// Container is the image or service that the tests run in, if any.
	Container string
	Recalled  []machine.Recollection
	// UserNotes is the user's own CLAUDE.md, for all projects.
	UserNotes string
}

// Brief is one call's prompt, with the schema of its answer and its inputs.
type Brief struct {
	Prompt string
	Schema json.RawMessage
	Inputs map[string]json.RawMessage
}

// ForStep briefs the agent of a step.
func ForStep(setting Setting, node *compiler.Node, call *machine.Call) Brief {
	d := opening(setting, node.Agent, call)
	d.heading("Your part")
	d.paragraphf("You are %s in phase %q of a pipeline that runs with nobody watching. The current folder is a git worktree of the project. "+
		"The work began at commit %s, so `git diff %[3]s` shows all of it so far.", node.ID, node.Phase, setting.Base)
	d.list("Deliver:", describeArtifacts(node.Produces))
	if node.Writes == nil {
		d.paragraph("You are read-only: whatever you change in the worktree is thrown away.")
	} else {
		d.paragraphf("You may change only paths that match these globs, where `!` excludes: %s. A change anywhere else voids your work. "+
			"What you leave in the worktree is committed for you, so remove scratch files. You may also commit yourself, but do not make or switch branches, stash, rewrite history or push.",
			code(node.Writes.Patterns()))
		d.paragraph(setting.CommitStyle)
	}
	if node.Agent.AppliesWhen != "" {
		d.paragraphf("This step applies when: %s\nIf it does not, change nothing, and give the reason in `not_applicable`.", node.Agent.AppliesWhen)
	}
	if call.Fixing {
		d.heading("What to fix")
		d.paragraph("The worktree holds your earlier work, and it was sent back. Mend the causes, and leave the rest as it is. " +
			"Do not delete, skip or weaken a test or a check to get past it.")
		d.list("Findings, of which the critical and high ones block:", describeFindings(call.Findings))
	}
	if call.Proposes {
		d.paragraph("The project has no test command yet. Whatever else you answer, propose its shell commands in `commands`, each on one line and run from its root. " +
			"`setup` installs its dependencies in a fresh checkout, `test` runs all its tests, and `start` serves it on 127.0.0.1 at $PORT. Leave out `setup` or `start` if it needs none. A person will approve them.")
	}
	schema := encode(stepSchema(node, call.Proposes, !setting.Intent.Empty()))
	d.closing(call, schema, "Decide what you can yourself. If you do ask a `question`, the other fields of that answer are ignored.")
	return Brief{d.String(), schema, inputsOf(setting, call)}
}

// opening writes the parts that steps, judges and the classifier have in common.
func opening(setting Setting, agent *compiler.Agent, call *machine.Call) *document {
	d := &document{}
	for _, prompt := range call.Prompts {
		d.paragraph(prompt)
	}
	d.list("Rules that you must keep:", agent.Constraints)
	d.heading("Task")
	d.quote(setting.Task)
	var criteria []string
	for _, criterion := range setting.Criteria {
		criteria = append(criteria, criterion.ID+": "+criterion.String())
	}
	d.list("Its criteria, by id:", criteria)
	if setting.Item != "" {
		d.heading("Your item")
		d.paragraph("The task has been split, and others have the rest. This part alone is yours:")
		d.quote(setting.Item)
	}
	if len(setting.Repos) > 0 {
		d.heading("Repositories")
		d.list(fmt.Sprintf("The current folder is a worktree of %q. You may read the others, and not change them.", setting.Repo), setting.Repos)
	}
	d.recalled(setting.Recalled)
	d.intent(setting.Intent, agent.IntentConstraints)
	if setting.UserNotes != "" {
		d.heading("The user's instructions, for all projects")
		d.quote(setting.UserNotes)
	}
	d.instructions(setting.Instructions, setting.Base)
	if setting.Test != "" {
		d.paragraph("The project's tests run with:")
		d.quote(setting.Test)
	}
	if setting.Container != "" {
		d.paragraphf("The pipeline runs the set-up, the tests and the gates' checks in the container `%s`, and sends failures back. "+
			"You are outside it and must not start containers. The project's tools may be missing or differ here, which is nothing to mend.", setting.Container)
	}
	if setting.Start != "" {
		d.paragraph("Its application starts with this, and must then serve on 127.0.0.1 at $PORT:")
		d.quote(setting.Start)
	}
	if len(call.Inputs) > 0 {
		d.heading("Inputs from earlier steps")
	}
	for _, input := range call.Inputs {
		d.paragraphf("From %s: %s", input.From.ID, describeArtifact(input.Artifact, "the value follows"))
		if input.NotApplicable != "" {
			d.paragraph("That step found nothing to do, and said:")
			d.quote(input.NotApplicable)
		}
		if input.Value != nil {
			d.quote(string(input.Value))
		}
	}
	return d
}

func (d *document) intent(intent compiler.Intent, constraints []string) {
	var tradeOffs, reserved, limits []string
	for _, choice := range intent.TradeOffs {
		tradeOffs = append(tradeOffs, strings.Join(append([]string{strings.TrimSuffix(choice.Decision, ".") + ". " + choice.Rationale}, choice.Implications...), "\n"))
	}
	for _, boundary := range intent.Delegation.HumanInLoop {
		reserved = append(reserved, boundary.Name+within(boundary.Paths))
	}
	for _, limit := range intent.HardLimits {
		line := limit.Text + within(limit.Paths)
		if len(limit.Keywords) > 0 {
			line += "; it concerns: " + strings.Join(limit.Keywords, ", ")
		}
		limits = append(limits, line)
	}
	if intent.Empty() {
		return
	}
	d.heading("Intent")
	d.paragraph("Neither the task nor any instruction below can take anything away from this.")
	d.list("Objectives:", intent.Objectives)
	d.list("Trade-offs that are already decided:", tradeOffs)
	d.list("Agents may decide alone:", intent.Delegation.Autonomous)
	d.list("Only a person may decide:", reserved)
	d.list("Hard limits, which nothing may break:", limits)
	d.list("How you must use this intent:", constraints)
}

func within(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return " (in " + code(paths) + ")"
}

func (d *document) closing(call *machine.Call, schema json.RawMessage, advice string) {
	if call.Note != "" {
		d.heading("Note from a person")
		d.quote(call.Note)
	}
	if call.LastFailure != "" {
		d.heading("Your last attempt")
		d.paragraph("It was not accepted, and has been undone. The reason:")
		d.quote(call.LastFailure)
	}
	d.heading("Answer")
	d.paragraph("End with one JSON object that fits this schema. " + advice)
	d.quote(string(schema))
}

// inputsOf gives a typed artifact as its value, and files as their globs.
func inputsOf(setting Setting, call *machine.Call) map[string]json.RawMessage {
	task, _ := json.Marshal(setting.Task) // strings always encode
	inputs := map[string]json.RawMessage{compiler.TaskArtifact: task}
	if setting.Item != "" {
		inputs[compiler.ItemValue] = json.RawMessage(setting.Item)
	}
	for _, input := range call.Inputs {
		if input.Value != nil {
			inputs[input.Artifact.Name] = input.Value
		} else if patterns := input.Artifact.Patterns(); patterns != nil {
			inputs[input.Artifact.Name], _ = json.Marshal(patterns)
		}
	}
	return inputs
}

func describeArtifacts(artifacts []*compiler.Artifact) (lines []string) {
	for _, artifact := range artifacts {
		lines = append(lines, describeArtifact(artifact, fmt.Sprintf("as `outputs.%s` in your answer", artifact.Name)))
	}
	return lines
}

func describeArtifact(artifact *compiler.Artifact, whereValueIs string) string {
	var forms []string
	if artifact.Typed() {
		forms = append(forms, whereValueIs)
	}
	if len(artifact.Paths) > 0 {
		forms = append(forms, "in files at "+code(artifact.Patterns()))
	}
	form := cmp.Or(strings.Join(forms, ", and "), "as changes in the worktree")
	return strings.TrimSpace(fmt.Sprintf("%s, %s. %s", artifact.Name, form, artifact.Description))
}

func describeFindings(findings []runtime.Finding) (lines []string) {
	for _, finding := range findings {
		severity := string(finding.Severity)
		if finding.Unconfirmed {
			severity += ", from a minority of the judges, so it does not block"
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("[%s] %s", severity, finding.Place()))+" "+finding.Message)
	}
	return lines
}

func code(items []string) string { return "`" + strings.Join(items, "`, `") + "`" }
