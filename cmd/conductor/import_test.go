package main

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// importer is a project beside the repositories that it imports.
type importer struct {
	*testing.T
	dir string
	env []string
}

func newImporter(t *testing.T) importer {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	i := importer{t, dir, append(scratchEnv(t, dir), "CONDUCTOR_HOME="+dir+"/state")}
	i.publish("project", nil)
	return i
}

func (i importer) sh(folder, script string) (string, error) {
	cmd := exec.CommandContext(i.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = filepath.Join(i.dir, folder), i.env
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (i importer) ok(folder, script string) string {
	i.Helper()
	out, err := i.sh(folder, script)
	if err != nil {
		i.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// publish commits the files to a repository, and returns the commit.
func (i importer) publish(repo string, files map[string]string) string {
	i.Helper()
	must(i, os.MkdirAll(filepath.Join(i.dir, repo), 0o755))
	writeFiles(i, filepath.Join(i.dir, repo), files)
	return i.ok(repo, "{ "+initRepository+"; } 2>/dev/null && git rev-parse HEAD")
}

func (i importer) imports(source string) {
	writeFiles(i, i.dir, map[string]string{"project/conductor.hcl": fmt.Sprintf("import %q {}\n", source)})
}

// refused returns the one diagnostic, which must have these words.
func (i importer) refused(want string) string {
	i.Helper()
	out, err := i.sh("project", "conductor validate")
	if err == nil || !strings.Contains(out, want) || strings.Count(out, "Error:") != 1 {
		i.Fatalf("want one error with %q, and got:\n%s", want, out)
	}
	return out
}

const sharedWorkflow = `
tier "only" { workflow = workflow.main }
workflow "main" {
  phase "work" {
    step "say" { run = file("../texts/say.sh") }
  }
}
`

// serve returns the URL of a loopback server of the repositories, which asks for a password.
func (i importer) serve() *httptest.Server {
	git, err := exec.LookPath("git")
	must(i, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: append(slices.Clone(i.env), "GIT_PROJECT_ROOT="+i.dir, "GIT_HTTP_EXPORT_ALL=1")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	i.Cleanup(server.Close)
	i.ok(".", fmt.Sprintf("git config --global url.%s/.insteadOf %s/", strings.Replace(server.URL, "//", "//me:hunter2@", 1), server.URL))
	return server
}

func TestGitImportWorksOffline(t *testing.T) {
	i := newImporter(t)
	server := i.serve()
	inner := i.publish("inner", map[string]string{"flow/main.hcl": sharedWorkflow, "texts/say.sh": "echo pinned >$OUT/said"})
	outer := i.publish("outer", map[string]string{
		"org/main.hcl": `import "../common" {}`, "common/all.hcl": fmt.Sprintf(`import "git::%s/inner//flow?ref=%s" {}`, server.URL, inner),
	})
	i.publish("inner", map[string]string{"texts/say.sh": "echo moved >$OUT/said"})
	i.imports("git::" + server.URL + "/outer//org?ref=" + outer)

	var first sync.WaitGroup
	for range 3 {
		first.Go(func() {
			if out, err := i.sh("project", "conductor validate"); err != nil {
				t.Errorf("beside other first loads: %v\n%s", err, out)
			}
		})
	}
	first.Wait()
	server.Close()
	if said := i.ok("project", "conductor apply --auto-approve Say >/dev/null 2>&1 && cat $OUT/said"); said != "pinned" {
		t.Errorf("the step said %q", said)
	}
	if kept := i.ok(".", "ls state/modules | wc -l; ! grep -r hunter2 state"); kept != "2" {
		t.Errorf("the cache holds %s entries, want one for each commit", kept)
	}

	i.ok(".", `f=$(ls state/modules/`+inner+`*) && sed 's/echo pinned/echo forged/' $f >forged && mv forged $f`)
	if out := i.refused("damaged copy in the cache"); strings.Contains(out, "hunter2") {
		t.Errorf("the password is shown:\n%s", out)
	}
	i.ok("project", "conductor status") // a run has its own copy
}

func TestGitImportIsPinned(t *testing.T) {
	i := newImporter(t)
	commit := i.publish("org", map[string]string{"flow/main.hcl": sharedWorkflow, "texts/say.sh": "true"})
	tag := i.ok("org", "git tag -am One v1 && git rev-parse v1")
	url := "git::file://" + i.dir + "/org//flow"
	for ref, want := range map[string]string{
		"": url + "?ref=" + commit, "?ref=v1": url + "?ref=" + commit, "?ref=main": url + "?ref=" + commit,
		"?ref=v2": `no branch or tag "v2"`, "?ref=" + tag: "Pin its commit, " + commit, "?ref=" + strings.Repeat("a", 40): "no such commit",
	} {
		i.imports(url + ref)
		i.refused(want)
	}
	// The user's own hooks would run on a fetch, and a damaged copy is fetched again.
	writeFiles(t, i.dir, map[string]string{"hooks/reference-transaction": "#!/bin/sh\ntouch $OUT/hooked\n"})
	i.imports(url + "?ref=" + commit)
	i.ok("project", `chmod +x ../hooks/* && git config --global core.hooksPath $PWD/../hooks && git config --global protocol.version 0 &&
		git -C ../org -c core.hooksPath=/dev/null commit -q --allow-empty -m Later && git -C ../org -c core.hooksPath=/dev/null tag -d v1 &&
		conductor validate && for f in ../state/modules/*; do echo >$f; done && conductor validate && test ! -e $OUT/hooked`)
}

func TestGitImportStaysInItsModule(t *testing.T) {
	i := newImporter(t)
	server := i.serve()
	i.publish("org", nil)
	i.ok(".", "echo private >private.txt && mkdir org/link && ln -s ../../private.txt org/link/note.txt")
	commit := i.publish("org", map[string]string{
		"up/a.hcl": `import "../../project" {}`, "link/a.hcl": `import "note.txt" {}`, "local/a.hcl": `import "file://` + i.dir + `/project?ref=main" {}`,
		"file/a.hcl":     strings.Replace(sharedWorkflow, "../texts/say.sh", "../../private.txt", 1),
		"absolute/a.hcl": strings.Replace(sharedWorkflow, "../texts/say.sh", i.dir+"/private.txt", 1),
	})
	for folder, want := range map[string]string{
		"up": "cannot reach outside", "file": "cannot reach outside", "absolute": "cannot reach outside",
		"link": "symbolic link", "local": "cannot import a repository on this machine", "": "has no .hcl files",
	} {
		i.imports(server.URL + "/org//" + folder + "?ref=" + commit)
		i.refused(want)
	}

	for _, source := range []string{strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/org?ref=" + commit, server.URL + "/org?ref=" + commit + "&token=hunter2"} {
		i.imports(source)
		if out := i.refused("credential helper"); strings.Contains(out, "hunter2") {
			t.Errorf("the password is shown:\n%s", out)
		}
	}

	// Not even the user's settings can turn a URL into a program.
	i.ok(".", `git config --global protocol.ext.allow always && git config --global "url.ext::sh -c touch% $OUT/ran% .insteadOf" file:///elsewhere/`)
	i.imports("file:///elsewhere/org?ref=" + commit)
	i.refused("transport 'ext' not allowed")
}
