package machine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/contract"
)

// Identity names a run.
type Identity struct {
	ID     string `json:"id"`
	Branch string `json:"branch"`
}

// Place is where a run's repository and policy are on this machine.
type Place struct {
	RepoDir string `json:"repo_dir"`
	// OtherDirs maps the names of the repositories after the first to their folders.
	OtherDirs map[string]string `json:"other_dirs,omitempty"`
	PolicyDir string            `json:"policy_dir"`
	// Policy is what --policy named, or empty for a policy that was found.
	Policy string `json:"policy,omitempty"`
}

// DirOf returns the folder of the named repository.
func (p Place) DirOf(repo string) string { return cmp.Or(p.OtherDirs[repo], p.RepoDir) }

// OtherNames lists the repositories after the first.
func (p Place) OtherNames() []string { return slices.Sorted(maps.Keys(p.OtherDirs)) }

// Base is where a repository's work starts.
type Base struct {
	Name string `json:"name"`
	Rev
}

// BaseOf returns the base of the named repository.
func (p *Pin) BaseOf(repo string) (name string, rev Rev) {
	if base, ok := p.OtherBases[repo]; ok {
		return base.Name, base.Rev
	}
	return p.BaseName, p.Base
}

// Pin is all that decides what a run does. A saved plan is a Pin in a file.
type Pin struct {
	Task string `json:"task"`
	// Issue is where the task came from, if from a tracker.
	Issue *runtime.Issue `json:"issue,omitempty"`
	// Recalled is the background that hooks gave for every agent.
	Recalled []Recollection `json:"recalled,omitempty"`
	// Shaping is what turning the task into a contract cost.
	Shaping        Spend          `json:"shaping,omitzero"`
	Classification Classification `json:"classification"`
	// BaseName is the branch or other name that Base was found by.
	BaseName string `json:"base_name"`
	Base     Rev    `json:"base"`
	// OtherBases has those of the repositories after the first, by name.
	OtherBases map[string]Base `json:"other_bases,omitempty"`
	// Destinations has, by name, the repositories whose results become pull requests.
	Destinations map[string]runtime.Destination `json:"destinations,omitempty"`
	Budget       Budget                         `json:"budget"`
	// OwnCaps has those of Budget that a person gave, even if they equal the tier's.
	OwnCaps Budget           `json:"own_caps,omitzero"`
	Outline compiler.Outline `json:"plan"`
	Sources *lang.Sources    `json:"sources"`
}

// Recollection is what one hook recalled of earlier runs.
type Recollection struct {
	Hook string `json:"hook"`
	Text string `json:"text"`
}

// Compile turns pinned sources into a plan. It must be pure.
type Compile func(*lang.Sources) (*compiler.Plan, error)

// Verify compiles the pinned sources again, and refuses a pin that disagrees
// with them.
func (p *Pin) Verify(compile Compile) (*compiler.Plan, *compiler.Tier, error) {
	if p == nil || p.Sources == nil {
		return nil, nil, errors.New("it pins no policy")
	}
	plan, err := compile(p.Sources)
	if err != nil {
		return nil, nil, fmt.Errorf("its pinned policy does not compile: %w", err)
	}
	tier := plan.Tier(p.Classification.Tier)
	if tier == nil {
		return nil, nil, fmt.Errorf("its pinned policy has no tier %q", p.Classification.Tier)
	}
	for _, repo := range plan.Repos[1:] {
		if p.OtherBases[repo.Name].Commit == "" {
			return nil, nil, fmt.Errorf("it pins no base commit for repo.%s", repo.Name)
		}
	}
	if err := p.Classification.verify(plan); err != nil {
		return nil, nil, err
	}
	if raised := p.Classification.Raised(plan, p.Task); raised.Tier != tier.Name {
		return nil, nil, fmt.Errorf("it names tier %q, but %s, which calls for %q", tier.Name, raised.LiftedBecause, raised.Tier)
	}
	if err := tier.Outline().Agrees(p.Outline); err != nil {
		return nil, nil, fmt.Errorf("it disagrees with its pinned policy: %w", err)
	}
	return plan, tier, nil
}

// Title returns the task in one line.
func (p *Pin) Title() string {
	text := p.Task
	if p.Issue != nil {
		text = p.Issue.Title
	} else if shaped, ok := contract.Parse(text); ok {
		text = shaped.Task
	}
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(strings.TrimLeft(first, "#"))
}

// EarlySpend is what was spent on the task before its run began.
func (p *Pin) EarlySpend() Spend {
	spend := p.Shaping
	spend.add(p.Classification.Spend)
	return spend
}
