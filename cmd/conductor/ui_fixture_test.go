//go:build unix

package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// site is a running `conductor ui`.
type site struct {
	testing.TB
	link, origin, token string
	process             *os.Process
	stop                func()
}

func (u *user) ui(program string) *site {
	u.Helper()
	cmd := u.command(program, "ui")
	stdout, err := cmd.StdoutPipe()
	must(u, err)
	must(u, cmd.Start())
	s := &site{TB: u.TB, process: cmd.Process, stop: sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })}
	u.Cleanup(s.stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(u, err)
	s.link = strings.TrimSpace(line)
	s.origin, s.token, _ = strings.Cut(s.link, "/#token=")
	return s
}

// site reads the link that `ui` prints in a terminal.
func (t *terminal) site() *site {
	t.Helper()
	link := regexp.MustCompile(`(http://\S+)/#token=(\w{26})`)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if match := link.FindStringSubmatch(t.screen.String()); match != nil {
			return &site{TB: t.TB, origin: match[1], token: match[2]}
		}
	}
	t.Fatalf("no link appeared in:\n%s", t.screen)
	return nil
}

// request asks as the page does, but for the headers that are given in pairs. An empty one is left out.
func (s *site) request(path, body string, headers ...string) (code int, text string, answered http.Header) {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), map[bool]string{true: "GET", false: "POST"}[body == ""], s.origin+path, strings.NewReader(body))
	must(s, err)
	headers = append([]string{"Authorization", "Bearer " + s.token, "Origin", s.origin}, headers...)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			request.Header.Del(headers[i])
		}
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := http.DefaultTransport.RoundTrip(request)
	must(s, err)
	data, err := io.ReadAll(response.Body)
	must(s, cmp.Or(err, response.Body.Close()))
	return response.StatusCode, string(data), response.Header
}

func fetched[T any](s *site, format string, args ...any) *T {
	s.Helper()
	code, text, _ := s.request(fmt.Sprintf(format, args...), "")
	if code != http.StatusOK {
		s.Fatalf("%s answers %d: %s", fmt.Sprintf(format, args...), code, text)
	}
	return decode[T](s, text)
}

// browser is a tab of a real Chromium, which can reach nothing but loopback.
type browser struct {
	testing.TB
	tab context.Context
}

// newBrowser fails the test if a page throws, breaks its security policy, or asks for
// anything that is not its own.
func newBrowser(tb testing.TB) *browser {
	tb.Helper()
	require(tb, "chromium")
	home, err := os.MkdirTemp("", "browser") //nolint:usetesting // Chromium's helpers may still write as it is removed
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(home) })
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.WSURLReadTimeout(patience), chromedp.DisableGPU, chromedp.Env("XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("disable-lcd-text", true), chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	tab, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {})) // release ends it
	var watching sync.WaitGroup
	tb.Cleanup(func() { release(); watching.Wait() })
	must(tb, chromedp.Listen(tab, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			own, _, _ := strings.Cut(sent.DocumentURL, "#")
			if url := sent.Request.URL; url != own && !strings.HasPrefix(url, own+"api/") && !strings.HasPrefix(url, "data:") {
				tb.Errorf("%s asks for %s", own, url)
			}
		}
	}))
	messages := chromedp.Console(tab)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && !strings.HasPrefix(message.Text, "Failed to load resource") && (message.IsException() || message.Type == chromedp.ConsoleError) {
				tb.Errorf("the page reports: %s", message.Text)
			}
		}
	})
	b := &browser{tb, tab}
	b.look("light", 1280, 900)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	must(b, chromedp.Do(ctx, steps...))
}

func (b *browser) look(theme string, width, height int64) {
	b.Helper()
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
	must(b, err)
	b.do(chromedp.EmulateViewport(width, height))
}

// evaluate gives a script all(selector), and text(selector) for the words of what it selects.
func evaluate[T any](b *browser, format string, args ...any) T {
	b.Helper()
	const prelude = `{const all = s => [...document.querySelectorAll(s)], text = s => all(s).map(e => e.textContent).join("\n");`
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](prelude+fmt.Sprintf(format, args...)+"}", chromedp.EvalAwaitPromise))
	must(b, err)
	return value
}

func (b *browser) awaitThat(format string, args ...any) {
	b.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "!!("+format+")", args...); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("never true: %s\n%s", fmt.Sprintf(format, args...), evaluate[string](b, "document.body.innerText"))
		}
	}
}

// await waits until what the selector selects has all the words.
func (b *browser) await(selector string, words ...string) {
	b.Helper()
	for _, word := range words {
		b.awaitThat("text(%q).includes(%q)", selector, word)
	}
}

func (b *browser) open(url string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
	b.awaitLoaded()
}

func (b *browser) awaitLoaded() {
	b.Helper()
	b.awaitThat(`all("main").length && !all("[aria-busy]").length`)
}

// show goes to the view with this fragment.
func (b *browser) show(fragment string) {
	b.Helper()
	evaluate[bool](b, `new Promise(done => {
		if (location.hash.slice(1) === %q) done(true);
		addEventListener("hashchange", () => done(true), {once: true});
		location.hash = %[1]q;
	})`, fragment)
	b.awaitLoaded()
}

func (b *browser) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// reach presses a key until the focus is on what the selector selects, and that can be seen.
func (b *browser) reach(key, selector string) {
	b.Helper()
	b.awaitThat("all(%q).length", selector)
	for range 100 {
		if evaluate[bool](b, `document.activeElement.matches(%q) && getComputedStyle(document.activeElement).outlineStyle !== "none"`, selector) {
			return
		}
		b.press(key)
	}
	b.Fatalf("the keyboard does not reach %s", selector)
}

func (b *browser) choose(selector string) {
	b.Helper()
	b.reach(kb.Tab, selector+":not(:disabled)")
	b.press(kb.Enter)
}

func (b *browser) write(note string) {
	b.Helper()
	b.awaitThat(`all(".buttons :enabled").length`)
	b.reach(kb.Tab, "textarea")
	b.press(note)
}
