//go:build unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/machine"
)

// reviewed has a writer, a gate and an approval, which a scripted agent answers for.
func reviewed(t *testing.T, answers string) *user {
	t.Helper()
	u := newUser(t, map[string]string{"answers.txt": answers, "conductor.hcl": `
tier "only" { workflow = workflow.main }
executor "default" {
  kind   = "scripted"
  script = "answers.txt"
}
artifact "code" {}
agent "writer" {
  prompt   = "Write it well."
  writes   = ["**"]
  produces = [artifact.code]
}
agent "critic" {}
gate "review" {
  mode  = { only = "blocking" }
  judge = agent.critic
}
workflow "main" {
  phase "prepare" {
    step "warm" { run = "test ! -e $OUT/script || . $OUT/script" }
  }
  phase "build" {
    step "write" { agent = agent.writer }
    gate "review" {
      fix            = step.write
      max_fix_cycles = 1
    }
    approval "ship" {
      message = "Ship it?"
      fix     = step.write
    }
    step "ship" { run = "test ! -e $OUT/last || . $OUT/last" }
  }
}`})
	u.cancelAtEnd()
	return u
}

// hold has a step wait for a file. It gives up at last, so that a test which is killed leaves no run behind.
const hold = `hold() { for _ in $(seq 6000); do test -e "$OUT/$1" && return; test -d "$OUT" || break; sleep 0.05; done; exit 1; }; `

// Only keys are pressed here.
func TestPageFollowsALiveRunToItsApproval(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), reviewed(t, `
answer "step.write" { question = "Which language?" }
answer "step.write" {
  files    = { "greeting.txt" = "Bonjour\n" }
  cost_usd = 0.25
}
answer "step.write" { files = { "greeting.txt" = "Salut\n" } }
answer "step.write" { files = { "greeting.txt" = "Coucou\n" } }
answer "gate.review" {
  verdict  = "pass"
  findings = [{ severity = "low", message = "Rather formal" }]
}`)
	writeFiles(t, u.out, map[string]string{
		"script": hold + "echo warming up; hold more; echo nearly warm; hold go",
		"last":   hold + "env >$OUT/env; hold end",
	})
	s := u.ui("conductor")
	b.open(s.link)
	b.await("main", "There are no runs here yet")
	b.awaitThat(`!location.href.includes(%q) && !document.cookie`, s.token)

	u.conductor(0, "apply", "--auto-approve", "--detach", "Add a greeting")
	b.await(".run", "running", "Add a greeting")
	b.choose("a.run")
	b.await(".working", "step.warm", "warming up")
	evaluate[bool](b, `{ const now = Date.now; Date.now = () => now() + 3600e3 } true`)
	b.await(".working", "silent for ")
	b.reach(kb.Tab, `.box[data-node="step.warm"][data-status=running]`)
	b.press(kb.Enter)
	b.choose(`aside [data-key=Transcript]`)
	b.await(".log", "warming up")
	writeFiles(t, u.out, map[string]string{"more": ""})
	b.await(".log", "nearly warm")
	b.press(kb.Escape)
	b.awaitThat(`!all("aside").length && document.activeElement.dataset.node === "step.warm"`)

	writeFiles(t, u.out, map[string]string{"go": ""})
	b.await(".needs", "step.write has a question", "Which language?")
	b.write("--help")
	b.choose("button[value=answered]")
	b.await(".needs", "approval.ship waits for your approval", "greeting.txt", "Bonjour", "Approve")
	b.await(".tiles", "$0.25")
	b.reach(kb.Tab, "a.box")
	b.reach(kb.ArrowUp, `.box[data-node="step.write"][data-status=done]`)
	b.press(kb.Enter)
	b.await("aside", "$0.25 in 2 calls")
	b.choose(`aside [data-key=Prompt]`)
	b.await(".log", "Write it well.", "A person answered: --help")
	b.choose(`aside [data-key=Diff]`)
	b.await("aside [data-row=added]", "Bonjour")
	b.press(kb.Escape)
	b.choose(`[data-key=Findings]:not(aside *)`)
	b.await(".tab", "gate.review", "Rather formal")
	b.choose(`[data-key=Timeline]`)
	b.awaitThat(`all('.row[data-node="step.write"] .bar').length === 2`)

	b.choose("button[value=rejected]") // with no note, that does nothing
	b.write("Less formal")
	b.choose("button[value=rejected]")
	b.await(".needs [data-row=added]", "Salut")

	// Someone else is quicker. What was typed stays, but it no longer decides anything.
	b.write("Fine")
	u.conductor(3, "reject", "--note", "Even less formal")
	b.await(".needs", "has moved on", "Coucou")
	b.awaitThat(`all("button[value=approved]:disabled").length && all("textarea")[0].value === "Fine"`)
	b.choose("button[value=afresh]")
	b.choose("button[value=approved]")
	b.await(".working", "step.ship")
	b.do(chromedp.Reload())
	b.await(".working", "step.ship")

	s.stop()
	b.await("[role=alert]", "conductor ui has stopped")
	writeFiles(t, u.out, map[string]string{"end": ""})
	status := u.awaitStop()
	var decisions []string
	for _, decision := range status.Decisions {
		decisions = append(decisions, fmt.Sprint(decision.Action, " ", decision.Note))
	}
	if diff := cmp.Diff([]string{"answered --help", "rejected Less formal", "rejected Even less formal", "approved Fine"}, decisions); diff != "" || status.Status != machine.Done {
		t.Errorf("the run is %s\n%s", status.Status, diff)
	}
	contains(t, readFile(t, u.out+"/env"), "CONDUCTOR_RUN=")
	u.expect(1, "grep", "-rlF", s.token, u.dir+"/..") // the step's environment, the records and the logs
}

