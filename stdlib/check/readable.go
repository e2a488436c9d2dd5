package check

import (
	"context"
	"io/fs"
	"os"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/detect"
)

// needsResults asks for a test report if the project has tests whose results cannot
// be read. One with no tests yet may gain a runner that conductor knows.
func needsResults(_ context.Context, request runtime.NeedsRequest) ([]runtime.Need, error) {
	project := os.DirFS(request.Dir)
	if request.Repo.TestReport != nil {
		return nil, nil
	} else if _, known := detect.Report(project, request.Repo.Test.ConstantArgv()); known {
		return nil, nil
	}
	testFiles, err := testFilesOf(cty.NullVal(cty.String))
	if err != nil {
		return nil, err
	}
	var needs []runtime.Need
	err = fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || !testFiles.Match(name):
			return nil
		}
		needs = []runtime.Need{{Name: "the result of each test", Remedy: setTestReport}}
		return fs.SkipAll
	})
	return needs, err
}
