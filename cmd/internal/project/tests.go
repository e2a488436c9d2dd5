package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/policytest"
)

// testFolder is beside the policy.
const testFolder = "tests"

// Trial is a layer that a test puts on top of the policy. Its text may be empty.
type Trial struct{ Name, Text string }

// addTo returns the roots that the layer adds. A nil Trial adds none.
func (t *Trial) addTo(files resolver) []string {
	if t == nil || t.Text == "" {
		return nil
	}
	files.texts[t.Name] = t.Text
	return []string{t.Name}
}

// TestFiles names those beside the policy, in its folder of tests and in its copies of standard policies, as sources are named.
// A standard policy that --policy names has its own.
func (l Location) TestFiles() (names []string, err error) {
	if strings.HasPrefix(l.Flag, lang.StdPrefix) {
		return stdlib.Policies{}.Tests(l.Flag), nil
	}
	copied, _ := fs.Glob(os.DirFS(l.Dir), lang.CopiesFolder+"/*/"+testFolder) // the pattern is well formed
	for _, folder := range append([]string{"", testFolder}, copied...) {
		dir := resolve(l.Dir, folder)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			continue
		}
		found, err := filesIn(nil, dir, isTestFile)
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			names = append(names, path.Join(folder, name))
		}
	}
	return names, nil
}

// ReadTests also returns the files' text, for failures to quote.
func (l Location) ReadTests(names []string) (tests []*policytest.Test, sources *lang.Sources, err error) {
	invalid := &InvalidError{Dir: l.Dir, Sources: &lang.Sources{Files: map[string]string{}}}
	for _, name := range names {
		data, err := resolver{dir: l.Dir}.ReadFile(name)
		if err == nil && len(data) > lang.MaxFileSize {
			err = fmt.Errorf("it is over the limit of %d MiB", lang.MaxFileSize>>20)
		} else if err == nil {
			invalid.Sources.Files[name], err = lang.DecodeText(data)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the tests in %s: %w", name, err)
		}
		parsed, diags := policytest.Parse(name, invalid.Sources.Files[name], filepath.Dir(resolve(l.Dir, name)))
		tests, invalid.Diagnostics = append(tests, parsed...), append(invalid.Diagnostics, diags...)
	}
	if invalid.Diagnostics.HasErrors() {
		return nil, nil, invalid
	}
	return tests, invalid.Sources, nil
}

// ForTests loads the policy alike on every machine: with no global policy or notes, and
// with only the default executor's CLI installed.
func (l Location) ForTests() policytest.Loader {
	l.Like = &lang.Sources{Files: map[string]string{lang.InstalledFile: stdlib.DefaultExecutor + "\n"}}
	return policytest.Loader{Compile: new(Compiler).Compile, Load: func(variant policytest.Variant) (*compiler.Plan, error) {
		varied := l
		varied.Trial, varied.Task, varied.Inputs = &Trial{variant.File, variant.Policy}, variant.Task, slices.Concat(l.Inputs, variant.Inputs)
		policy, err := varied.Load()
		if err != nil {
			return nil, err
		}
		return policy.Plan, nil
	}}
}
