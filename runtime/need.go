package runtime

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
)

// NeedsRequest asks, before a run, what a built-in check would need.
type NeedsRequest struct {
	Settings cty.Value
	// Dir is the user's checkout of the repository.
	Dir  string
	Repo *compiler.Repo
}

// Need is a program or database that a built-in check cannot do without.
type Need struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	// Path is where it is, or empty if it is missing.
	Path string `json:"path,omitempty"`
	// Remedy is the command that supplies it, or else says how.
	Remedy string `json:"remedy,omitempty"`
	// Install fetches the pinned version. It is nil if conductor cannot.
	Install func(ctx context.Context, log io.Writer) (path string, err error) `json:"-"`
	// Waiver is the line of policy that lets the check go on without, and Waived says that it would.
	Waiver string `json:"-"`
	Waived bool   `json:"-"`
	// Block settles the need, as it stands, in the survey block of Repo. It may be empty.
	Block, Repo string `json:"-"`

	// Uses is filled in by Needs.
	Uses []Use `json:"uses,omitempty"`
}

// Use is a check that has a need.
type Use struct {
	Tier string `json:"tier"`
	Node string `json:"node"`
	// Check is empty for a step.
	Check string `json:"check,omitempty"`
	// Blocks is set if the run cannot get past it without.
	Blocks bool   `json:"blocks"`
	Waiver string `json:"waiver,omitempty"`
}

// Blocker returns a use that would stop a run of the tier, if the need is unmet.
func (n Need) Blocker(tier string) (Use, bool) {
	at := slices.IndexFunc(n.Uses, func(use Use) bool { return use.Blocks && use.Tier == tier })
	if at < 0 || n.Path != "" {
		return Use{}, false
	}
	return n.Uses[at], true
}

// Needs lists, once each, what the tiers' built-in checks need. A check whose
// needs depend on settings that only a run can tell is left out.
func Needs(ctx context.Context, kinds map[string]CheckKind, plan *compiler.Plan, tiers []*compiler.Tier, dirOf func(*compiler.Repo) string) ([]Need, error) {
	lister := needLister{kinds: kinds, dirOf: dirOf, answered: map[string][]Need{}}
	for _, tier := range tiers {
		for node := range tier.AllNodes() {
			repos := plan.Repos[:1]
			if node.Within != nil {
				repos = plan.Repos
			}
			for _, check := range builtinsOf(node) {
				blocks := node.Gate == nil || node.Gate.Mode == compiler.Blocking || check.HardLimit != nil
				if err := lister.add(ctx, check.Builtin, repos, Use{Tier: tier.Name, Node: node.ID, Check: check.Name, Blocks: blocks}); err != nil {
					return nil, fmt.Errorf("find what %s needs: %w", node.ID, err)
				}
			}
		}
	}
	return lister.needs, nil
}

func builtinsOf(node *compiler.Node) []compiler.Check {
	switch {
	case node.Gate != nil:
		return slices.DeleteFunc(slices.Clone(node.Gate.Checks), func(check compiler.Check) bool { return check.Builtin == nil })
	case node.Command != nil && node.Command.Builtin != nil:
		return []compiler.Check{{Builtin: node.Command.Builtin}}
	}
	return nil
}

type needLister struct {
	kinds map[string]CheckKind
	dirOf func(*compiler.Repo) string
	// answered spares a second look at a project for the same check in another tier.
	answered map[string][]Need
	needs    []Need
}

func (l *needLister) add(ctx context.Context, builtin *compiler.Builtin, repos []*compiler.Repo, use Use) (err error) {
	kind := l.kinds[builtin.Kind]
	settings, known := cty.EmptyObjectVal, true
	if !kind.NeedsOnlyRepo {
		settings, known = knownSettings(builtin)
	}
	if kind.Needs == nil || !known {
		return nil
	}
	for _, repo := range repos {
		key := repo.Name + " " + builtin.Kind + " " + settings.GoString()
		needs, asked := l.answered[key]
		if !asked {
			if needs, err = kind.Needs(ctx, NeedsRequest{Settings: settings, Dir: l.dirOf(repo), Repo: repo}); err != nil {
				return err
			}
			l.answered[key] = needs
		}
		for _, need := range needs {
			at := slices.IndexFunc(l.needs, func(known Need) bool { return known.Name == need.Name })
			if need.Repo = repo.Name; at < 0 {
				at, l.needs = len(l.needs), append(l.needs, need)
			}
			own := use
			own.Blocks, own.Waiver = use.Blocks && !need.Waived, need.Waiver
			l.needs[at].Uses = append(l.needs[at].Uses, own)
		}
	}
	return nil
}

func knownSettings(builtin *compiler.Builtin) (cty.Value, bool) {
	settings, err := builtin.Settings(func(node, _ string) (cty.Value, error) { return cty.NilVal, fmt.Errorf("%s has not run", node) })
	return settings, err == nil
}
