package compiler_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/conductor/conductor/lang"
)

// dishevel adds spaces, tabs and comments beside marks that are outside strings.
func dishevel(random *rand.Rand, text string) (untidy string, comments []string) {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	var out strings.Builder
	copied := 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenEqual, hclsyntax.TokenOBrace, hclsyntax.TokenCBrace, hclsyntax.TokenComma, hclsyntax.TokenOBrack:
		default:
			continue
		}
		out.WriteString(text[copied:token.Range.Start.Byte] + []string{"", " ", "\t", "     "}[random.IntN(4)] + string(token.Bytes))
		if copied = token.Range.End.Byte; random.IntN(4) == 0 {
			comment := fmt.Sprintf("/* é  %d */", i)
			if tokens[i+1].Type == hclsyntax.TokenNewline {
				comment = fmt.Sprintf("# a=%d  {", i)
			}
			comments = append(comments, comment)
			out.WriteString(comment)
		}
	}
	return out.String() + text[copied:], comments
}

// dishevelAndFormat fails the test if formatting loses a comment or is not stable.
func dishevelAndFormat(t *testing.T, random *rand.Rand, name, text, label string) string {
	t.Helper()
	untidy, comments := dishevel(random, text)
	once, diags := lang.Format(name, untidy)
	if twice, _ := lang.Format(name, once); diags.HasErrors() || twice != once {
		t.Fatalf("%s: %v\n%s", label, diags, cmp.Diff(once, twice))
	}
	for _, comment := range comments {
		if !strings.Contains(once, comment) {
			t.Fatalf("%s: %s is lost", label, comment)
		}
	}
	return once
}

func TestFormattingKeepsThePlanAndComments(t *testing.T) {
	// A plan shows run-time expressions as they were written. Its fingerprints cover their text.
	layout := regexp.MustCompile(`/\* é  \d+ \*/|# a=\d+  \{|\s`)
	shown := func(f files) string { return layout.ReplaceAllString(identity(f.mustCompile(t)), "") }
	for _, archive := range archives(t, "plans") {
		_, cases := readCases(t, archive)
		for _, c := range cases {
			want := shown(c.files)
			for seed := range uint64(3) {
				random, tidied := rand.New(rand.NewPCG(seed, 0)), maps.Clone(c.files)
				for name, text := range c.files {
					if path.Ext(name) == ".hcl" {
						tidied[name] = dishevelAndFormat(t, random, name, text, fmt.Sprintf("%s, seed %d", c.name, seed))
					}
				}
				if diff := cmp.Diff(want, shown(tidied)); diff != "" {
					t.Fatalf("%s, seed %d:\n%s", c.name, seed, diff)
				}
			}
		}
	}
}
