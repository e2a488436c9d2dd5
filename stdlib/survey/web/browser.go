package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/survey"
)

// withBrowser starts Chromium, lets use drive it through the context, and ends it. It runs
// as the project's own programs do, so in a gate it is confined, and it is driven through
// named pipes, so no other program can. It reaches only the given host and port.
func withBrowser(ctx context.Context, p *survey.Project, host string, use func(context.Context) error) error {
	program, err := survey.Chromium.Find()
	if err != nil {
		return err
	}
	parent := os.TempDir()
	if len(parent) > 30 { // Chromium makes a socket in there, whose path can have about 100 bytes
		parent = "/tmp"
	}
	folder, err := os.MkdirTemp(parent, "conductor-ui-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	pipes, err := openPipes(ctx, p, folder)
	if err != nil {
		return err
	}
	defer pipes.close()
	deadEnd, stop, err := serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	if err != nil {
		return err
	}
	defer stop()

	running, cancel := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	defer func() { cancel(nil); <-ended }()
	go func() {
		defer close(ended)
		argv := append([]string{"sh", "-c", `exec "$@" 3<"$0/in" 4>"$0/out"`, folder, program}, browserFlags(folder, deadEnd, host)...)
		printed := &process.Tail{Limit: 1000}
		err := p.Run(running, argv, []string{"XDG_CONFIG_HOME=" + folder, "XDG_CACHE_HOME=" + folder, "TMPDIR=" + folder}, printed, printed)
		cancel(fmt.Errorf("the browser ended: %w\n%s", cmp.Or(err, errors.New("exit status 0")), printed))
	}()
	late := time.AfterFunc(time.Minute, func() { cancel(errors.New("the browser did not start within a minute")) })
	allocator, release := chromedp.NewAllocatorContext(running, pipes)
	defer release()
	browser, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {})) // release ends it
	if err = chromedp.Do(browser); late.Stop() && err == nil {
		err = use(browser)
	}
	if running.Err() != nil {
		return context.Cause(running)
	}
	return err
}

func browserFlags(folder, deadEnd, host string) []string {
	flags := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + filepath.Join(folder, "profile"), "--window-size=1280,800",
		"--no-first-run", "--no-default-browser-check", "--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-dev-shm-usage",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad", "--mute-audio",
		"--enable-unsafe-swiftshader", "--password-store=basic", "--use-mock-keychain", "--disable-features=MediaRouter,Translate,OptimizationHints,WebRtcHideLocalIpsWithMdns",
		// All else goes to a proxy that hangs up: other ports of this machine too.
		"--proxy-server=http://" + deadEnd, "--proxy-bypass-list=<-loopback>;" + host,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
		"--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
	if os.Geteuid() == 0 { // Chromium's own sandbox refuses to run as root
		flags = append(flags, "--no-sandbox")
	}
	return append(flags, "about:blank")
}

// pipes implements chromedp.Allocator for a browser that is started elsewhere.
type pipes struct{ in, out *os.File }

func openPipes(ctx context.Context, p *survey.Project, folder string) (pipes, error) {
	in, out := filepath.Join(folder, "in"), filepath.Join(folder, "out")
	if output, err := p.Output(ctx, []string{"mkfifo", "-m", "600", in, out}); err != nil {
		return pipes{}, fmt.Errorf("mkfifo: %w: %s", err, output)
	}
	// Opened both ways, neither waits for the other end.
	toBrowser, inErr := os.OpenFile(in, os.O_RDWR, 0)
	fromBrowser, outErr := os.OpenFile(out, os.O_RDWR, 0)
	return pipes{toBrowser, fromBrowser}, errors.Join(inErr, outErr)
}

func (p pipes) close() { _, _ = p.in.Close(), p.out.Close() }

func (p pipes) Allocate(ctx context.Context, options ...chromedp.BrowserOption) (*chromedp.Browser, error) {
	return chromedp.NewBrowserTransport(ctx, chromedp.NewPipeConn(p.out, p.in), options...)
}

func (pipes) Wait() {}
