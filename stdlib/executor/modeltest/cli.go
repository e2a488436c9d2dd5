package modeltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/internal/need"
)

// CLI returns the path that a variable gives for the CLI under test. Without one
// it skips the test, or fails it where CI is set. It never looks on PATH, where
// it would find the developer's own.
func CLI(tb testing.TB, product, variable string) string {
	tb.Helper()
	path := need.Path(tb, variable, "the "+product+" CLI")
	if !filepath.IsAbs(path) {
		tb.Fatalf("%s must be an absolute path, and is %q", variable, path)
	}
	if _, err := exec.LookPath(path); err != nil {
		tb.Fatalf("%s: %v", variable, err)
	}
	return path
}

// Env returns a whole environment with the given entries. HOME is a new folder
// with a git identity, and nothing but PATH comes from the caller's environment.
// Those of several vendors can be joined.
func Env(tb testing.TB, entries ...string) []string {
	tb.Helper()
	home := Folder(tb, ".gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n")
	return append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + tb.TempDir()}, entries...)
}

// Offline returns the variables that send every HTTPS request to this server,
// which refuses it.
func (s *Server) Offline() []string {
	return []string{"HTTPS_PROXY=" + s.URL, "NO_PROXY=127.0.0.1,localhost"}
}

// Folder returns a new folder that holds one file.
func Folder(tb testing.TB, name, content string) string {
	tb.Helper()
	dir := tb.TempDir()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// UseEnv makes environment the whole environment of this process until the test
// ends, for code that starts the CLI in-process. The test cannot be parallel.
func UseEnv(tb testing.TB, environment []string) {
	tb.Helper()
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "CONDUCTOR_TEST_") {
			continue
		}
		tb.Setenv(name, value) // so that it is restored
		if err := os.Unsetenv(name); err != nil {
			tb.Fatal(err)
		}
	}
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		tb.Setenv(name, value)
	}
}
