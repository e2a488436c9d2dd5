package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/runtime/machine"
)

// lister gives what a shell may offer. It has nothing to say about an error.
type lister func(context.Context) []string

// addCompletions teaches the commands what their flags and arguments take. It is for
// the call that a shell makes, so that no other pays for it.
func (a *app) addCompletions(root *cobra.Command) {
	flags := map[string]cobra.CompletionFunc{
		"tier": a.completer(a.declared("tier", "")), "run": a.completer(a.runIDs),
		"signal": a.completer(a.declared("signal", "=")), "var": a.completer(a.declared("variable", "=")),
	}
	nodes := map[string]lister{
		"logs": a.nodes(""), "rerun": a.nodes(""),
		"approve": a.nodes(machine.Approved), "reject": a.nodes(machine.Rejected), "answer": a.nodes(machine.Answered),
	}
	formats := map[string][]string{"graph": {"dot", "mermaid"}, "diff": {"text", "markdown", "json"}}
	// Registering fails only for a flag that the command does not have.
	_ = root.RegisterFlagCompletionFunc("chdir", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	for _, command := range root.Commands() {
		for name, complete := range flags {
			_ = command.RegisterFlagCompletionFunc(name, complete)
		}
		if choices := formats[command.Name()]; choices != nil {
			_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
		switch list := nodes[command.Name()]; {
		case list != nil:
			command.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				if len(args) > 0 {
					return nil, cobra.ShellCompDirectiveNoFileComp
				}
				return a.completer(list)(cmd, args, typed)
			}
		case command.Use == command.Name():
			command.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
}

func (a *app) completer(list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		directive := cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		if a.chdir != "" && os.Chdir(a.chdir) != nil {
			return nil, directive
		}
		words := slices.DeleteFunc(list(cmd.Context()), func(word string) bool { return !strings.HasPrefix(word, typed) })
		if len(words) > 0 && strings.HasSuffix(words[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return words, directive
	}
}

// declared lists the names of one type of block. It neither compiles nor fetches.
func (a *app) declared(blockType, suffix string) lister {
	return func(context.Context) (names []string) {
		dir, err := here()
		if err != nil {
			return nil
		}
		location, err := project.Find(dir, a.policy)
		if err != nil {
			return nil
		}
		location.Offline = true
		policy, _, err := location.Declarations()
		if err != nil {
			return nil
		}
		for _, block := range policy.Root.All(blockType) {
			if hclsyntax.ValidIdentifier(block.Name) { // a shell may expand any other
				names = append(names, block.Name+suffix)
			}
		}
		return names
	}
}

// runIDs lists the runs, latest first.
func (a *app) runIDs(ctx context.Context) []string {
	w, err := a.workplace(ctx)
	if err != nil {
		return nil
	}
	ids, _, _ := w.Store.IDs()
	slices.Reverse(ids)
	return ids
}

// nodes lists those of the run that wait for a decision, or for "" all of them.
func (a *app) nodes(decision machine.EventType) lister {
	return func(ctx context.Context) (ids []string) {
		_, run, err := a.readRun(ctx, nil)
		if err != nil {
			return nil
		}
		for node := range run.EveryNode() {
			if node.Kind != "" && (decision == "" || node.Wait != nil && node.Wait.Takes(decision)) {
				ids = append(ids, node.ID)
			}
		}
		return ids
	}
}
