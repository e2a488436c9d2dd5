package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	loadDeadline = 30 * time.Second
	// A loaded page is watched until it has made no request for a quiet time.
	quietTime, longestWatch = 300 * time.Millisecond, 5 * time.Second
	mostErrorsOfAPage       = 100
)

// load is what happened as one page loaded.
type load struct {
	host string

	mu       sync.Mutex
	errors   []chromedp.ConsoleMessage
	kinds    map[string]network.ResourceType
	statuses map[string]int64
	pending  map[network.RequestID]bool
	lastNews time.Time
	// deprived is set if the page lacked something that it has in real use: a script or
	// data from another host, or a login.
	deprived bool
	// unloaded says why the page itself did not load.
	unloaded error
}

// loadPage opens a target in a tab of its own. An error is the browser's, not the page's.
func loadPage(browser context.Context, host, target string) (*load, error) {
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()
	l := &load{host: host, kinds: map[string]network.ResourceType{}, statuses: map[string]int64{}, pending: map[network.RequestID]bool{}}
	if err := chromedp.Listen(tab, func(event any) { l.note(tab, event) }); err != nil {
		return nil, err
	}
	watching, stop := context.WithTimeout(tab, loadDeadline+longestWatch)
	messages := chromedp.Console(watching)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Type == chromedp.ConsoleError) && len(l.errors) < mostErrorsOfAPage {
				l.errors = append(l.errors, message)
			}
		}
	})
	loading, cancel := context.WithTimeoutCause(watching, loadDeadline, errors.New("it took more than "+loadDeadline.String()))
	if l.unloaded = chromedp.Do(loading, chromedp.Navigate("http://"+host+target)); loading.Err() != nil {
		l.unloaded = context.Cause(loading)
	}
	cancel()
	l.note(tab, nil)
	for began := time.Now(); !l.quiet() && time.Since(began) < longestWatch && watching.Err() == nil; {
		time.Sleep(25 * time.Millisecond)
	}
	// The answer follows every message of a page that was busy until now.
	_, _ = chromedp.Run(watching, chromedp.Evaluate[chromedp.Void]("new Promise(done => setTimeout(done, 20))", chromedp.EvalAwaitPromise))
	stop()
	reading.Wait()
	return l, browser.Err()
}

func (l *load) quiet() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.pending) == 0 && time.Since(l.lastNews) > quietTime
}

func (l *load) note(tab context.Context, event any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch event := event.(type) {
	case nil:
	case *network.EventRequestWillBeSent:
		l.kinds[event.Request.URL] = event.Type
		if event.Type != network.ResourceTypeEventSource && event.Type != network.ResourceTypeMedia {
			l.pending[event.RequestID] = true
		}
		matters := slices.Contains([]network.ResourceType{network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch}, event.Type)
		l.deprived = l.deprived || matters && l.isForeign(event.Request.URL) && !onlyCounts(event.Request.URL)
	case *network.EventWebSocketCreated:
		l.deprived = l.deprived || l.isForeign(event.URL)
	case *network.EventResponseReceived:
		l.statuses[event.Response.URL] = event.Response.Status
		l.deprived = l.deprived || needsLogin(event.Response.Status)
	case *network.EventLoadingFinished:
		delete(l.pending, event.RequestID)
	case *network.EventLoadingFailed:
		delete(l.pending, event.RequestID)
	case *page.EventJavascriptDialogOpening: // dismissed, since it may ask whether to delete something
		go func() { _, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) }()
	default:
		return
	}
	l.lastNews = time.Now()
}

func needsLogin(status int64) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

func (l *load) isForeign(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && parsed.Host != l.host
}

// onlyCounts knows the commonest scripts that count visitors, which a page must be able to do without.
func onlyCounts(address string) bool {
	return slices.ContainsFunc([]string{"googletagmanager.com/", "google-analytics.com/", "plausible.io/"}, func(host string) bool { return strings.Contains(address, host) })
}
