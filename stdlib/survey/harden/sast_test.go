//go:build unix

package harden_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
	"github.com/conductor/conductor/stdlib/survey/tooltest"
)

func TestPlantedFaultsAreFoundAndSoundCodePasses(t *testing.T) {
	for language, tool := range map[string]survey.Tool{"go": survey.Gosec, "javascript": survey.ASTGrep, "python": survey.Ruff} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			tooltest.Need(t, tool)
			files, want := project(t, language)
			o := examine(t, harden.SAST, files)
			same(t, found(o), want)
			same(t, o.Reason, "")
			same(t, o.Status, survey.Fail)

			maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, "faulty/") })
			for name, text := range files {
				files[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
				if strings.HasSuffix(name, "go.mod") {
					files[name] = text
				}
			}
			same(t, examine(t, harden.SAST, files).Status, survey.Pass)
		})
	}
}

func TestCodeThatCannotBeReadIsNotChecked(t *testing.T) {
	t.Parallel()
	tooltest.Need(t, survey.Gosec, survey.ASTGrep, survey.Ruff)
	o := examine(t, harden.SAST, map[string]string{"go.mod": "module m\n", "main.go": "package main\n\nfunc main() { missing() }\n", "app.py": "def (:\n", "a.js": "// caf\xe9\n"})
	same(t, o.Status, survey.NotChecked)
	same(t, o.Reason, "gosec could not compile main.go; ast-grep could not read a.js; ruff could not parse app.py")
}

func TestCrashedScannerIsNotAPass(t *testing.T) {
	for name, script := range map[string]string{"killed": "kill -KILL $$", "failed": "echo [];exit 2", "silent": "true", "garbled": "echo fine"} {
		t.Run(name, func(t *testing.T) {
			bin := t.TempDir()
			write(t, bin, map[string]string{"ruff": "#!/bin/sh\n" + script, "gosec": "#!/bin/sh\n" + script, "ast-grep": "#!/bin/sh\n" + script})
			t.Setenv("CONDUCTOR_HOME", t.TempDir())
			t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
			for _, file := range []string{"a.py", "a.go", "a.js"} {
				same(t, examine(t, harden.SAST, map[string]string{file: ""}).Status, survey.NotChecked)
			}
		})
	}
}