func TestPageOverridesAGateOnlyWithAReasonAndEndsARunOnlyIfTold(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), reviewed(t, `
answer "step.write" { files = { "a.txt" = "One\n" } }
answer "step.write" { files = { "a.txt" = "Two\n" } }
answer "gate.review" {
  verdict  = "fail"
  findings = [{ severity = "high", message = "Not a greeting" }]
}`)
	u.conductor(3, "apply", "--auto-approve", "Add a greeting")
	s := u.ui("conductor")
	b.open(s.origin + "/")
	b.await("main", "Open the link that `conductor ui` printed")
	b.open(s.link)
	second, closeSecond := chromedp.NewContext(b.tab) // it has no token until it asks the first
	must(t, chromedp.Do(second, chromedp.Navigate(s.origin+"/")))
	(&browser{t, second}).await(".run", "Add a greeting")
	closeSecond()

	writeFiles(t, u.status().Dir+"/../20200101-000000-0000", map[string]string{"journal.jsonl": "torn\n"})
	b.await(".run", "gate.review needs you", "damaged", "is refused")
	b.reach(kb.Tab, "input")
	b.press("GREET")
	b.awaitThat(`all(".run").length === 1 && all("input")[0].value === "GREET"`)
	b.choose("a.run")
	b.await(".needs", "gate.review is blocked", "Not a greeting", "Two")
	b.choose("button[value=approved]")
	b.awaitThat(`document.activeElement.matches("textarea")`)
	b.write("It will do")
	b.choose("button[value=approved]")
	b.await(".needs", "approval.ship")
	b.await(`.box[data-node="gate.review"]`, "overridden")
	b.write("This note must not send it back")
	b.choose(".rejection summary")
	b.choose("button[value=ends]")
	b.await("[role=status]", "cancelled")
	if decisions := u.status().Decisions; len(decisions) != 2 || decisions[0].Note != "It will do" || decisions[1].Action != machine.Cancelled {
		t.Errorf("the decisions are %+v", decisions)
	}
}

// markup has tags, a way out of a script, a terminal's command and a change of direction.
const (
	markup        = "</script><!--<img src=x onerror=alert(1) id=planted>&amp;\x1b[2J\u202eevil\u3164\U000e0100"
	markupAsShown = `</script><!--<img src=x onerror=alert(1) id=planted>&amp;\x1b[2J\u202eevil\u3164\U000e0100`
)

// unreadable lists what a reader of the present view could not read: text with less
// contrast than WCAG's level AA asks for, and a page that is wider than the window.
const unreadable = `
	const paint = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	const luminance = colour => {
		paint.fillStyle = colour;
		paint.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = e => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
	const faults = all("#app *").filter(e => [...e.childNodes].some(n => n.nodeValue?.trim())).filter(e => {
		const ratio = luminance(getComputedStyle(e).color) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio) < 4.5;
	}).map(e => "faint: " + e.outerHTML);
	if (luminance(behind(document.body)) < 0.5 !== matchMedia("(prefers-color-scheme: dark)").matches) faults.push("the wrong theme");
	if (document.documentElement.scrollWidth > innerWidth) faults.push("too wide");
	faults`

func (b *browser) wantReadable(view string) {
	b.Helper()
	for theme, width := range map[string]int64{"dark": 390, "light": 1280} {
		if b.look(theme, width, 900); len(evaluate[[]string](b, unreadable)) > 0 {
			b.Errorf("%s, %s at %d: %q", view, theme, width, evaluate[[]string](b, unreadable))
		}
	}
}

func TestPageAndReportKeepTextAsTextInLightAndDark(t *testing.T) {
	t.Parallel()
	b, u := newBrowser(t), reviewed(t, strings.ReplaceAll(`
answer "step.write" {
  summary = "MARKUP"
  files   = { "<img id=planted>\u202e.txt" = "MARKUP\n" }
}
answer "gate.review" {
  verdict  = "pass"
  findings = [{ severity = "medium", type = "MARKUP", path = "MARKUP", message = "MARKUP" }]
}`, "MARKUP", strings.ReplaceAll(markup, "\x1b", `\u001b`)))
	writeFiles(t, u.out, map[string]string{"script": "printf '%s\\377\\n' '" + markup + "'"})
	u.conductor(3, "apply", "--auto-approve", markup)
	u.conductor(3, "reject", "--note", markup)
	run, s := "run="+u.status().RunID, u.ui("conductor")
	views := map[string]string{
		"tab=graph": ".needs .rows", "tab=timeline": ".tab", "tab=changes": ".tab", "tab=findings": ".tab", "tab=task": ".tab",
		"node=step.write": "aside", "node=step.write&part=prompt": ".log", "node=step.warm&part=transcript": ".log",
		"node=step.write&part=diff": "aside", "node=gate.review&part=findings": "aside",
	}
	wantText := func(view, selector string) {
		b.show(view)
		b.await(selector, markupAsShown)
		if !evaluate[bool](b, `!all("#planted, img").length && !/[\x1b\u202e]/.test(document.title + text("#app") + all("*").map(e => e.title + e.ariaLabel))`) {
			t.Errorf("%s has markup or a control character", view)
		}
	}
	b.open(s.link)
	wantText("", ".run")
	b.wantReadable("the list")
	for view, selector := range views {
		wantText(run+"&"+view, selector)
		b.wantReadable(view)
	}

	report := strings.TrimSpace(u.conductor(0, "report", "--transcripts", "--out", u.out+"/run.html").stdout)
	s.stop()
	u.sh("conductor cancel && conductor reset --auto-approve && rm -rf .git")
	b.open("file://" + report)
	b.awaitThat(`!all("form, button").length`)
	for view, selector := range views {
		wantText(view, selector)
	}
	b.wantReadable("the report")
}
