package harden

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/guard"
)

// The guard has its own list of the rules, since it cannot import this package.
func TestWaivingAnyRuleInAFirstDraftNeedsAPerson(t *testing.T) {
	for comment, rules := range map[string]map[string]string{"// #nosec": gosecKinds(), "# noqa:": ruffKinds()} {
		for rule := range rules {
			patch := fmt.Sprintf("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-f()\n+f() %s %s\n", comment, rule)
			if report, err := guard.Review(strings.NewReader(patch), guard.Rules{}); err != nil || len(report.Concerns) != 1 {
				t.Errorf("%s %s raises %v, %v", comment, rule, report.Concerns, err)
			}
		}
	}
}
