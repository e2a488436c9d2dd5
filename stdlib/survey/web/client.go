package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

const (
	requestDeadline = 20 * time.Second
	mostBodyBytes   = 8 << 20
)

// client sends an app one request at a time, so that a crash and what the app prints
// can be put down to one. It can reach nothing else.
type client struct {
	app *app
	// answers has those to GET, by target.
	answers map[string]*answer
	// halted says why nothing more can be sent.
	halted error
}

// answer is what became of a request.
type answer struct {
	method, target string
	// status is 0 if there was no answer.
	status              int
	mediaType, location string
	// body is nil unless it is HTML or JSON that was read whole.
	body []byte
	// fault completes a sentence about the request, if something is certainly wrong.
	fault string
	slow  bool
	log   string
}

func (a *answer) succeeded() bool { return a.status/100 == 2 }

// finding reports the fault, if there is one.
func (a *answer) finding(at place) []runtime.Finding {
	f := runtime.Finding{Severity: runtime.High, Path: at.path, Line: at.line, Message: fmt.Sprintf("%s %s %s.\n%s", a.method, a.target, a.fault, a.log)}
	if a.slow {
		f.Severity, f.Message = runtime.Medium, fmt.Sprintf("%s %s was not answered within %s.", a.method, a.target, requestDeadline)
	} else if a.fault == "" {
		return nil
	}
	return []runtime.Finding{f}
}

var (
	wordStart   = lazy.Regexp(`([a-z])([A-Z])`)
	destructive = lazy.Regexp(`(?i)(^|[^a-z])(delete[a-z]*|del|remove[a-z]*|rm|destroy|drop|purge|wipe|erase|truncate|clear|clean(up)?|flush|prune|reset(db)?|revoke|cancel|` +
		`unsubscribe|deactivate|disable|(log|sign)[_-]?out|shutdown|stop|kill|quit|exit|restart|reboot|migrate|seed|rollback)($|[^a-z])`)
)

// mayDestroy reports whether a target's own words say that even a GET changes something.
func mayDestroy(target string) bool {
	if plain, err := url.PathUnescape(target); err == nil {
		target = plain
	}
	return destructive().MatchString(wordStart().ReplaceAllString(target, "$1 $2"))
}

// get asks for each target once. It returns nil for a request that is not sent.
func (c *client) get(ctx context.Context, target string) *answer {
	if known, asked := c.answers[target]; asked || mayDestroy(target) {
		return known
	}
	return c.send(ctx, http.MethodGet, target, nil)
}

func (c *client) send(ctx context.Context, method, target string, body []byte) *answer {
	if c.halted != nil || ctx.Err() != nil {
		return nil
	}
	a := c.exchange(ctx, method, target, body)
	if a != nil && method == http.MethodGet && a.status == http.StatusServiceUnavailable && len(c.answers) < 10 { // it may be warming up
		time.Sleep(2 * time.Second)
		a = c.exchange(ctx, method, target, body)
	}
	if a == nil {
		return nil
	}
	if method == http.MethodGet {
		c.answers[target] = a
	}
	if a.fault == "" {
		return a
	}
	died := a.status == 0 && c.app.died()
	time.Sleep(20 * time.Millisecond) // for its stack trace to arrive
	if a.log = survey.LastLines(c.app.log.String()); died {
		a.fault, c.halted = "crashes the app", c.app.restart(ctx)
	}
	return a
}

func (c *client) exchange(ctx context.Context, method, target string, body []byte) *answer {
	ctx, cancel := context.WithTimeout(ctx, requestDeadline)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.app.address+"/"+strings.TrimPrefix(target, "/"), bytes.NewReader(body))
	if err != nil {
		return nil
	}
	request.Host = "localhost:" + c.app.port
	if request.Header.Set("Accept", "*/*"); body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	c.app.log.empty()
	a := &answer{method: method, target: target}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		if a.slow = errors.Is(ctx.Err(), context.DeadlineExceeded); !a.slow {
			a.fault = "ends the connection with no answer"
		}
		return a
	}
	defer func() { _ = response.Body.Close() }()
	a.status, a.location = response.StatusCode, response.Header.Get("Location")
	a.mediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type"))
	if a.status >= 500 && path.Base(target) != strconv.Itoa(a.status) { // /500 is how an app shows its error page
		a.fault = fmt.Sprintf("answers %d", a.status)
	}
	if a.mediaType == "text/html" || isJSON(a.mediaType) {
		if data, err := io.ReadAll(io.LimitReader(response.Body, mostBodyBytes)); err == nil && len(data) < mostBodyBytes {
			a.body = data
		}
	}
	return a
}

func isJSON(mediaType string) bool {
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// own returns the target that a link on a page means, if it leads to the app.
func (c *client) own(page, link string) (string, bool) {
	base, err := url.Parse("http://localhost:" + c.app.port + page)
	if err != nil {
		return "", false
	}
	to, err := base.Parse(strings.TrimSpace(link))
	if err != nil || to.Scheme != "http" || to.Host != base.Host && to.Host != c.app.address {
		return "", false
	}
	return to.RequestURI(), true
}
