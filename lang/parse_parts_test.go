package lang_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/lang"
)

func TestLargeFilesParseAsTheyWouldWhole(t *testing.T) {
	t.Parallel()
	var steps strings.Builder
	for i := 0; steps.Len() < 70<<10; i++ {
		fmt.Fprintf(&steps, "step \"s%d\" { # é\n  run = [\n\"${a.b}\",\n]\n  text = <<-END\n  } %s\n  END\n  /* {\n */ env = {\n    A = 1\n  }\n}\nv%[1]d = 1\n", i, strings.Repeat("x", 900))
	}
	many := steps.String()
	for name, text := range map[string]string{
		"at the top":      many,
		"nested":          "a {}\nworkflow {\n  phase {\n" + many + "  }\n  last = 1\n  phase {\n" + many + "  }\n}\nz {}\n",
		"set twice":       "phase {\n" + many + "v1 = 2\n}\n",
		"wrong in a part": "phase {\n" + strings.Replace(many, "v9 = 1", "v9 = 1 1", 1) + "}\n",
		"wrong outside":   "phase { a = 1\n" + many + "}\n",
	} {
		got, diags := lang.Parse("f.hcl", text)
		want, wantDiags := hclsyntax.ParseConfig([]byte(text), "f.hcl", hcl.InitialPos)
		if wantDiags.HasErrors() {
			if got != nil || diags[0].Subject.Start.Line != wantDiags[0].Subject.Start.Line {
				t.Errorf("%s: got %v, want %v", name, diags, wantDiags[0])
			}
		} else if !reflect.DeepEqual(got, want.Body) {
			t.Errorf("%s: the syntax differs: %v", name, diags)
		}
	}
}
