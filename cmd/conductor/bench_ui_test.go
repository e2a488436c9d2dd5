//go:build unix

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// timeToOpen reports the median time from asking for a view, in a new page of a server
// that has served nothing yet, until the browser has painted it.
func timeToOpen(b *testing.B, tab *browser, link func() string, selector string, count int) {
	b.Helper()
	var times []time.Duration
	for range 7 {
		url := link()
		tab.do(chromedp.Navigate("about:blank"))
		began := time.Now()
		tab.do(chromedp.Navigate(url))
		tab.awaitThat("all(%q).length === %d", selector, count)
		evaluate[bool](tab, "new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))")
		times = append(times, time.Since(began))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(median(times).Milliseconds()), "ms")
}

func BenchmarkPage(b *testing.B) {
	program, tab := release(b), newBrowser(b)
	for _, shape := range []string{"layers", "chain", "wide"} {
		u := newUser(b, graphFiles(1000, shapes[shape]))
		u.expect(0, program, "apply", "--auto-approve", "Work")
		id := u.status().RunID
		b.Run("1000-nodes/"+shape, func(b *testing.B) {
			timeToOpen(b, tab, func() string { return u.ui(program).link + "&run=" + id }, "a.box", 1000)
		})
		b.Run("1000-nodes/"+shape+"/report", func(b *testing.B) {
			file := strings.TrimSpace(u.expect(0, program, "report", "--transcripts").stdout)
			timeToOpen(b, tab, func() string { return "file://" + file }, "a.box", 1000)
		})
	}
	u, _ := withManyRuns(b, program, 1000)
	u.expect(0, program, "runs") // which gives the copies the summary that a run leaves
	b.Run("1000-runs", func(b *testing.B) {
		timeToOpen(b, tab, func() string { return u.ui(program).link }, "a.run", 100)
		tab.await(".pager", "of 1,000 runs")
	})
}
