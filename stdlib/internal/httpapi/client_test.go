package httpapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// answer is a scripted response. Status 0 is a broken connection.
type answer struct {
	status       int
	header, body string
}

// script is a transport that opens no connection. It repeats its last answer.
type script struct {
	answers []answer
	start   time.Time
	// log has the time on the test's own clock, the URL and the key of each request.
	log []string
}

func (s *script) RoundTrip(request *http.Request) (*http.Response, error) {
	next := s.answers[min(len(s.log), len(s.answers)-1)]
	s.log = append(s.log, strings.TrimSpace(fmt.Sprint(time.Since(s.start), " ", request.URL, " ", request.Header.Get("X-Key"))))
	if next.status == 0 {
		return nil, errors.New("connection lost with secret")
	}
	header := http.Header{}
	for line := range strings.Lines(next.header) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header.Add(name, value)
	}
	return &http.Response{StatusCode: next.status, Header: header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func scripted(t *testing.T, answers ...answer) (*Client, *script) {
	t.Helper()
	transport := &script{answers: answers, start: time.Now()}
	client, err := New(Config{
		Service: "Test", BaseURL: "https://api.example", Header: http.Header{"X-Key": {"secret"}}, Secrets: []string{"secret"},
		Pacer: NewPacer(time.Second), Transport: transport,
		Limited: func(reply *Reply) bool { return string(reply.Body) == "slow down" },
	})
	if err != nil {
		t.Fatal(err)
	}
	return client, transport
}

func (s *script) times() string {
	var times []string
	for _, line := range s.log {
		times = append(times, strings.Fields(line)[0])
	}
	return strings.Join(times, " ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWaitsAndRetries(t *testing.T) {
	const date = "Date: Thu, 01 Jan 1970 00:01:00 GMT\n"
	ok := answer{status: 200}
	for name, test := range map[string]struct {
		method       string
		answers      []answer
		times, fails string
	}{
		"retry after":     {"POST", []answer{{403, "Retry-After: 7", ""}, ok}, "0s 7s", ""},
		"retry at":        {"POST", []answer{{429, date + "Retry-After: Thu, 01 Jan 1970 00:01:09 GMT", ""}, ok}, "0s 9s", ""},
		"reset":           {"GET", []answer{{403, date + "X-RateLimit-Remaining: 0\nX-RateLimit-Reset: 90", ""}, ok}, "0s 30s", ""},
		"GitLab's reset":  {"GET", []answer{{429, date + "RateLimit-Remaining: 0\nRateLimit-Reset: 80", ""}, ok}, "0s 20s", ""},
		"busy":            {"GET", []answer{{503, "Retry-After: 12", ""}, ok}, "0s 12s", ""},
		"busy at a POST":  {"POST", []answer{{503, "Retry-After: 12", ""}, ok}, "0s", "503"},
		"own rule":        {"POST", []answer{{200, "", "slow down"}, ok}, "0s 1m0s", ""},
		"backs off":       {"GET", []answer{{403, "", "secondary rate limit"}}, "0s 1m0s 3m0s", "try again in 4m0s"},
		"long limit":      {"GET", []answer{{429, "Retry-After: 3600", ""}}, "0s", "try again in 1h0m0s"},
		"endless limit":   {"GET", []answer{{429, "Retry-After: 0", ""}}, "0s 0s 0s 0s 0s 0s", "rate limit"},
		"forbidden":       {"GET", []answer{{403, "X-RateLimit-Remaining: 9", `{"message":"no\u001b secret"}`}}, "0s", "403 to GET /a: no [redacted]"},
		"faults of a GET": {"GET", []answer{{}, {status: 502}, ok}, "0s 1s 3s", ""},
		"lasting fault":   {"PUT", []answer{{status: 500}}, "0s 1s 3s", "500"},
		"lost POST":       {"POST", []answer{{}, ok}, "0s", "connection lost with [redacted]"},
		"failed POST":     {"POST", []answer{{status: 502}, ok}, "0s", "502"},
		"moved write":     {"POST", []answer{{301, "Location: /b", ""}, ok}, "0s", "redirects to api.example/b"},
		"other origin":    {"GET", []answer{{302, "Location: https://sub.api.example/b", ""}, ok}, "0s", "not followed"},
		"plain HTTP":      {"GET", []answer{{302, "Location: http://api.example/a", ""}, ok}, "0s", "not followed"},
		"huge reply":      {"GET", []answer{{200, "", strings.Repeat("x", maxReplyBytes+1)}}, "0s", "larger than"},
		"varied messages": {"GET", []answer{{400, "", `{"message":{"title":["long"]},"errors":[{"message":"a"},"b"]}`}}, "0s", `{"title":["long"]}; a; b`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, transport := scripted(t, test.answers...)
				_, err := client.Do(t.Context(), Request{Method: test.method, Path: "/a"})
				equal(t, transport.times(), test.times)
				if (err == nil) != (test.fails == "") || !strings.Contains(fmt.Sprint(err), test.fails) {
					t.Errorf("got %v, want %q", err, test.fails)
				}
			})
		})
	}
}

func TestContextEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, transport := scripted(t, answer{status: 429})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := client.Do(ctx, Request{Method: "POST", Path: "/a"})
		equal(t, errors.Is(err, context.DeadlineExceeded), true)
		equal(t, time.Since(transport.start), time.Second)
	})
}

func TestWritesAreSpacedAndReadsAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, transport := scripted(t, answer{status: 200})
		do := func(request Request) {
			_, err := client.Do(t.Context(), request)
			equal(t, err, nil)
		}
		var group sync.WaitGroup
		for _, method := range []string{"POST", "PATCH", "DELETE"} {
			group.Go(func() { do(Request{Method: method}) })
		}
		group.Wait()
		do(Request{Method: "GET"})
		do(Request{Method: "POST", ReadOnly: true})
		equal(t, transport.times(), "0s 1s 2s 2s 2s")
	})
}

func TestDownloadLeavesTheKeyBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, transport := scripted(t, answer{302, "Location: https://api.example:8443/log", ""}, answer{200, "", strings.Repeat("x", 200_000) + "end"})
		tail, err := client.Tail(t.Context(), "/log", 5)
		equal(t, err, nil)
		equal(t, tail, "xxend")
		equal(t, transport.log, []string{"0s https://api.example/log secret", "0s https://api.example:8443/log"})
	})
}

func TestPaging(t *testing.T) {
	first := answer{200, `Link: <https://api.example/a?p=9>; rel="last", <https://api.example/a?p=2,3>; rel="next"`, "[1,2]"}
	client, transport := scripted(t, first, answer{200, `Link: <https://api.example/a>; rel="prev"`, "[3]"})
	items, err := List[int](t.Context(), client, "/a")
	equal(t, err, nil)
	equal(t, items, []int{1, 2, 3})
	equal(t, strings.Fields(transport.log[1])[1], "https://api.example/a?p=2,3")

	for cause, only := range map[string]answer{
		"more than 200 pages": first,
		"not followed":        {200, `Link: <https://other.example/a>; rel="next"`, "[]"},
		"check the API URL":   {200, "", "<html>"},
	} {
		client, _ := scripted(t, only)
		if _, err := List[int](t.Context(), client, "/a"); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
