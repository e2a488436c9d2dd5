//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/cmd/internal/view"
)

func TestStandardPoliciesPassTestsThatReachEveryBranch(t *testing.T) {
	t.Parallel()
	u := newUser(t, nil)
	for _, policy := range []string{"std/sdlc", "std/concerto"} {
		reached := map[[2]string]bool{}
		for _, branch := range decode[view.Tests](t, u.conductor(0, "test", "--json", "--policy", policy).stdout).Coverage {
			if reached[[2]string{branch.Tier, branch.Node}] = true; !branch.Reached {
				t.Errorf("%s: no test reaches %+v", policy, branch)
			}
		}
		plan := decode[struct {
			Tiers []struct {
				Name  string
				Gates map[string]string
			}
		}](t, u.conductor(0, "plan", "--json", "--policy", policy).stdout)
		for _, tier := range plan.Tiers {
			for gate, mode := range tier.Gates {
				if reached[[2]string{tier.Name, "gate." + gate}] != (mode != "skip") {
					t.Errorf("%s: the coverage of tier %s is wrong about the %s gate %s", policy, tier.Name, mode, gate)
				}
			}
		}
	}
}

func TestTestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const clean = `test "café" {
  task = <<-EOT
    Fix a typo in the README
  EOT
  policy {
    override "tier" "trivial" { model = "haiku" }
  }
  expect {
    models = { implement = "haiku" }
    tier   = "minor"
  }
}
`
	u := newUser(t, map[string]string{"my policy.test.hcl": clean, ".#my policy.test.hcl": "an editor's lock", "my policy.test.hcl~": "its backup"})
	want := u.conductor(2, "test").stdout
	contains(t, want, "on my policy.test.hcl line 10:")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		must(t, err)
		for _, saved := range []string{wide, "\ufeff" + crlf, strings.TrimSpace(clean)} {
			writeFiles(t, u.dir, map[string]string{"my policy.test.hcl": saved})
			if got := u.conductor(2, "test").stdout; got != want {
				t.Errorf("%.20q gives:\n%s", saved, got)
			}
		}
	}
	writeFiles(t, u.dir, map[string]string{"my policy.test.hcl": strings.ReplaceAll(clean, "é", "\xe9")})
	contains(t, u.conductor(1, "test").stderr, "UTF-8")
}

func TestDiffCommentFitsAndKeepsTheGravest(t *testing.T) {
	t.Parallel()
	policy := func(command, last string) map[string]string {
		var steps strings.Builder
		for i := range 2000 {
			fmt.Fprintf(&steps, "step \"s%d\" { run = %q }\n", i, command)
		}
		return map[string]string{"conductor.hcl": "tier \"only\" { workflow = workflow.main }\nworkflow \"main\" {\nphase \"all\" {\n" + steps.String() + last + "}\n}\n"}
	}
	u := newUser(t, policy("make", "approval \"ship\" {}\n"))
	writeFiles(t, u.dir, policy("make <all>", ""))
	comment := u.conductor(2, "diff", "HEAD", "--format", "markdown").stdout
	contains(t, comment, "**Weaker** approval.ship")
	contains(t, comment, "more, none graver than these, do not fit here")
	if len(comment) > 65_536 {
		t.Errorf("the comment has %d bytes", len(comment))
	}
}
