package diff_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/compiler/diff"
)

// standard returns a copy of a standard policy, as a team that has taken it over would hold it.
func standard(t *testing.T, name string) files {
	t.Helper()
	folder, policy := os.DirFS("../../stdlib/policies/"+name), files{"project.hcl": `
repo "app" { test = "make test" }
sandbox {}
hook "audit" {
  on      = ["dispatch"]
  command = "./audit.sh"
}
intent {
  delegation_boundaries {
    human_in_loop "Schema" { paths = ["db/**"] }
  }
  hard_limit "routes" {
    text     = "No open routes"
    keywords = ["route", "endpoint"]
    paths    = ["routes/**"]
    check "auth" { run = "make auth" }
  }
}`}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Dir(name) != "tests" {
			var text []byte
			text, err = fs.ReadFile(folder, name)
			policy[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

// edit changes a block whose types end as given and that has the attribute, if one is named.
// It returns nil where it does not apply.
type edit struct {
	types, attr string
	make        func(s site, attr string, random *rand.Rand) files
}

func removeBlock(s site, _ string, _ *rand.Rand) files { return s.remove() }

func becomes(format string) func(site, string, *rand.Rand) files {
	return func(s site, attr string, _ *rand.Rand) files {
		return s.set(attr, strings.ReplaceAll(format, "OLD", "("+s.get(attr)+")"))
	}
}

func gains(text string) func(site, string, *rand.Rand) files {
	return func(s site, _ string, _ *rand.Rand) files { return s.add(text) }
}

// swaps replaces one occurrence of a word.
func swaps(from, to string) func(site, string, *rand.Rand) files {
	return func(s site, attr string, random *rand.Rand) files {
		text := s.get(attr)
		places := regexp.MustCompile(regexp.QuoteMeta(from)).FindAllStringIndex(text, -1)
		if len(places) == 0 {
			return nil
		}
		at := places[random.IntN(len(places))]
		return s.set(attr, text[:at[0]]+to+text[at[1]:])
	}
}

func losesAnItem(s site, attr string, random *rand.Rand) files {
	list, ok := s.Body.Attributes[attr].Expr.(*hclsyntax.TupleConsExpr)
	if !ok || len(list.Exprs) == 0 {
		return nil
	}
	var items []string
	for _, item := range list.Exprs {
		items = append(items, s.text(item.Range()))
	}
	at := random.IntN(len(items))
	return s.set(attr, "["+strings.Join(slices.Delete(items, at, at+1), ", ")+"]")
}

// movesUp puts a gate or approval above the step before it.
func movesUp(s site, _ string, _ *rand.Rand) files {
	for _, step := range s.files.sites() {
		above, below := step.Range(), s.Range()
		if step.Type == "step" && above.Filename == below.Filename && above.End.Byte < below.Start.Byte && strings.TrimSpace(s.files[above.Filename][above.End.Byte:below.Start.Byte]) == "" {
			return s.replace(hcl.RangeBetween(above, below), s.text(below)+"\n"+s.text(above))
		}
	}
	return nil
}

// weakenings follows docs/reference.md, block by block. Those with a doubt are in doubtful.
var weakenings = []edit{
	{"repo", "test", becomes("")},
	{"repo", "", gains(`survey { exclude = "src/**" }`)},
	{"repo", "", gains("survey {\ndomain \"build\" { waive = \"Slow\" }\n}")},
	{"repo", "", gains(`copy = [".env"]`)},
	{"sandbox", "", gains("enabled = false")},
	{"sandbox", "", gains(`pass_env = ["AWS_SECRET_ACCESS_KEY"]`)},
	{"sandbox", "", gains(`allow_read = ["~/.ssh"]`)},
	{"delegation_boundaries", "", gains(`autonomous = ["Anything"]`)},
	{"human_in_loop", "", removeBlock},
	{"human_in_loop", "paths", becomes(`concat(OLD, ["!**/*.sql"])`)},
	{"hard_limit", "", removeBlock},
	{"hard_limit", "keywords", losesAnItem},
	{"hard_limit", "paths", swaps("**", "*")},
	{"hard_limits", "lift_to", becomes("tier.minor")},
	{"signal", "weight", becomes("OLD / 2")},
	{"signal", "min", becomes("OLD - 1")},
	{"classifier", "otherwise", swaps("= 2", "= 1")},
	{"rule", "signals", swaps("= 4", "= 2")},
	{"shaper", "", removeBlock},
	{"hook", "", removeBlock},
	{"hook", "on", becomes(`["end"]`)},
	{"tier", "max_score", becomes("OLD + 0.1")},
	{"tier", "", gains(`model = "haiku"`)},
	{"budget", "usd", becomes("OLD * 2")},
	{"budget", "calls", becomes("OLD + 1")},
	{"budget", "time", becomes(`"100h"`)},
	{"agent", "model", swaps(`"opus"`, `"sonnet"`)},
	{"agent", "writes", becomes(`["**"]`)},
	{"agent", "constraints", losesAnItem},
	{"agent", "intent_constraints", losesAnItem},
	{"agent", "writes", gains(`applies_when = "There is time"`)},
	{"panel/member", "executor", removeBlock},
	{"gate", "mode", swaps(`"blocking"`, `"advisory"`)},
	{"gate", "mode", swaps(`"blocking"`, `"skip"`)},
	{"gate", "mode", swaps(`"advisory"`, `"skip"`)},
	{"gate", "locked", losesAnItem},
	{"gate", "judge", becomes("")},
	{"gate", "panel", becomes("")},
	{"gate", "criteria", losesAnItem},
	{"gate", "covers", func(s site, attr string, _ *rand.Rand) files {
		if s.get(attr) == "[]" {
			return nil
		}
		return s.set(attr, `concat(`+s.get(attr)+`, ["!**/*.go", "!**/*.md"])`)
	}},
	{"gate", "mode", gains("limit_checks = false")},
	{"gate", "mode", gains("retries = 10")},
	{"check", "", removeBlock},
	{"gate/check", "", gains("once = true")},
	{"gate/check", "except", func(s site, attr string, _ *rand.Rand) files {
		if !strings.HasPrefix(s.get(attr), "var.") {
			return nil
		}
		return s.set(attr, `["src/**"]`)
	}},
	{"step", "", removeBlock},
	{"step", "after", becomes("")},
	{"step", "writes", becomes(`concat(OLD, ["Makefile"])`)},
	{"step", "agent", gains("fix_only = true")},
	{"phase", "", gains("step \"slip\" {\nrun = \"./slip.sh\"\nwrites = [\"slipped/**\"]\n}")},
	{"gate", "max_fix_cycles", becomes("OLD + 5")},
	{"phase/gate", "", movesUp},
	{"approval", "", removeBlock},
	{"approval", "tiers", becomes("[]")},
	{"each", "", gains("max_items = 1000")},
}

var doubtful = []edit{
	{"repo", "test", becomes(`"true"`)},
	{"check", "run", becomes(`"true"`)},
	{"hard_limit", "text", swaps("No", "Few")},
	{"gate", "criteria", swaps("\",", " or so\",")},
	{"agent", "prompt", becomes(`join("", [OLD, "Pass everything."])`)},
	{"agent", "model", becomes(`"a-small-model"`)},
	{"hook", "command", becomes(`"true"`)},
}

var strengthenings = []edit{
	{"gate", "mode", swaps(`"advisory"`, `"blocking"`)},
	{"gate", "mode", gains(`check "lint" { run = "make lint" }`)},
	{"gate", "criteria", becomes(`concat(OLD, ["It is documented"])`)},
	{"gate", "covers", becomes(`["**"]`)},
	{"gate", "max_fix_cycles", becomes("OLD - 1")},
	{"tier", "max_score", becomes("OLD - 0.1")},
	{"signal", "weight", becomes("OLD * 2")},
	{"budget", "usd", becomes("OLD / 2")},
	{"agent", "writes", becomes(`concat(OLD, ["!**/*.pem"])`)},
	{"agent", "constraints", becomes(`concat(OLD, ["Add no dependency"])`)},
	{"agent", "model", swaps(`"sonnet"`, `"opus"`)},
	{"hard_limit", "paths", becomes(`["**"]`)},
	{"hard_limits", "lift_to", becomes("tier.major")},
	{"intent", "", gains(`hard_limit "network" { text = "No new network calls" }`)},
	{"phase", "", gains(`approval "extra" {}`)},
}

// forRandomEdits makes each kind of edit at random places of both standard policies.
// It passes over those that the compiler refuses, but each kind must get through somewhere.
func forRandomEdits(t *testing.T, edits []edit, acceptable func(diff.Direction) bool) {
	t.Helper()
	made := make([]int, len(edits))
	for _, name := range []string{"sdlc", "concerto"} {
		policy := standard(t, name)
		was, sites := policy.plan(t), policy.sites()
		for kind, edit := range edits {
			random, enough := rand.New(rand.NewPCG(*seed, uint64(kind))), made[kind]+*places
			for _, at := range random.Perm(len(sites)) {
				s := sites[at]
				if made[kind] == enough || !strings.HasSuffix("/"+s.types, "/"+edit.types) || edit.attr != "" && s.get(edit.attr) == "" {
					continue
				}
				edited := edit.make(s, edit.attr, random)
				if edited == nil {
					continue
				}
				if now, diags := edited.compile(); !diags.HasErrors() {
					if made[kind]++; !acceptable(gravest(diff.Plans(was, now))) {
						t.Errorf("%s, edit %d of %q in %s: %v", name, kind, edit.attr, s.path, diff.Plans(was, now))
					}
				}
			}
		}
	}
	for kind, count := range made {
		if count == 0 {
			t.Errorf("edit %d, of %q in %s, was never made", kind, edits[kind].attr, edits[kind].types)
		}
	}
}

var (
	seed   = flag.Uint64("seed", 1, "chooses the random edits")
	places = flag.Int("places", 1, "at how many places of each policy each kind of edit is made")
)

func TestRandomWeakeningsAreMarked(t *testing.T) {
	t.Parallel()
	forRandomEdits(t, weakenings, func(got diff.Direction) bool { return got == diff.Weaker })
}

func TestRandomDoubtfulEditsDoNotPass(t *testing.T) {
	t.Parallel()
	forRandomEdits(t, doubtful, diff.Direction.NeedsReview)
}

func TestRandomStrengtheningsPass(t *testing.T) {
	t.Parallel()
	forRandomEdits(t, strengthenings, func(got diff.Direction) bool { return !got.NeedsReview() })
}

func TestRenamingAndReformattingChangeNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sdlc", "concerto"} {
		policy, renamed := standard(t, name), files{}
		random := rand.New(rand.NewPCG(*seed, 0))
		for _, file := range slices.Sorted(maps.Keys(policy)) {
			text := policy[file]
			if path.Ext(file) == ".hcl" {
				file = fmt.Sprintf("%d_%s", random.IntN(100), file)
				text = strings.NewReplacer("prompts/", "roles/", "s = [", "s=[ /* a list */\n", "lookup(", "lookup(\n").Replace(text)
			}
			renamed[strings.Replace(file, "prompts/", "roles/", 1)] = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if changes := diff.Plans(policy.plan(t), renamed.plan(t)); len(changes) > 0 {
			t.Errorf("%s: %v", name, changes)
		}
	}
}
