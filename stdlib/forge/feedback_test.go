package forge_test

import (
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

func feedbackFromPeople(w *world) {
	const writer = forgetest.Writer
	number := w.publish(proposal())
	add := func(comment forgetest.Comment) int64 { return w.project.AddComment(number, comment) }
	open := add(forgetest.Comment{Author: writer, Body: "Inline.", Path: "sum.go", Line: 7})
	add(forgetest.Comment{Author: forgetest.Stranger, Body: "From a stranger."})
	add(forgetest.Comment{Author: forgetest.Reader, Body: "From a reader."})
	add(forgetest.Comment{Author: forgetest.Stranger, Body: "A stranger's review.", Review: true})
	add(forgetest.Comment{Author: forgetest.Stranger, Body: "A stranger's line.", Path: "sum.go", Line: 1})
	add(forgetest.Comment{Author: writer, Body: "Review.", Review: true})
	add(forgetest.Comment{Author: writer, Body: "General."})
	add(forgetest.Comment{Author: writer, Body: "added 1 commit", System: true})
	add(forgetest.Comment{Author: writer, Body: "Not for the public.", Internal: true})
	resolved := add(forgetest.Comment{Author: writer, Body: "Resolved.", Path: "sum.go", Line: 2, Resolved: true})
	add(forgetest.Comment{Author: writer, Body: "Resolved reply.", Path: "sum.go", Line: 2, ReplyTo: resolved})
	add(forgetest.Comment{Author: forgetest.Self, Body: "Unsent review.", Review: true, Pending: true})
	add(forgetest.Comment{Author: forgetest.Self, Body: "Unsent line.", Path: "sum.go", Line: 3, Pending: true})
	add(forgetest.Comment{Author: forgetest.Self, Body: "From the token's owner."})
	add(forgetest.Comment{Author: writer, Body: "Reply.", Path: "sum.go", Line: 7, ReplyTo: open})

	got := w.feedback(number)
	equal(w.T, w.feedback(number), got)
	ids := map[string]bool{}
	for i := range got {
		ids[got[i].ID], got[i].ID = true, ""
	}
	equal(w.T, got, []runtime.Feedback{
		{Author: "writer", Text: "Inline.", Path: "sum.go", Line: 7},
		{Author: "writer", Text: "Review."},
		{Author: "writer", Text: "General."},
		{Author: "conductor", Text: "From the token's owner."},
		{Author: "writer", Text: "Reply.", Path: "sum.go", Line: 7},
	})
	equal(w.T, len(ids), len(got))
}

func feedbackFromCI(w *world) {
	push := w.useGit()
	number := w.publish(proposal())
	w.project.FailCheck(number, "earlier commit", "stale")
	push()
	equal(w.T, len(w.feedback(number)), 0)

	w.project.AddCheck(number, forgetest.Check{Name: "build", Passed: true})
	w.project.AddCheck(number, forgetest.Check{Name: "flaky", Optional: true})
	w.project.FailCheck(number, "lint", "unused variable")
	w.project.FailCheck(number, "test", strings.Repeat("a line of noise\n", 30_000)+"\x1b[31mwant 3\x1b[0m\ngot 4 with "+token)
	w.project.AddCheck(number, forgetest.Check{Name: "deploy", Output: "no capacity", External: true})
	w.project.AddCheck(number, forgetest.Check{Name: "child", Trigger: true})

	got := w.feedback(number)
	var names []string
	for _, each := range got {
		names = append(names, each.Author)
		equal(w.T, each.CI && len(each.Text) < 5000, true)
		equal(w.T, strings.Contains(each.Text, "cleanup") || strings.Contains(each.Text, "section_"), false)
	}
	equal(w.T, names, []string{"lint", "test", "deploy", "child"})
	contains(w.T, got[2].Text, "no capacity")
	contains(w.T, got[1].Text, "want 3\ngot 4 with [redacted]")
}
