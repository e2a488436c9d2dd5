package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/policytest"
)

func (a *app) testCommand() *cobra.Command {
	var filter, junit string
	command := &cobra.Command{
		Use:   "test [FILE…]",
		Short: "Run the policy's tests, with scripted answers and no model",
		Long: "test runs the *" + lang.TestSuffix + " files beside the policy and in its tests folder, or the files named.\n" +
			"It exits 2 if a test fails, and lists the gates and branches that no test reaches.",
		Example: "  conductor test\n  conductor test --filter review --junit report.xml\n  conductor test --policy std/sdlc",
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := a.runTests(args, filter)
			if err != nil {
				return err
			}
			if err := show(a, result, func() { a.out.Tests(result) }); err != nil {
				return err
			}
			if junit != "" {
				if err := os.WriteFile(junit, result.JUnit(), 0o666); err != nil {
					return fmt.Errorf("write the JUnit report: %w", err)
				}
			}
			if result.Failed > 0 {
				a.exitCode = exitCheckFailed
			}
			return nil
		},
	}
	command.Flags().StringVar(&filter, "filter", "", "run only the tests whose names have `TEXT`")
	command.Flags().StringVar(&junit, "junit", "", "also write JUnit XML to `FILE`")
	return a.withPolicyFlag(command)
}

func (a *app) runTests(files []string, filter string) (none view.Tests, err error) {
	dir, err := here()
	if err != nil {
		return none, err
	}
	location, err := project.Find(dir, a.policy)
	if err == nil {
		location.Inputs, err = a.variables.inputs()
	}
	if err == nil {
		files, err = testFiles(location, dir, files)
	}
	if err != nil {
		return none, err
	}
	tests, sources, err := location.ReadTests(files)
	if err != nil {
		return none, err
	} else if len(tests) == 0 {
		return none, fmt.Errorf("no tests were found. Write test blocks in a file such as %s", filepath.Join(location.Dir, "policy"+lang.TestSuffix))
	}
	if tests = slices.DeleteFunc(tests, func(test *policytest.Test) bool { return !strings.Contains(test.Name, filter) }); len(tests) == 0 {
		return none, fmt.Errorf("no test has %q in its name", filter)
	}
	report, err := policytest.Run(tests, location.ForTests())
	return view.NewTests(report, sources, location.Dir), err
}

// testFiles names the given files, and those in given folders, from the policy's folder, or else finds the policy's own.
func testFiles(location project.Location, dir string, given []string) (names []string, err error) {
	if len(given) == 0 {
		return location.TestFiles()
	}
	for _, target := range given {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		files, err := project.FilesAt(target)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file != target && !strings.HasSuffix(file, lang.TestSuffix) {
				continue
			}
			if name, err := filepath.Rel(location.Dir, file); err == nil && lang.OnDisk(filepath.ToSlash(name)) {
				file = name
			}
			names = append(names, filepath.ToSlash(file))
		}
	}
	return names, nil
}
