package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/runtime"
)

func TestOnlyAddedPlaceholdersCount(t *testing.T) {
	t.Parallel()
	const stub = "def f():\n    raise NotImplementedError\n"
	method := func(class string) string {
		return "class " + class + ":\n    def f(self):\n        raise NotImplementedError\n"
	}
	r := newRepo(t, files{"old.py": stub, "moved.py": stub, "round.py": "class Circle(shapes.Shape): pass\n"})
	r.commit("Change", files{
		"old.py": "import os\n\n" + stub, "moved.py": "", "there/moved.py": stub, "shapes.py": method("Shape"), "note.py": "x = 1  # TODO: tune\n",
		"tests/helper.py": stub, "docs/sample.py": stub, "api_pb2.py": stub, "katas/one.py": stub, "notes.md": stub,
	})
	allowed := settings{"except": []string{"katas/**"}}
	r.expectNote(r.expect("no_placeholders", allowed), runtime.Low, "TODO: tune")

	r.commit("Give up", files{"old.py": stub + strings.Replace(stub, "f()", "g()", 1), "a b\".py": strings.ReplaceAll("# caf\xe9\n"+method("Shap"), "\n", "\r\n")})
	r.expect("no_placeholders", allowed, "a b\".py:4: This is a placeholder", "old.py:4: This is a placeholder")
}

const oneRequirement = "### REQ-001: Add\nAcceptance criteria:\n- 1 and 2 make 3\n"

var inNotes = settings{"dir": "notes"}

// track commits what the step writes.
func (r *repo) track(given settings) runtime.CheckReport {
	r.t.Helper()
	report, err := r.runKind("track_requirements", given)
	r.must(err)
	r.commit("Track", nil)
	return report
}

func TestTrackerMustAgreeWithTheBRD(t *testing.T) {
	t.Parallel()
	r := newRepo(t, nil)
	r.expect("brd_sound", inNotes, "The BRD cannot be read: it does not exist")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(oneRequirement)
	r.must(err)
	r.commit("Require", files{"notes/BRD.md": wide})
	r.expect("brd_sound", inNotes)
	r.expectNote(r.expect("brd_tracked", inNotes, "The tracker cannot be read"), runtime.Medium, "no requirement could be proven")

	outside := filepath.Join(t.TempDir(), "precious")
	r.must(os.WriteFile(outside, []byte("Mine"), 0o644))
	r.must(os.Symlink(outside, filepath.Join(r.dir, "notes/BRD-tracker.json")))
	r.track(inNotes)
	r.expect("brd_tracked", inNotes)
	if kept, _ := os.ReadFile(outside); string(kept) != "Mine" {
		t.Errorf("the step wrote through a link: %s", kept)
	}

	r.commit("Soften", files{"notes/BRD-tracker.json": `{"requirements": [{"id": "REQ-001", "description": "Add"}, {"id": "REQ-002"}]}`})
	r.expect("brd_tracked", inNotes, "does not say of REQ-001 what the BRD says", "REQ-002 is in the tracker and not in the BRD")
	r.commit("Gut", files{"notes/BRD-tracker.json": "{}"})
	r.expect("brd_tracked", inNotes, "REQ-001 is not in the tracker")
	r.expectError("brd_sound", settings{"dir": "../notes"}, "beneath the repository's root")
}

func TestAChangedRequirementIsOpenAgain(t *testing.T) {
	t.Parallel()
	r := newRepo(t, nil)
	r.testReport = []string{"sh", "-c", `echo '<testsuite><testcase name="adds"/></testsuite>' >"$CONDUCTOR_REPORT"`}
	proving, specs := settings{"dir": "notes", "run_tests": true}, settings{"dir": "notes", "reader": "builder"}
	r.commit("Build", files{
		"notes/BRD.md":           oneRequirement,
		"notes/BRD-tracker.json": `{"requirements": [{"id": "REQ-001", "tests": ["adds"]}]}`,
	})
	if got := r.track(proving).Requirements[0]; got.Status != runtime.Tested {
		t.Errorf("with no spec it is %+v", got)
	}
	r.commit("Design", files{"notes/specs/REQ-001.md": "# Adding"})
	r.track(inNotes)
	r.expect("requirements_proven", inNotes, "does not say of REQ-001 what the evidence shows")
	r.track(proving)
	r.expect("requirements_proven", inNotes)

	r.base = r.head
	r.expect("brd_sound", inNotes, "No requirement is new, changed or unfinished")
	if queue := r.track(inNotes).Output; string(queue) != "[]" {
		t.Errorf("a complete requirement is queued: %s", queue)
	}
	r.commit("Ask for more", files{"notes/BRD.md": oneRequirement + "- So do 2 and 1\n"})
	if got := r.track(proving).Requirements[0]; got.Status != runtime.Pending || got.Earlier {
		t.Errorf("its old test still proves it: %+v", got)
	}
	r.expect("specs_cover", specs, "notes/specs/REQ-001.md: REQ-001 has changed, and its spec has not")
	r.commit("Design", files{"notes/specs/either way!.md": "Requirements: REQ-001"})
	r.expect("specs_cover", specs)
	if queue := string(r.track(inNotes).Output); !strings.HasPrefix(queue, `[{"key":"either-way",`) || strings.Count(queue, `"key"`) != 1 {
		t.Errorf("the queue is %s", queue)
	}
	r.expectError("specs_cover", settings{"dir": "notes", "reader": "bulder"}, `Did you mean "builder"?`)
}
