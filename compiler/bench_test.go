package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// measure compares loading and compiling with the floor: parsing alone.
func measure(b *testing.B, f files) {
	b.Helper()
	b.Run("compile", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			f.mustCompile(b)
		}
	})
	b.Run("floor", func(b *testing.B) {
		b.ReportAllocs()
		read := f.mustCompile(b).Sources.Files
		for b.Loop() {
			for name, text := range read {
				if strings.HasSuffix(name, ".hcl") {
					_, _ = hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
				}
			}
		}
	})
}

// A shape gives the steps that the ith follows.
var shapes = []struct {
	name    string
	parents func(i int) []int
}{
	{"layers", func(i int) []int {
		above := i/10*10 - 10
		return []int{above + i%10, above + (i+1)%10, above + (i+2)%10}
	}},
	{"chain", func(i int) []int { return []int{i - 1} }},
	{"wide", func(i int) []int { return []int{min(0, i-1)} }},
}

func largePolicy(steps int, parents func(int) []int, work string, ordered bool) files {
	var blocks strings.Builder
	for i := range steps {
		var after []string
		for _, parent := range parents(i) {
			if parent >= 0 {
				after = append(after, fmt.Sprintf("step.s%d", parent))
			}
		}
		fmt.Fprintf(&blocks, "    step \"s%d\" {\n", i)
		switch {
		case work == "commands":
			blocks.WriteString("      run = [\"/bin/true\"]\n")
		case work == "writers" && ordered:
			blocks.WriteString("      run = [\"/bin/true\"]\n      writes = [\"src/**\"]\n")
		case work == "writers":
			fmt.Fprintf(&blocks, "      run = [\"/bin/true\"]\n      writes = [\"src/m%[1]d/**\", \"test/**/m%[1]d_test.go\"]\n", i)
		case len(after) == 0:
			blocks.WriteString("      agent = agent.first\n")
		default:
			fmt.Fprintf(&blocks, "      agent = agent.next\n      from = [%[1]s]\n      model = %[1]s.plan.risky ? \"opus\" : \"sonnet\"\n", after[0])
			after = after[1:]
		}
		fmt.Fprintf(&blocks, "      after = [%s]\n    }\n", strings.Join(after, ", "))
	}
	return inPhase(`
artifact "plan" { type = object({ steps = list(string), risky = bool }) }
agent "first" { produces = [artifact.plan] }
agent "next" {
  prompt   = "Go on with ${artifact.task}."
  accepts  = [artifact.plan]
  requires = [artifact.plan]
  produces = [artifact.plan]
}`, blocks.String())
}

func BenchmarkLarge(b *testing.B) {
	for _, shape := range shapes {
		for _, work := range []string{"commands", "writers", "handoffs"} {
			for _, steps := range []int{1000, 10_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", shape.name, work, steps), func(b *testing.B) {
					measure(b, largePolicy(steps, shape.parents, work, shape.name == "chain"))
				})
			}
		}
	}
}
