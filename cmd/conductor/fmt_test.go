//go:build unix

package main

import (
	"io/fs"
	"path/filepath"
	"testing"
)

func TestShippedPoliciesAreFormatted(t *testing.T) {
	t.Parallel()
	top, err := filepath.Abs("../..")
	must(t, err)
	var files []string
	for _, folder := range []string{"stdlib/policies", "examples"} {
		must(t, filepath.WalkDir(filepath.Join(top, folder), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) == ".hcl" {
				files = append(files, path)
			}
			return err
		}))
	}
	if len(files) == 0 {
		t.Fatal("no policies were found")
	}
	newUser(t, nil).conductor(0, append([]string{"fmt", "--check", "--diff"}, files...)...)
}
