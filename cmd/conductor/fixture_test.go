//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/cmd/internal/blackbox"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/report"
)

const initRepository = `find . -name '*.sh' -exec chmod +x {} + && git init -q -b main && mkdir -p .git/hooks && git add -A && git commit -q --allow-empty -m 'Start'`

// patience is how long a test waits for what should happen at once.
const patience = time.Minute

// scratchEnv makes a home, a temporary folder and $OUT under dir, and returns their environment.
func scratchEnv(tb testing.TB, dir string) []string {
	tb.Helper()
	writeFiles(tb, dir, map[string]string{
		"home/.gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n[protocol \"file\"]\nallow = always\n",
		"tmp/.keep":       "", "out/.keep": "",
	})
	return append(blackbox.Env(dir+"/home"), "TMPDIR="+dir+"/tmp", "OUT="+dir+"/out")
}

func writeFiles(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(tb, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	must(tb, err)
	return string(data)
}

func awaitFile(path string) error {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s never appeared", path)
}

// missing says why a program, or "sandbox", cannot be used here.
func missing(program string) error {
	if program != "sandbox" {
		_, err := exec.LookPath(program)
		return err
	}
	if reason := confine.Unavailable(context.Background(), compiler.Sandbox{}); reason != "" {
		return errors.New(reason)
	}
	return nil
}

// require skips a test on a laptop that lacks a program, and fails it in CI.
func require(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		need.Met(tb, missing(program))
	}
}

// user is someone with a repository and a home of their own.
type user struct {
	testing.TB
	dir, out string
	env      []string
}

// staged adds the stage to files that have an agent.sh.
func staged(files map[string]string) map[string]string {
	maps.Copy(files, stage)
	return files
}

// newUser commits the files.
func newUser(tb testing.TB, files map[string]string) *user {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	u := &user{TB: tb, dir: root + "/repo", out: root + "/out", env: scratchEnv(tb, root)}
	must(tb, os.Mkdir(u.dir, 0o755))
	writeFiles(tb, u.dir, files)
	u.sh(initRepository)
	return u
}

// example returns the files of a folder under examples, with any others.
func example(tb testing.TB, name string, others map[string]string) map[string]string {
	tb.Helper()
	files, root := map[string]string{}, filepath.Join("../../examples", name)
	must(tb, filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, root+"/")] = readFile(tb, path)
		}
		return err
	}))
	maps.Copy(files, others)
	return files
}

func (u *user) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

// outcome is what a finished command printed, and its exit code.
type outcome struct {
	stdout, stderr string
	code           int
}

func (u *user) try(name string, args ...string) outcome {
	u.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (u *user) expect(code int, name string, args ...string) outcome {
	u.Helper()
	result := u.try(name, args...)
	if result.code != code {
		u.Fatalf("%s %q exited %d, want %d\n%s%s", name, args, result.code, code, result.stderr, result.stdout)
	}
	return result
}

func (u *user) conductor(code int, args ...string) outcome {
	u.Helper()
	return u.expect(code, "conductor", args...)
}

func (u *user) sh(script string) string {
	u.Helper()
	return strings.TrimSpace(u.expect(0, "sh", "-c", script).stdout)
}

func (u *user) status() *report.Status {
	u.Helper()
	return decode[report.Status](u, u.conductor(0, "status", "--json").stdout)
}

func decode[T any](tb testing.TB, text string) *T {
	tb.Helper()
	var document T
	must(tb, json.Unmarshal([]byte(text), &document))
	return &document
}

func contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// golden compares text with a file, or with -update writes it.
func golden(tb testing.TB, path, text string) {
	tb.Helper()
	if *update {
		must(tb, os.WriteFile(path, []byte(text), 0o644))
	} else if readFile(tb, path) != text {
		tb.Errorf("%s is out of date; run the test with -update, and read the diff. It would be:\n%s", path, text)
	}
}
