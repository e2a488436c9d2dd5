//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	brdPath     = "docs/sdlc/BRD.md"
	trackerPath = "docs/sdlc/BRD-tracker.json"
)

// Each file in tests/ is a test, which passes by exiting 0.
const shellTestRunner = `cases= status=0
for test in tests/*; do
  [ -f "$test" ] || continue
  if sh "$test"; then result=; else result='<failure message="failed"/>' status=1; fi
  cases="$cases<testcase name=\"${test#tests/}\">$result</testcase>"
done
[ -z "$CONDUCTOR_REPORT" ] || echo "<testsuite>$cases</testsuite>" >"$CONDUCTOR_REPORT"
echo scratch >left-by-the-tests.txt
exit $status
`

// The answers of the agents that have no part in tracing.
const bystanders = `
answer "step.security_requirements" { files = { "docs/sdlc/design/threat-model.md" = "Threats" } }
answer "step.security_review" { outputs = { security_review = { summary = "Read", findings = [] } } }
answer "step.code_review" { outputs = { code_review = { summary = "Read", findings = [] } } }
answer "agent.qa" { files = { "docs/sdlc/reports/qa.md" = "Covered" } }
answer "agent.critic" { verdict = "pass" }
answer "agent.qa_review" { verdict = "pass" }
answer "agent.completeness_validator" { verdict = "pass" }
answer "*" { not_applicable = "Nothing to do here" }
`

// shop is a user of std/sdlc whose agents follow a script.
type shop struct{ *user }

func newShop(t *testing.T, repoSettings, policy string) shop {
	t.Helper()
	require(t, "python3")
	return shop{newUser(t, map[string]string{"run-tests.sh": shellTestRunner, "conductor.hcl": `
import "std/sdlc" {}
override "variable" "scanner_tiers" { default = [] }
repo "shop" {
  test        = "sh run-tests.sh"
  test_report = "sh run-tests.sh"
  ` + repoSettings + `
}
executor "default" {
  kind   = "scripted"
  script = "answers.txt"
}
` + policy})}
}

// apply commits the script, and runs a task.
func (s shop) apply(code int, tier string, answers ...string) outcome {
	s.Helper()
	writeFiles(s, s.dir, map[string]string{"answers.txt": strings.Join(answers, "") + bystanders})
	s.sh("git add -A && git commit -qm Script")
	return s.conductor(code, "apply", "--auto-approve", "--tier", tier, "Sell things")
}

// writes is an answer that writes files, given as paths and texts in turn.
func writes(node string, files ...string) string {
	var entries []string
	for pair := range slices.Chunk(files, 2) {
		entries = append(entries, fmt.Sprintf("%q = %q", pair[0], strings.ReplaceAll(pair[1], "${", "$${")))
	}
	return fmt.Sprintf("answer %q { files = { %s } }\n", node, strings.Join(entries, ", "))
}

// A feature such as "cart" is a file src/cart.py that holds its name, and a test of that name.

func requirement(id, feature string) string {
	return fmt.Sprintf("### %s: The shop has a %s\nAcceptance criteria:\n- The %[2]s is there\n\n", id, feature)
}

func specPath(feature string) string { return "docs/sdlc/specs/" + feature + ".md" }

// designs is the architect's answer, given features and the texts of their specs in turn.
func designs(specs ...string) string {
	files := []string{"docs/sdlc/design/architecture.md", "Parts"}
	for pair := range slices.Chunk(specs, 2) {
		files = append(files, specPath(pair[0]), pair[1])
	}
	return writes("step.architect", files...)
}

// testsFor is the tester's answer, given features by id. It replaces the tracker
// with one that has only the names of those tests.
func testsFor(features map[string]string) string {
	files, entries := []string{"docs/sdlc/design/test-plan.md", "Cases"}, []string{}
	for _, id := range slices.Sorted(maps.Keys(features)) {
		files = append(files, "tests/"+features[id], fmt.Sprintf("grep -q %s src/%[1]s.py", features[id]))
		entries = append(entries, fmt.Sprintf(`{"id": %q, "tests": [%q]}`, id, features[id]))
	}
	return writes("step.test_design", append(files, trackerPath, claims(entries...))...)
}

func claims(entries ...string) string {
	return `{"requirements": [` + strings.Join(entries, ", ") + `]}`
}

func builds(feature string, more ...string) string {
	return writes("each.spec["+feature+"].step.build", append(more, "src/"+feature+".py", "name = '"+feature+"'\n")...)
}

type trackerEntry struct {
	ID, Description, Status string
	TodoFile                string   `json:"todo_file"`
	MoreSpecs               []string `json:"more_specs"`
	Commits, Placeholders   []string
	IsPlaceholder           bool `json:"is_placeholder"`
}

// tracker returns the one at a commit, which must fit the published schema.
func (s shop) tracker(commit string) []trackerEntry {
	s.Helper()
	text := s.sh("git show " + commit + ":" + trackerPath)
	schema, err := decode[jsonschema.Schema](s, readFile(s, "../../docs/BRD-tracker.schema.json")).Resolve(nil)
	must(s, err)
	must(s, schema.Validate(*decode[any](s, text)))
	var file struct{ Requirements []trackerEntry }
	must(s, json.Unmarshal([]byte(text), &file))
	return file.Requirements
}

// expectStatuses holds both the latest run's status and its tracker to a list such as "REQ-001 complete".
func (s shop) expectStatuses(want ...string) {
	s.Helper()
	status := s.status()
	var shown, tracked []string
	for _, r := range status.Requirements {
		shown = append(shown, r.ID+" "+string(r.Status))
	}
	for _, entry := range s.tracker(status.Commit) {
		tracked = append(tracked, entry.ID+" "+entry.Status)
	}
	if !slices.Equal(shown, want) || !slices.Equal(tracked, want) {
		s.Errorf("status has %q and the tracker %q, want %q", shown, tracked, want)
	}
}

// built lists the specs that the latest run dispatched, in order.
func (s shop) built() string {
	var keys []string
	for _, result := range s.status().Results {
		if key, ok := strings.CutPrefix(result.Item, "each.spec["); ok {
			keys = append(keys, strings.TrimSuffix(key, "]"))
		}
	}
	return strings.Join(keys, " ")
}

func (s shop) expectEqual(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// filesOf lists the source files that commits changed.
func (s shop) filesOf(commits []string) string {
	if len(commits) == 0 {
		return ""
	}
	return s.sh("git show --format= --name-only " + strings.Join(commits, " ") + " -- src | LC_ALL=C sort | xargs")
}
