package harden_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/harden"
	"github.com/conductor/conductor/stdlib/survey/tooltest"
)

// database has one made-up critical advisory for each package, fixed in 1.2.0.
func database(t *testing.T, ecosystem string, packages ...string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i, name := range packages {
		entry, err := archive.Create(fmt.Sprintf("TEST-%d.json", i))
		must(t, err)
		fmt.Fprintf(entry, `{"id": "TEST-%d", "modified": "2026-01-01T00:00:00Z", "summary": "Runs its input",
			"severity": [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}],
			"affected": [{"package": {"ecosystem": %q, "name": %q}, "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.2.0"}]}]}]}`, i, ecosystem, name)
	}
	must(t, archive.Close())
	return data.String()
}

func withDatabases(t *testing.T) (folder string) {
	t.Helper()
	tooltest.Need(t, survey.OSVScanner)
	t.Setenv("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY", t.TempDir())
	folder = filepath.Join(os.Getenv("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"), "osv-scanner")
	write(t, folder, map[string]string{
		"Go/all.zip": database(t, "Go", "example.com/yaml"), "npm/all.zip": database(t, "npm", "pad", "watch"), "PyPI/all.zip": database(t, "PyPI", "web-kit", "loose"),
	})
	return folder
}

func lockedAt(version string) map[string]string {
	return map[string]string{
		"api/go.mod": "module m\n\ngo 1.22\n\nrequire (\n\texample.com/yaml/extra v1.0.0\n\texample.com/yaml v" + version + "\n)\n",
		"package-lock.json": `{"lockfileVersion": 3, "packages": {
			"": {"dependencies": {"pad": "^1"}},
			"node_modules/pad": {"version": "` + version + `"},
			"node_modules/watch": {"version": "1.0.0", "dev": true}}}`,
		"package.json":     `{"dependencies": {"pad": "^1"}}`,
		"requirements.txt": "loose>=1.0\r\nWeb_Kit==" + version + "\r\n",
	}
}

func TestVulnerableDependenciesAreFoundOffline(t *testing.T) {
	withDatabases(t)
	o := examine(t, harden.Vulnerabilities, lockedAt("1.0.0"))
	same(t, found(o), []string{
		"api/go.mod:7 critical vulnerable_dependency", "package-lock.json:3 critical vulnerable_dependency", "package-lock.json:4 medium vulnerable_dependency",
		"requirements.txt:1 medium vulnerable_dependency", "requirements.txt:2 critical vulnerable_dependency",
	})
	same(t, o.Findings[0].Message, "example.com/yaml 1.0.0 has TEST-0: Runs its input. It is fixed in 1.2.0.")
	same(t, examine(t, harden.Vulnerabilities, lockedAt("1.2.0")).Status, survey.Pass)
	same(t, examine(t, harden.Vulnerabilities, map[string]string{"package-lock.json": `{"lockfileVersion": 3, "packages": {}}`}).Status, survey.Pass)
}

func TestNoUsableDatabaseOrLockFileIsNotAPass(t *testing.T) {
	old := time.Now().AddDate(0, -2, 0)
	for reason, spoil := range map[string]func(archive string, files map[string]string) error{
		"there is no vulnerability database for npm": func(archive string, _ map[string]string) error { return os.Remove(archive) },
		"not a valid zip": func(archive string, _ map[string]string) error { return os.WriteFile(archive, []byte("<html>"), 0o644) },
		"holds no advisories": func(archive string, _ map[string]string) error {
			return os.WriteFile(archive, []byte(database(t, "npm")), 0o644)
		},
		"more than 30 days old": func(archive string, _ map[string]string) error { return os.Chtimes(archive, old, old) },
		"no lock file":          func(_ string, files map[string]string) error { delete(files, "package-lock.json"); return nil },
		"could not extract":     func(_ string, files map[string]string) error { files["package-lock.json"] = "<<<<<<<"; return nil },
	} {
		t.Run(reason, func(t *testing.T) {
			files := lockedAt("1.2.0")
			maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix(name, "package") })
			must(t, spoil(filepath.Join(withDatabases(t), "npm/all.zip"), files))
			if o := examine(t, harden.Vulnerabilities, files); o.Status != survey.NotChecked || !strings.Contains(o.Reason, reason) || o.Remedy == "" {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestUpdateAsksOnlyForEcosystemsAndKeepsTheLastGoodCopy(t *testing.T) {
	good := database(t, "npm", "pad")
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		same(t, r.RequestURI, "/npm/all.zip")
		if asked.Add(1) == 1 {
			fmt.Fprint(w, good)
		} else {
			fmt.Fprint(w, good[:len(good)/2])
		}
	}))
	defer server.Close()
	home := t.TempDir()
	t.Setenv("CONDUCTOR_HOME", home)
	t.Setenv("CONDUCTOR_OSV_URL", server.URL)
	t.Setenv("OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY", "")
	p := open(t, map[string]string{"yarn.lock": ""})
	must(t, harden.UpdateDatabases(t.Context(), p, func(string) {}))
	if harden.UpdateDatabases(t.Context(), p, func(string) {}) == nil {
		t.Error("half an archive was taken")
	}
	kept, err := os.ReadFile(filepath.Join(home, "tools/databases/osv-scanner/npm/all.zip"))
	must(t, err)
	same(t, string(kept), good)
}
