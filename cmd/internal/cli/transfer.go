package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/evidence"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

func (a *app) exportCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write a run, its evidence and its commits to one file",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			w, id, err := a.findRun(ctx)
			if err != nil {
				return err
			}
			session, err := w.Open(ctx, id, store.Glance)
			if err != nil {
				return err
			}
			path := cmp.Or(append(args, out, "conductor-"+id+".zip")...)
			if err := export(ctx, session, path); err != nil {
				return errors.Join(err, session.Abandon())
			}
			if _, err := session.Close(ctx); err != nil {
				return err
			}
			return show(a, struct {
				FormatVersion int    `json:"format_version"`
				RunID         string `json:"run_id"`
				File          string `json:"file"`
			}{report.FormatVersion, id, path}, func() { a.out.Textf("Run %s is exported to %s.", id, path) })
		},
	}
	command.Flags().StringVar(&out, "out", "", "write to `FILE` (default: conductor-RUN.zip)")
	return a.withRunFlag(command)
}

// export replaces the file only with a whole archive.
func export(ctx context.Context, session *local.Session, path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".conductor-export-*")
	if err != nil {
		return err
	}
	if err = errors.Join(session.Export(ctx, file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

func (a *app) importCommand() *cobra.Command {
	return a.withPolicyFlag(&cobra.Command{
		Use:   "import FILE",
		Short: "Take in an exported run, to go on with it here",
		Long:  "Take in an exported run. It keeps its pinned policy, whose commands run when you go on with it, so import only runs that you trust.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			w, policy, err := a.target(ctx, nil)
			if err != nil {
				return err
			}
			place, _, err := w.locate(ctx, policy)
			if err != nil {
				return err
			}
			archive, err := evidence.Open(args[0], a.compiler.Compile)
			if err != nil {
				return err
			}
			defer archive.Close() //nolint:errcheck // it was only read
			session, err := w.Import(ctx, archive, place)
			if err == nil {
				_, err = a.finish(ctx, session, nil)
			}
			return err
		},
	})
}

// target returns the project and the policy here.
func (a *app) target(ctx context.Context, like *lang.Sources) (*workplace, *project.Policy, error) {
	w, err := a.workplace(ctx)
	if err != nil {
		return nil, nil, err
	}
	policy, err := a.loadPolicyLike(like)
	return w, policy, err
}

// resolve looks for a commit in the repository here, then in each of the policy's.
func (w *workplace) resolve(ctx context.Context, policy *project.Policy, name string) (rev machine.Rev, err error) {
	dirs := []string{policy.Enclosing}
	for _, repo := range policy.Plan.Repos {
		dirs = append(dirs, policy.DirOf(repo))
	}
	for _, dir := range dirs {
		var repo *git.Repo
		if repo, err = w.repoAt(ctx, dir); err == nil {
			rev, err = repo.Resolve(ctx, name)
		}
		if err == nil {
			break
		}
	}
	return rev, err
}

func (a *app) verifyCommand() *cobra.Command {
	var (
		commit string
		strict bool
	)
	command := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Confirm, offline, that a commit went through its tier's gates",
		Long: "Confirm from an exported run, or from a run here, that a commit went through every gate that the policy here\n" +
			"requires of its tier, in order. The evidence is not signed: it is as honest as the machine that recorded it.",
		Example: "  conductor verify evidence.zip --commit \"$PR_HEAD\"",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			state, usual, err := a.evidence(ctx, args)
			if err != nil {
				return err
			}
			w, trusted, err := a.target(ctx, state.Plan.Sources)
			if err != nil {
				return err
			}
			if commit+usual == "" {
				return errors.New("the run's work is on the branches of its items; name one with --commit")
			}
			rev, err := w.resolve(ctx, trusted, cmp.Or(commit, usual))
			if err != nil {
				return err
			}
			verdict := evidence.Verify(state, rev, trusted.Plan, trusted.Dir, strict)
			if !verdict.Verified {
				a.exitCode = exitCheckFailed
			}
			return show(a, verdict, func() { a.out.Verdict(verdict) })
		},
	}
	command.Flags().StringVar(&commit, "commit", "", "verify `REV` (default: HEAD with a file, and else the run's branch)")
	command.Flags().BoolVar(&strict, "strict", false, "also refuse a run with caveats, such as overrides or scripted answers")
	return a.withRunFlag(a.withPolicyFlag(command))
}

// evidence returns the run to verify, and the commit that is usually meant.
// Evidence that is there but refused is a "no", and not an error of use.
func (a *app) evidence(ctx context.Context, args []string) (state *machine.State, usual string, err error) {
	if len(args) == 0 {
		w, id, err := a.findRun(ctx)
		if err != nil {
			return nil, "", err
		}
		run, err := w.Store.Read(id, nil)
		if err != nil {
			a.exitCode = exitCheckFailed
			return nil, "", err
		}
		if !run.HasBranch() {
			return run.State, "", nil
		}
		return run.State, run.Branch, nil
	}
	archive, err := evidence.Open(args[0], a.compiler.Compile)
	if err != nil {
		if _, statErr := os.Stat(args[0]); statErr == nil {
			a.exitCode = exitCheckFailed
		}
		return nil, "", err
	}
	return archive.State, "HEAD", archive.Close()
}
