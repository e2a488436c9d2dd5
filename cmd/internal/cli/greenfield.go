package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/git"
)

// What lets a run start from nothing: no repository, no code and no test command.

// inEmptyFolder reports whether the run is to work in a folder that is no repository, and
// has at most a few loose files, such as a task and a policy, and an editor's settings.
func (p *proposal) inEmptyFolder(w *workplace) bool {
	const mostLooseFiles = 8
	if w.repo != nil || p.Policy.DirOf(p.Policy.Plan.Repo) != p.Policy.Enclosing {
		return false
	}
	entries, err := os.ReadDir(p.Policy.Enclosing)
	home, _ := os.UserHomeDir() // which has such settings too
	return err == nil && len(entries) <= mostLooseFiles && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.IsDir() && (p.Policy.Enclosing == home || !slices.Contains([]string{".claude", ".codex", ".cursor", ".gemini", ".idea", ".vscode"}, entry.Name()))
	})
}

// offerRepository makes one of an empty folder. Its loose files are not added.
func (a *app) offerRepository(ctx context.Context, w *workplace, p *proposal, autoApprove bool) (*workplace, error) {
	dir := p.Policy.Enclosing
	if !p.inEmptyFolder(w) {
		return w, nil
	}
	if !autoApprove && !a.confirm(ctx, dir+" is not a git repository. Create one there?") {
		return nil, errors.New("a run needs a repository, and none was created; to have one made without being asked, pass --auto-approve")
	}
	if err := git.Create(ctx, dir); err != nil {
		return nil, err
	}
	a.log.Textf("Created a git repository in %s.", dir)
	return a.workplace(ctx)
}

// noteIfBare finds out whether a repository that lacks a test command has no code either.
func (p *proposal) noteIfBare(ctx context.Context) error {
	if p.Policy.Plan.Repo.Test != nil || p.founding() == nil {
		return nil
	}
	files, err := p.home.Files(ctx, p.Pin.Base.Commit)
	p.bare = !slices.ContainsFunc(files, func(file string) bool {
		return !slices.Contains([]string{".md", ".hcl", ".txt", ".gitignore", ".gitattributes", ".gitkeep"}, path.Ext(file)) && !strings.HasPrefix(file, "LICENSE")
	})
	return err
}

// founding returns the lowest tier that can get by with no test command given, or nil.
func (p *proposal) founding() *compiler.Tier {
	tiers := p.Policy.Plan.Tiers
	if at := slices.IndexFunc(tiers, func(tier *compiler.Tier) bool { return tier.ProposesCommands }); at >= 0 {
		return tiers[at]
	}
	return nil
}

func lacksTest(tier *compiler.Tier) bool { return tier.LacksTest && !tier.ProposesCommands }

// checkHasTest lets a bare repository wait for its tier, which is then raised if need be.
func checkHasTest(p *proposal) error {
	if !slices.ContainsFunc(p.Tiers(), lacksTest) || p.bare && p.Classification == nil {
		return nil
	}
	advice := "Add it to the repo block of your policy, as in:\n\n  test = \"make test\""
	if len(p.Policy.Roots) == 0 {
		advice = fmt.Sprintf("Name it in a %s such as this:\n\n  import %q {}\n\n  repo \"app\" {\n    test = \"make test\"\n  }", lang.MainFile, p.Policy.Std)
	}
	if tier := p.founding(); tier != nil {
		advice += fmt.Sprintf("\n\nOr pass --tier %s, in which an agent sets up the tests and proposes their command.", tier.Name)
	}
	return errors.New("the policy's gates run the project's tests, and no test command was found. " + advice)
}

// keepCommands gives an edited policy that still has no commands those that the run has approved.
func (a *app) keepCommands(policy *project.Policy, approved *compiler.Repo) error {
	if policy.Plan.Repo.Test != nil || approved.Test == nil || !slices.ContainsFunc(policy.Plan.Tiers, func(tier *compiler.Tier) bool { return tier.ProposesCommands }) {
		return nil
	}
	sources, err := policy.Plan.Sources.WithCommands(policy.Plan.Repo.Name, lang.Commands{Setup: approved.Setup.String(), Test: approved.Test.String(), Start: approved.Start.String()})
	if err == nil {
		policy.Plan, err = a.compiler.Compile(sources)
	}
	return err
}
