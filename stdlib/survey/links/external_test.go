package links

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

type server struct {
	*httptest.Server
	connections, requests atomic.Int32
}

func serve(t *testing.T, handle http.HandlerFunc) *server {
	t.Helper()
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handle(w, r)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

// only stands the server in for the public internet.
func (s *server) only(target netip.AddrPort) bool {
	return target.String() == s.Listener.Addr().String()
}

func linking(addresses ...string) *survey.Project {
	text := "<" + strings.Join(addresses, ">\n<") + ">\n"
	return &survey.Project{FS: fstest.MapFS{"README.md": {Data: []byte(text)}}, Files: []string{"README.md"}}
}

func askAbout(ctx context.Context, allowed func(netip.AddrPort) bool, addresses ...string) survey.Result {
	return source.Survey(ctx, linking(addresses...), func(tree *source.Tree, report *source.Report) {
		checkExternal(ctx, guardedClient(allowed), resolveAll(tree).external, report)
	})
}

func TestOnlyADefiniteAnswerIsAFindingAndItDoesNotBlock(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, err := strconv.Atoi(r.URL.Path[1:])
		switch {
		case err == nil:
			w.WriteHeader(status)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/410", http.StatusFound)
		case r.Method == http.MethodHead:
			w.WriteHeader(http.StatusNotFound)
		}
	})
	result := askAbout(t.Context(), s.only, s.URL+"/200", s.URL+"/404#part", s.URL+"/403", s.URL+"/500", s.URL+"/no-head", s.URL+"/moved")
	var lines []int
	for _, finding := range result.Findings {
		if lines = append(lines, finding.Line); finding.Severity != runtime.Medium {
			t.Errorf("%+v is not advice", finding)
		}
	}
	if fmt.Sprint(lines) != "[2 6]" || result.Status != survey.Pass || result.Reason != "" {
		t.Errorf("got %+v", result)
	}
}

func TestAHostGetsFewRequests(t *testing.T) {
	for status, want := range map[int]int32{http.StatusOK: linksPerHost, http.StatusTooManyRequests: 1} {
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		var addresses []string
		for i := range 100 {
			addresses = append(addresses, fmt.Sprintf("%s/%d", s.URL, i/2))
		}
		if result := askAbout(t.Context(), s.only, addresses...); s.requests.Load() != want || !strings.Contains(result.Reason, "of 50 external links") {
			t.Errorf("answering %d drew %d requests, want %d: %+v", status, s.requests.Load(), want, result)
		}
	}
}

func TestNoAnswerIsNoFailure(t *testing.T) {
	s := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if result := askAbout(t.Context(), s.only, s.URL); result.Status != survey.Pass || len(result.Findings) > 0 || !strings.HasPrefix(result.Reason, "1 of 1") {
		t.Errorf("got %+v", result)
	}
}

func TestLinksReachNoPrivateAddress(t *testing.T) {
	private := serve(t, http.NotFound)
	if result := Domain.Check(t.Context(), linking(private.URL)); result.Status != survey.Pass || len(result.Findings) > 0 {
		t.Errorf("got %+v", result)
	}
	public := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, private.URL, http.StatusFound) })
	t.Setenv("HTTP_PROXY", private.URL)
	client := guardedClient(public.only)
	for way, address := range map[string]string{"name": strings.Replace(private.URL, "127.0.0.1", "localhost", 1), "redirect": public.URL} {
		if _, err := ask(t.Context(), client, address); !errors.Is(err, errNotPublic) {
			t.Errorf("by %s: got %v", way, err)
		}
	}
	// Go never sends a request for loopback to a proxy, so only the setting can show this.
	if client.Transport.(*http.Transport).Proxy != nil {
		t.Error("the client may use a proxy")
	}
	if private.connections.Load() != 0 || public.requests.Load() != 1 {
		t.Errorf("%d connections to the private server, and %d requests to the public one", private.connections.Load(), public.requests.Load())
	}
}

func TestWhichAddressesArePublic(t *testing.T) {
	for want, targets := range map[bool]string{
		true: "93.184.215.14:80 1.1.1.1:443 [2606:4700::1111]:443 [::ffff:1.1.1.1]:443",
		false: `1.1.1.1:22 127.0.0.1:80 127.9.9.9:80 0.0.0.0:80 0.1.2.3:80 10.0.0.1:80 172.16.0.1:80 192.168.1.1:80 169.254.169.254:80
100.100.100.200:80 168.63.129.16:80 192.0.0.192:80 198.18.0.1:80 224.0.0.1:80 255.255.255.255:80 [::]:80 [::1]:80 [fe80::1%eth0]:80
[fd00:ec2::254]:80 [fec0::1]:80 [::ffff:169.254.169.254]:80 [::10.0.0.1]:80 [64:ff9b::a9fe:a9fe]:80 [2002:a00:1::]:80 [2001::1]:80`,
	} {
		for target := range strings.FieldsSeq(targets) {
			if isPublicWeb(netip.MustParseAddrPort(target)) != want {
				t.Errorf("%s is public: %t", target, !want)
			}
		}
	}
}
