package compiler_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	rootFile = "conductor.hcl"
	varFile  = "given.vars"
)

var catalog = compiler.Catalog{
	DefaultExecutor: "claude",
	Executors: []compiler.ExecutorSchema{
		{
			Kind:     "claude",
			Settings: []lang.AttrSchema{{Name: "model", Type: lang.String}, {Name: "headers", Type: lang.StringMap}},
			Enforces: []compiler.Limit{compiler.LimitTools, compiler.LimitMaxTurns, compiler.LimitMaxCost},
		},
		{Kind: "command", Settings: []lang.AttrSchema{{Name: "command", Type: lang.Strings, Required: true}}},
	},
	Checks: []compiler.CheckSchema{
		{Kind: "covered", Settings: []lang.AttrSchema{
			{Name: "criteria", Type: lang.StringMap, Required: true, RunTime: true},
			{Name: "tests", Type: lang.Type{Name: "a map of lists of strings", Value: cty.Map(cty.List(cty.String))}, RunTime: true},
			{Name: "paths", Type: lang.Globs, RunTime: true},
			{Name: "runner", Type: lang.Command, RunTime: true},
			{Name: "strict", Type: lang.Bool},
		}},
		{Kind: "tidy"},
		{Kind: "list", Step: true, Output: cty.List(cty.String), Settings: []lang.AttrSchema{{Name: "under", Type: lang.String, Required: true, RunTime: true}}},
		{Kind: "sweep", Step: true},
	},
}

// files is a policy's folder. A module is a file, or the .hcl files of a folder.
type files map[string]string

func (f files) Module(name string) ([]string, error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(file string) bool {
		return file != name && (path.Dir(file) != name || path.Ext(file) != ".hcl")
	})
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return names, nil
}

func (f files) ReadFile(name string) ([]byte, error) {
	text, ok := f[name]
	if !ok {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return []byte(text), nil
}

func (f files) compile() (*compiler.Plan, hcl.Diagnostics) {
	roots, _ := f.Module(".")
	inputs, diags := lang.ParseVarFile(varFile, f[varFile])
	if diags.HasErrors() {
		return nil, diags
	}
	policy, diags := lang.Layers{Inputs: inputs}.Load(roots, f)
	return compiler.Compile(policy, diags, catalog)
}

func (f files) mustCompile(tb testing.TB) *compiler.Plan {
	tb.Helper()
	plan, diags := f.compile()
	if diags.HasErrors() {
		tb.Fatalf("the policy is refused:\n%.3000s", f.render(diags))
	}
	return plan
}

func policy(text string) files { return files{rootFile: text} }

const oneTier = `tier "only" { workflow = workflow.main }` + "\n"

// inPhase makes a policy of declarations and the blocks of its only phase.
func inPhase(declarations, blocks string) files {
	return policy(oneTier + declarations + "\nworkflow \"main\" {\nphase \"work\" {\n" + blocks + "\n}\n}\n")
}

func node(tb testing.TB, plan *compiler.Plan, id string) *compiler.Node {
	tb.Helper()
	for node := range plan.Tiers[0].AllNodes() {
		if node.ID == id {
			return node
		}
	}
	tb.Fatalf("the plan has no %s", id)
	return nil
}

// render shows each diagnostic with its range marked under its line.
func (f files) render(diags hcl.Diagnostics) string {
	var out strings.Builder
	for _, diag := range diags {
		if at := diag.Subject; at != nil {
			text := f[at.Filename]
			before := text[strings.LastIndexByte(text[:at.Start.Byte], '\n')+1 : at.Start.Byte]
			rest, _, _ := strings.Cut(text[at.Start.Byte:], "\n")
			marked := rest[:min(len(rest), at.End.Byte-at.Start.Byte)]
			before = strings.TrimLeft(before, " ")
			fmt.Fprintf(&out, "%s:%d:%d: %s\n  | %s%s\n  | %s%s\n", at.Filename, at.Start.Line, at.Start.Column, diag.Summary,
				before, rest, strings.Repeat(" ", utf8.RuneCountInString(before)), strings.Repeat("^", max(1, utf8.RuneCountInString(marked))))
		} else {
			fmt.Fprintln(&out, diag.Summary)
		}
		fmt.Fprintf(&out, "  %s\n", diag.Detail)
	}
	return out.String()
}

// renderPlan shows what each node waits for, and what it does.
func renderPlan(plan *compiler.Plan) string {
	var out strings.Builder
	for _, tier := range plan.Tiers {
		fmt.Fprintf(&out, "tier %s: %d to %d calls", tier.Name, tier.Calls.Least, tier.Calls.Most)
		for _, cell := range tier.Gates {
			fmt.Fprintf(&out, ", %s %s", cell.Gate, cell.Mode)
		}
		out.WriteString("\n")
		for node := range tier.AllNodes() {
			place, indent := node.Phase, "  "
			if node.Within != nil {
				place, indent = fmt.Sprintf("%s[%d]", node.Within.ID, node.Index), "      "
			}
			fmt.Fprintf(&out, "%s%s: %s <- %s\n", indent, place, node.ID, ids(node.After))
			if details := nodeDetails(node); len(details) > 0 {
				fmt.Fprintf(&out, "%s    %s\n", indent, strings.Join(details, "; "))
			}
		}
	}
	return out.String()
}

func nodeDetails(node *compiler.Node) (details []string) {
	add := func(label, text string) {
		if text != "" && text != "[]" {
			details = append(details, label+" "+strings.ReplaceAll(text, "\n", `\n`))
		}
	}
	if agent := node.Agent; agent != nil {
		add("agent", agent.Name+" on "+agent.Executor.Kind)
		add("mode", agent.Mode)
		add("model", agent.Model.String())
		for _, prompt := range agent.Prompts {
			add("prompt", prompt.String())
		}
	}
	if node.Command.String() != "true" {
		add("run", node.Command.String())
	}
	add("writes", fmt.Sprint(node.Writes.Patterns()))
	for _, input := range node.Inputs {
		add("takes", input.Artifact.Name+" from "+input.From.ID)
	}
	if node.Gate != nil {
		for _, check := range node.Gate.Checks {
			if check.Builtin != nil {
				add("check", check.Name+" uses "+check.Builtin.Kind)
			} else {
				add("check", check.Name+" = "+check.Command.String())
			}
		}
	}
	if each := node.Each; each != nil {
		add(node.Outline().Mode, fmt.Sprintf("result of up to %d items, of %d to %d calls", each.MaxItems, each.Calls.Least, each.Calls.Most))
	}
	add("fix", ids(node.Fix))
	add("asks", node.Message.String())
	return details
}

func ids(nodes []*compiler.Node) string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.ID)
	}
	return fmt.Sprint(names)
}

// identity is equal for two plans that would do the same.
func identity(plan *compiler.Plan) string {
	var out strings.Builder
	out.WriteString(renderPlan(plan))
	for _, tier := range plan.Tiers {
		for node := range tier.AllNodes() {
			fmt.Fprintf(&out, "%x\n", node.Fingerprint())
		}
	}
	return out.String()
}
