//go:build unix

package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestCheckLoadsAStaticSiteAndNothingElse(t *testing.T) {
	t.Parallel()
	require(t, "chromium")
	var reached atomic.Int32
	other := httptest.NewUnstartedServer(http.NotFoundHandler())
	other.Config.ConnState = func(net.Conn, http.ConnState) { reached.Add(1) }
	other.Start()
	defer other.Close()
	u := newUser(t, map[string]string{
		"site/index.html": "<!doctype html>\n<script src=\"js/app.js\"></script>\n<script>confirm('Sure?')</script>",
		"site/js/app.js":  "document.title = 'Shop';",
		"site/other.html": strings.NewReplacer("OTHER", other.URL, "NAMED", strings.Replace(other.URL, "127.0.0.1", "localhost", 1)).Replace(`<!doctype html>
<img src="OTHER/a.png"><iframe src="NAMED/frame"></iframe><script src="OTHER/library.js"></script>
<script>fetch("NAMED/data").catch(() => {}); new WebSocket("OTHER".replace("http", "ws")); library.start()</script>`),
	})
	// What follows from a library on another host is advice.
	contains(t, u.conductor(0, "check", "--domain", "ui").stdout, "medium site/other.html:3 ", "library is not defined", "Pages loaded: 2 of 2")
	if reached.Load() > 0 {
		t.Error("the browser reached another server")
	}

	writeFiles(t, u.dir, map[string]string{
		"site/js/app.js":  "// The shop.\nsetTimeout(() => null.title, 50);\nconsole.error('no cart');",
		"site/other.html": "<!doctype html>\n\n<img src=\"logo.png\">",
	})
	contains(t, u.conductor(2, "check", "--domain", "ui").stdout,
		"high site/js/app.js:2 ", "TypeError", "high site/js/app.js:3 no cart", "high site/other.html:3 The page asks for /logo.png, which answers 404")
}

func TestCheckWithABrowserThatCrashesIsNoPass(t *testing.T) {
	t.Parallel()
	u := newUser(t, map[string]string{"index.html": "<!doctype html>", "bin/chromium": "#!/bin/sh\necho no display >&2\nexit 1\n"})
	contains(t, u.expect(2, "sh", "-c", `chmod +x bin/chromium; PATH=$PWD/bin:$PATH conductor check --domain ui`).stdout, "no display", "FAIL not checked: ui")
}
