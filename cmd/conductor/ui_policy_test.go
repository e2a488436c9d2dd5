//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/compiler"
)

func TestPageShowsThePolicyAndTheFigures(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), reviewed(t, `
answer "step.write" {
  files    = { "a.txt" = "One\n" }
  cost_usd = 0.5
}
answer "step.write" {
  files    = { "a.txt" = "Two\n" }
  cost_usd = 0.25
}
answer "gate.review" {
  verdict  = "fail"
  findings = [{ severity = "high", message = "Count on" }]
}
answer "gate.review" { verdict = "pass" }`)
	u.conductor(3, "apply", "--auto-approve", "Count")
	b.open(u.ui("conductor").link)
	b.show("run=" + u.status().RunID + "&node=gate.review&part=findings")
	b.await("aside", "no findings now", "Count on")

	b.show("view=figures")
	b.await("main", "There are no such runs", "1 scripted run")
	b.choose(`[data-key="scripted answers"]`)
	b.await("main", "No money was spent")
	rows := `all("tr").map(row => [...row.cells].map(cell => cell.textContent).join(" "))`
	contains(t, strings.Join(evaluate[[]string](b, "%s", rows), "\n"), "writer 2 - $0.75 $0.38", "scripted (default) 4 - $0.75", "review only 1 0% 1 1 -")
	b.wantReadable("the figures")

	writeFiles(t, u.dir, map[string]string{"conductor.hcl": `import "std/sdlc" {}`})
	tiers := decode[planDocument](t, u.conductor(0, "plan", "--json").stdout).Tiers
	b.show("view=policy")
	b.wantReadable("the tiers")
	b.wantGraphsOf(tiers)
	b.choose(`[data-key="Gate matrix"]`)
	b.await("th", "major")
	b.wantReadable("the matrix")
	matrix := strings.NewReplacer("◆ ", "", "◇ ", "").Replace(strings.Join(evaluate[[]string](b, "%s", rows), "\n"))
	for gate := range tiers[0].Gates {
		row := "\n" + gate
		for _, tier := range tiers {
			row += " " + string(tier.Gates[gate])
		}
		contains(t, matrix, row)
	}

	writeFiles(t, u.dir, graphFiles(40, func(i int) []int { return append(shapes["layers"](i), []int{1}[:min(1, i/31)]...) }))
	b.show("")
	b.show("view=policy")
	b.wantGraphsOf(decode[planDocument](t, u.conductor(0, "plan", "--json").stdout).Tiers)

	writeFiles(t, u.dir, map[string]string{"conductor.hcl": "\ntear \"only\" {}"})
	b.show("")
	b.show("view=policy")
	b.await("[role=alert]", "conductor.hcl, line 2", `Did you mean "tier"?`)
}

func TestKeysReachTheEndOfALargeGraph(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), newUser(t, graphFiles(120, shapes["chain"]))
	u.conductor(0, "apply", "--auto-approve", "Work")
	b.open(u.ui("conductor").link + "&run=" + u.status().RunID)
	b.reach(kb.Tab, "a.box")
	b.press(kb.End)
	b.awaitThat(`all('[data-node="step.s119"]:focus').some(box => {
		const {x, y, width, height} = box.getBoundingClientRect();
		return box.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	})`)
}

// wantGraphsOf checks that the tiers are side by side, and that each node is drawn clear
// of the others and below all that it waits for.
func (b *browser) wantGraphsOf(tiers []compiler.Outline) {
	b.Helper()
	type rectangle struct{ Left, Top, Right, Bottom float64 }
	b.look("light", 1280, 900)
	drawn := evaluate[[]map[string]rectangle](b, `all(".tier").map(tier =>
		Object.fromEntries([...tier.querySelectorAll(".box")].map(box => [box.dataset.key, box.getBoundingClientRect().toJSON()])))`)
	if diff := cmp.Diff(len(tiers), len(drawn)); diff != "" {
		b.Fatal(diff)
	}
	edge := 0.0
	for i, tier := range tiers {
		leftLimit := edge
		for _, node := range tier.Nodes {
			box, isDrawn := drawn[i][node.ID]
			if edge = max(edge, box.Right); node.Kind == compiler.JoinNode {
				continue
			} else if !isDrawn || box.Left < leftLimit {
				b.Errorf("%s of tier %s is at %v", node.ID, tier.Name, box)
			}
			for _, earlier := range node.After {
				if drawn[i][earlier].Bottom >= box.Top {
					b.Errorf("%s is not below %s", node.ID, earlier)
				}
			}
			for id, other := range drawn[i] {
				if id != node.ID && other.Left < box.Right && box.Left < other.Right && other.Top < box.Bottom && box.Top < other.Bottom {
					b.Errorf("%s covers %s", node.ID, id)
				}
			}
		}
	}
}

// wantBesideItsTest opens the report of the latest run, and looks for a row with all the words.
func (u *user) wantBesideItsTest(t *testing.T, words ...string) {
	t.Helper()
	t.Run("report", func(t *testing.T) {
		b := newBrowser(t)
		b.open("file://" + strings.TrimSpace(u.conductor(0, "report").stdout) + "#tab=requirements")
		contains(t, evaluate[string](b, `all("tbody tr").find(row => row.textContent.includes(%q))?.textContent ?? ""`, words[0]), words...)
		b.wantReadable("the requirements")
	})
}
