package check

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler/glob"
	"github.com/conductor/conductor/runtime"
)

// The readers of settings take null, at any depth, as empty.

func textOf(value cty.Value) string {
	if value.IsNull() {
		return ""
	}
	return value.AsString()
}

func listOf(value cty.Value) []string {
	return slices.DeleteFunc(runtime.Strings(value), func(text string) bool { return text == "" })
}

func mapOf[T any](value cty.Value, read func(cty.Value) T) map[string]T {
	entries := map[string]T{}
	if !value.IsNull() {
		for key, element := range value.AsValueMap() {
			entries[key] = read(element)
		}
	}
	return entries
}

// usualTestFiles are the layouts of tests and fixtures in Go, JavaScript and Python.
var usualTestFiles = []string{
	"**/*_test.*", "**/*-test.*", "**/*.test.*", "**/*.spec.*", "**/*.snap",
	"**/test_*.py", "**/{test,tests,conftest}.py", "**/{test,test-*}.{js,cjs,mjs,ts}",
	"**/{test,tests,testdata,spec,fixtures,__tests__,__mocks__,__fixtures__,__snapshots__}/**",
}

func testFilesOf(value cty.Value) (*glob.Set, error) {
	patterns := usualTestFiles
	switch {
	case value.IsNull():
	case value.Type() == cty.String:
		patterns = []string{value.AsString()}
	default:
		patterns = listOf(value)
	}
	set, err := glob.New(patterns)
	if err != nil {
		return nil, fmt.Errorf("test_files: %w", err)
	}
	return set, nil
}
