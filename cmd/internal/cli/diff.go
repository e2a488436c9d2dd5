package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler/diff"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib"
)

func (a *app) diffCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "diff REF",
		Short: "Show what the policy does differently than at a git commit",
		Long: "diff compiles the policy as it is now and as it was at REF, and lists what each tier does differently.\n" +
			"It exits 2 if a change is weaker, or if its direction cannot be told.",
		Example: "  conductor diff HEAD\n  conductor diff origin/main --format markdown > comment.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			draw, known := map[string]func(view.Diff){"text": a.out.Diff, "markdown": a.out.DiffMarkdown}[format]
			if a.json = a.json || format == "json"; !known && !a.json {
				return fmt.Errorf("--format is text, markdown or json, and not %q", format)
			} else if len(args) != 1 || args[0] == "" {
				return errors.New("diff needs one branch or commit to compare with, as in: conductor diff origin/main")
			}
			result, err := a.compareWith(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if result.NeedsReview {
				a.exitCode = exitCheckFailed
			}
			return show(a, result, func() { draw(result) })
		},
	}
	command.Flags().StringVar(&format, "format", "text", "write `FORMAT`: text, markdown for a pull request comment, or json")
	return a.withPolicyFlag(command)
}

func (a *app) compareWith(ctx context.Context, ref string) (view.Diff, error) {
	dir, err := here()
	if err != nil {
		return view.Diff{}, err
	}
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return view.Diff{}, err
	}
	rev, err := repo.Resolve(ctx, ref)
	if err != nil {
		return view.Diff{}, fmt.Errorf("%w. A shallow clone may have to fetch it first", err)
	}
	now, err := a.loadPolicy()
	if err != nil {
		return view.Diff{}, err
	}
	// git may name the top by another drive or letter case. No file would then seem to be
	// in the checkout, and the policy would be compared with itself.
	up, err := repo.Output(ctx, git.Call{Args: []string{"rev-parse", "--show-cdup"}, Dir: dir})
	if err != nil {
		return view.Diff{}, err
	}
	repo.Dir = filepath.Join(dir, up)
	changes, err := changesEverywhere(repo.Snapshot(ctx, rev.Commit), dir, now)
	if err != nil {
		return view.Diff{}, fmt.Errorf("at %s: %w", ref, err)
	}
	return view.NewDiff(ref, rev.Commit, changes), nil
}

// changesEverywhere compares for each set of agent CLIs, since a policy can ask which are
// installed, and the machine that reviews it is seldom one that runs it.
func changesEverywhere(files *git.Snapshot, dir string, now *project.Policy) ([]diff.Change, error) {
	was, err := findEarlier(files, dir, now)
	if err != nil {
		return nil, err
	} else if len(was.Roots) == 0 || len(now.Roots) == 0 { // conductor writes that side for this machine
		changes, _, err := changesSince(was, now)
		return changes, err
	}
	all, seen := []diff.Change{}, map[string]bool{}
	for i, installed := range setsOfCLIs() {
		location := now.Location
		location.Like = &lang.Sources{Files: map[string]string{
			lang.InstalledFile: strings.Join(installed, "\n") + "\n", lang.GlobalNotesFile: now.Plan.Sources.Files[lang.GlobalNotesFile],
		}}
		there, err := location.Load()
		if _, broken := errors.AsType[*project.InvalidError](err); broken {
			continue // nothing runs on such a machine
		} else if err != nil {
			return nil, err
		}
		was.Like = location.Like
		changes, varies, err := changesSince(was, there)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			if key := fmt.Sprintf("%q", change); !seen[key] {
				if seen[key] = true; i > 0 {
					change.Note = strings.TrimPrefix(change.Note+"; on a machine with "+cmp.Or(strings.Join(installed, " and "), "no agent CLI"), "; ")
				}
				all = append(all, change)
			}
		}
		if !varies {
			break
		}
	}
	return all, nil
}

// setsOfCLIs lists every set of them, beginning with the default one alone.
func setsOfCLIs() [][]string {
	clis := stdlib.AgentCLIs()
	sets := [][]string{clis[:1], nil}
	for _, cli := range clis[1:] {
		for _, set := range sets {
			sets = append(sets, slices.Concat(set, []string{cli}))
		}
	}
	return sets
}

// changesSince also says whether either policy asks which agent CLIs are installed.
func changesSince(earlier project.Location, now *project.Policy) (changes []diff.Change, varies bool, err error) {
	asks := func(sources *lang.Sources) bool { return sources.Files[lang.InstalledFile] != "" }
	was, err := earlier.Load()
	if invalid, broken := errors.AsType[*project.InvalidError](err); broken { // the change may well be what mends it
		return []diff.Change{{Tiers: []string{}, Effect: diff.Effect{
			Direction: diff.Unclear, Subject: "the old policy", Aspect: "does not compile", Note: invalid.Error(),
		}}}, true, nil
	} else if err != nil {
		return nil, false, err
	}
	return diff.Plans(was.Plan, now.Plan), asks(was.Plan.Sources) || asks(now.Plan.Sources), nil
}

// findEarlier gives the old policy all that the new one took from this machine.
func findEarlier(files *git.Snapshot, dir string, now *project.Policy) (project.Location, error) {
	location, err := project.FindIn(files, dir, now.Flag)
	if errors.Is(err, fs.ErrNotExist) { // what --policy names is new
		location, err = project.FindIn(files, dir, "")
	}
	if err != nil {
		return location, err
	}
	location.Like = now.Plan.Sources
	for _, input := range now.Inputs {
		input.Optional = true // its variable may be new
		location.Inputs = append(location.Inputs, input)
	}
	return location, nil
}
