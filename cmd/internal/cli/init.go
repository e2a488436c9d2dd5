package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib"
)

func (a *app) initCommand() *cobra.Command {
	var (
		std              string
		owned, printOnly bool
	)
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a starting policy for this repository",
		Long: "Write conductor.hcl at the top of the repository, with the commands and the agent CLIs that are found.\n" +
			"It is the policy that conductor uses where there is none. No file is ever overwritten.",
		Example: "  conductor init\n  conductor init --policy std/concerto\n  conductor init --copy",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := here()
			if err != nil {
				return err
			}
			if !strings.HasPrefix(std, lang.StdPrefix) {
				return fmt.Errorf("init starts from a standard policy, %s or %s, and not from %q", stdlib.DefaultPolicy, stdlib.ShapingPolicy, std)
			}
			location, err := project.Find(dir, std)
			if err != nil {
				return err
			}
			result := view.Initialised{FormatVersion: report.FormatVersion, Standard: std, Source: std, Files: []string{}}
			if owned {
				result.Source = "./" + path.Join(lang.CopiesFolder, path.Base(std))
			}
			starter, err := location.Starter(result.Source)
			if err != nil {
				return err
			}
			if result.Describe(starter, stdlib.Installed()); printOnly {
				return show(a, result, func() { a.out.Textf("%s", starter.Text) })
			}
			if err := a.initialise(cmd.Context(), dir, location, &result); err != nil {
				return err
			}
			return show(a, result, func() { a.out.Initialised(result) })
		},
	}
	command.Flags().StringVar(&std, "policy", stdlib.DefaultPolicy, "start from `POLICY`: std/sdlc or std/concerto")
	command.Flags().BoolVar(&owned, "copy", false, "copy that policy, with its prompts and tests, into "+lang.CopiesFolder+", for you to edit")
	command.Flags().BoolVar(&printOnly, "print", false, "print conductor.hcl, and write nothing")
	command.MarkFlagsMutuallyExclusive("copy", "print")
	return command
}

// initialise gives a project that has a policy nothing but the copy, if one is asked for.
func (a *app) initialise(ctx context.Context, dir string, location project.Location, result *view.Initialised) error {
	present, err := project.Find(dir, "")
	if err != nil {
		return err
	}
	if len(present.Roots) > 0 {
		result.Kept = filepath.Join(present.Dir, present.Roots[0])
	}
	if result.Source != result.Standard {
		folder := filepath.Join(present.Dir, result.Source)
		if err := copyStandard(result.Standard, folder); err != nil {
			return err
		}
		if result.Files = append(result.Files, folder); result.Kept != "" {
			return nil
		}
	} else if result.Kept != "" {
		return fmt.Errorf("%s is there already, and is left as it is; to see what init would write, run: conductor init --print", result.Kept)
	}
	file := filepath.Join(location.Dir, lang.MainFile)
	if err := writeNew(file, result.Text); err != nil {
		return err
	}
	result.Files = append(result.Files, file)
	policy, err := a.loadPolicy()
	if err != nil {
		return errors.Join(a.unwrite(result), err)
	}
	result.DescribeRoute(policy.Routes(ctx)[0])
	return nil
}

// unwrite takes back a policy that does not compile, which would break every other command.
func (a *app) unwrite(result *view.Initialised) (err error) {
	for _, name := range result.Files {
		err = errors.Join(err, os.RemoveAll(name))
	}
	a.log.Textf("Nothing was written, since the policy would not compile.")
	if result.Source != result.Standard {
		_ = os.Remove(filepath.Dir(result.Files[0])) // it stays if it holds anything else
		a.log.Textf("If your global policy imports %s or locks its gates, leave out --copy.", result.Standard)
	}
	a.log.Textf("")
	return err
}

func copyStandard(std, folder string) error {
	files, err := stdlib.Policies{}.Folder(std)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(folder), 0o755)); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o755); errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s is there already, and is left as it is; move it away to get a fresh copy", folder)
	} else if err != nil {
		return err
	}
	if err := os.CopyFS(folder, files); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	return nil
}

// writeNew neither replaces a file nor leaves half of one.
func writeNew(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
