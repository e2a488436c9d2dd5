//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// installing leaves the user with git, conductor and stand-ins for the named agent CLIs.
func (u *user) installing(agents ...string) *user {
	bin := u.TempDir()
	for _, name := range []string{"git", "conductor"} {
		program, err := exec.LookPath(name)
		must(u, err)
		must(u, os.Symlink(program, filepath.Join(bin, name)))
	}
	for _, name := range agents {
		must(u, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	}
	u.env = append(u.env, "PATH="+bin, "CODEX_API_KEY=made-up", "ANTHROPIC_API_KEY=made-up")
	return u
}

// meaning is all that `plan` prints, less where the policy comes from.
func (u *user) meaning(flags ...string) string {
	u.Helper()
	text := u.conductor(0, append([]string{"plan"}, flags...)...).stdout + u.conductor(0, append([]string{"plan", "--json"}, flags...)...).stdout
	return regexp.MustCompile(`(?m)^Policy .*\n| \(detected\)|"policy(_hash)?":("[^"]*"|\[[^]]*\])`).ReplaceAllString(text, "")
}

func TestPlanIsTheSameBeforeAndAfterInit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files         map[string]string
		agents, flags []string
		said, written string
	}{
		"go": {
			files:  map[string]string{"go.mod": "module example.com/app\n", "main.go": "package main\n\nvar port = os.Getenv(\"PORT\")\n"},
			agents: []string{"claude", "codex"}, said: "go test ./...", written: `default = ["codex"]`,
		},
		"node": {
			files:  map[string]string{"package.json": `{"scripts": {"test": "node --test"}}`},
			agents: []string{"codex"}, flags: []string{"--policy", "std/concerto"}, said: "npm test", written: `kind = "codex"`,
		},
		"python": {
			files:  map[string]string{"requirements.txt": "django\n", "manage.py": "DJANGO_SETTINGS_MODULE, django\n"},
			agents: []string{"claude"}, said: "a guess is commented out", written: `# start = `,
		},
		"empty": {said: "install Claude Code and log in", written: "default = []"},
	} {
		for mode, flags := range map[string][]string{"imported": c.flags, "copied": append([]string{"--copy"}, c.flags...)} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				u := newUser(t, c.files).installing(c.agents...)
				before, printed := u.meaning(c.flags...), u.conductor(0, append([]string{"init", "--print"}, c.flags...)...).stdout
				contains(t, u.conductor(0, append([]string{"init"}, flags...)...).stdout, "Wrote "+u.dir+"/conductor.hcl", c.said, "there is no remote origin", "conductor plan")
				written := readFile(t, u.dir+"/conductor.hcl")
				if contains(t, written, c.written); mode == "imported" {
					same(t, "the file", written, printed)
				} else {
					lacks(t, written, "std/")
				}
				same(t, "the plan", u.meaning(), before)
			})
		}
	}
}

func TestCopiedPolicyKeepsGlobalOverridesAndTakesEdits(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"go.mod": "module example.com/app\n"}).installing("claude")
	writeFiles(t, u.dir, map[string]string{"../home/.config/conductor/mine.hcl": `override "variable" "other_vendors" { default = ["codex"] }`})
	before := u.meaning()
	contains(t, before, "second_opinion: codex")
	u.conductor(0, "init", "--copy")
	same(t, "the plan", u.meaning(), before)

	contains(t, u.conductor(0, "test").stdout, ".conductor/sdlc/tests/gates.test.hcl", " 0 failed")
	must(t, os.Remove(u.dir+"/.conductor/sdlc/prompts/critic.md"))
	contains(t, u.conductor(1, "validate").stderr, "critic.md")
}

func TestInitLeavesTheSeatsThatAGlobalLockHolds(t *testing.T) {
	t.Parallel()
	for gate, seats := range map[string]bool{"pre_release": false, "hardening": true} {
		u := newUser(t, map[string]string{"go.mod": "module example.com/app\n"}).installing("claude")
		writeFiles(t, u.dir, map[string]string{"../home/.config/conductor/mine.hcl": `override "gate" "` + gate + `" { locked = ["major"] }`})
		before := u.meaning()
		u.conductor(0, "init")
		same(t, "the plan", u.meaning(), before)
		same(t, "seats beside "+gate, strings.Contains(readFile(t, u.dir+"/conductor.hcl"), "other_vendors"), seats)
	}
}

func TestInitNeverOverwrites(t *testing.T) {
	t.Parallel()
	const own = "import \"std/sdlc\" {}\n"
	u := newUser(t, map[string]string{"team.conductor.hcl": own, "src/a.txt": ""})
	contains(t, u.conductor(1, "init", "--chdir", "src").stderr, "team.conductor.hcl is there already")
	contains(t, u.conductor(1, "init", "--policy", "std/sdl").stderr, `Did you mean "std/sdlc"`)
	same(t, "changes", u.sh("git status --porcelain"), "")

	contains(t, u.conductor(0, "init", "--copy").stdout, `import "./.conductor/sdlc" there`)
	same(t, "changes", u.sh("git status --porcelain"), "?? .conductor/")
	writeFiles(t, u.dir, map[string]string{".conductor/sdlc/tiers.hcl": "# mine"})
	contains(t, u.conductor(1, "init", "--copy").stderr, "is there already")
	same(t, "the edit", readFile(t, u.dir+"/.conductor/sdlc/tiers.hcl"), "# mine")
}
