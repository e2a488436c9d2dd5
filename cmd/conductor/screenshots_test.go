//go:build unix

package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/rivo/uniseg"
)

var pictures = flag.String("pictures", "", "save the manual's pictures in this folder")

// heldInItsFix has the example, which is to stay in its fix cycle, so that there is a moment to take.
func heldInItsFix(t *testing.T) *user {
	t.Helper()
	if *pictures == "" {
		t.Skip("it is for `make screenshots`")
	}
	files := example(t, "wordcount", nil)
	files["_scripted/answers.hcl"] = strings.Replace(files["_scripted/answers.hcl"], `copy    = "fixed"`, "copy = \"fixed\"\nsleep = \"10m\"", 1)
	u := newUser(t, files)
	u.cancelAtEnd()
	return u
}

func TestScreenshotsOfTheTerminal(t *testing.T) {
	u := heldInItsFix(t)
	p := u.inPane(140, 100)
	p.enter("conductor plan --task-file task.md")
	p.awaitThat("the plan", func(screen string) bool { return strings.HasSuffix(strings.TrimSpace(screen), "\n$") })
	p.savePicture("plan")

	p = u.inPane(90, 32)
	p.enter("conductor apply --task-file task.md --auto-approve")
	p.await("fix 1 of", " 3s  fixes")
	p.savePicture("live")
}

func (p *pane) savePicture(name string) {
	p.Helper()
	screen := strings.TrimSuffix(strings.TrimSpace(p.tmux("capture-pane", "-p", "-e")), "$")
	screen = strings.ReplaceAll(screen, p.dir, "~/wordcount")
	if strings.Contains(screen, os.TempDir()) {
		p.Fatalf("the picture would show a path of this machine:\n%s", screen)
	}
	writeFiles(p, *pictures, map[string]string{name + ".svg": svgOf(strings.Split(strings.TrimSpace(screen), "\n"))})
}

// svgOf draws lines of a terminal. Each word is placed by its column, so that any
// monospaced font will do.
func svgOf(lines []string) string {
	const cell, lineHeight, margin = 8.4, 19, 18
	styles := map[string]string{"1": "b", "2": "f", "31": "r", "32": "g", "33": "y", "36": "c"}
	pieces := regexp.MustCompile(`\x1b\[[\d;]*m| +|[!-~]+( [!-~]+)*|[─━╌]+|[^\x1b]`)
	var body strings.Builder
	style, widest := "", 0
	for i, line := range lines {
		column := 0
		fmt.Fprintf(&body, `<g transform="translate(%d %d)">`, margin, margin+14+i*lineHeight)
		for _, piece := range pieces.FindAllString(line, -1) {
			if codes, ok := strings.CutPrefix(piece, "\x1b["); ok {
				for code := range strings.SplitSeq(strings.TrimSuffix(codes, "m"), ";") {
					if code != "49" && (code != "39" || style != "b" && style != "f") {
						style = styles[code]
					}
				}
				continue
			}
			cells := uniseg.StringWidth(piece)
			if piece[0] != ' ' {
				fmt.Fprintf(&body, `<text class="%s" x="%.1f" textLength="%.1f">%s</text>`, cmp.Or(style, "p"), float64(column)*cell, float64(cells)*cell, html.EscapeString(piece))
			}
			column += cells
		}
		widest = max(widest, column)
		body.WriteString("</g>\n")
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">
<style>text{font:14px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:#d5dbe3}.b{font-weight:700;fill:#fff}.f{fill:#8b95a3}.r{fill:#ff7b72}.g{fill:#56d364}.y{fill:#e3b341}.c{fill:#56c8e0}</style>
<rect width="100%%" height="100%%" rx="8" fill="#14181f"/>
%s</svg>
`, int(float64(widest)*cell)+2*margin, len(lines)*lineHeight+2*margin, body.String())
}

func TestScreenshotsOfThePage(t *testing.T) {
	u := heldInItsFix(t)
	b := newBrowser(t)
	u.conductor(0, "apply", "--task-file", "task.md", "--auto-approve", "--detach")
	b.open(u.ui("conductor").link)
	b.show("view=policy")
	b.savePicture("tiers", "light", 1058)

	b.show("run=" + u.status().RunID + "&node=gate.verify")
	b.await(".working", "fixes: ", "scripted")
	b.await("aside", "sent back", "fix cycle 1")
	b.savePicture("run", "dark", 1004)
}

func (b *browser) savePicture(name, theme string, height int64) {
	b.Helper()
	b.look(theme, 1320, height)
	if text := evaluate[string](b, "scrollTo(0, 0); document.body.innerText"); strings.Contains(text, os.TempDir()) {
		b.Fatalf("the picture would show a path of this machine:\n%s", text)
	}
	picture, err := chromedp.Run(b.tab, chromedp.CaptureScreenshot())
	must(b, err)
	decoded, err := png.Decode(bytes.NewReader(picture))
	must(b, err)
	var small strings.Builder
	must(b, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&small, inCommonestColours(decoded)))
	writeFiles(b, *pictures, map[string]string{name + ".png": small.String()})
}

// inCommonestColours makes a page's picture about a third of the size. Only the edges of letters change.
func inCommonestColours(picture image.Image) image.Image {
	bounds, counts := picture.Bounds(), map[color.Color]int{}
	for i := range bounds.Dx() * bounds.Dy() {
		counts[picture.At(i%bounds.Dx(), i/bounds.Dx())]++
	}
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.Color) int { return counts[b] - counts[a] })
	small := image.NewPaletted(bounds, colours[:min(256, len(colours))])
	draw.Draw(small, bounds, picture, image.Point{}, draw.Src)
	return small
}
