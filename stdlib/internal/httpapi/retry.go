package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	// maxWait bounds the total time that one request waits for rate limits.
	maxWait         = 5 * time.Minute
	maxLimitRetries = 5
	maxFaultRetries = 2
)

// ErrRateLimited says that a rate limit lasts longer than is worth waiting.
var ErrRateLimited = errors.New("rate limit exceeded")

// persist repeats a request until it has an outcome. A request that met a rate
// limit had no effect, so it is repeated whatever its method.
func (c *Client) persist(ctx context.Context, request Request, target *url.URL, body []byte) (*Reply, error) {
	var limits, faults int
	var waited time.Duration
	for {
		reply, err := c.exchange(ctx, request, target, body)
		var pause time.Duration
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil && (c.limited(reply) || request.repeatable() && busy(reply)):
			pause = limitPause(reply.Header, limits)
			if pause > maxWait-waited || limits == maxLimitRetries {
				return nil, fmt.Errorf("%s: %w; try again in %s", c.config.Service, ErrRateLimited, max(pause, time.Minute).Round(time.Second))
			}
			limits++
			waited += pause
		case transient(reply, err) && request.repeatable() && faults < maxFaultRetries:
			if !Loopback(c.base) {
				pause = time.Second << faults
			}
			faults++
		case err != nil:
			return nil, fmt.Errorf("no answer from %s at %s to %s %s: %w", c.config.Service, c.base.Host, request.Method, target.EscapedPath(), c.redacted(err))
		case reply.Status >= http.StatusMultipleChoices:
			return nil, c.refusal(request.Method, target, reply)
		default:
			return reply, nil
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func transient(reply *Reply, err error) bool {
	if err != nil {
		return !errors.Is(err, errTooLarge)
	}
	return reply.Status >= http.StatusInternalServerError
}

// busy recognises a server that says when to come back. Unlike a rate limit, it
// does not promise that the request had no effect.
func busy(reply *Reply) bool {
	return reply.Status >= http.StatusInternalServerError && reply.Header.Get("Retry-After") != ""
}

func (c *Client) limited(reply *Reply) bool {
	if reply.Status == http.StatusTooManyRequests || c.config.Limited != nil && c.config.Limited(reply) {
		return true
	}
	return reply.Status == http.StatusForbidden && (reply.Header.Get("Retry-After") != "" ||
		reply.Header.Get("X-RateLimit-Remaining") == "0" ||
		bytes.Contains(bytes.ToLower(reply.Body), []byte("rate limit")))
}

// limitPause obeys Retry-After, or else the time at which a spent quota is reset,
// or else waits a minute that doubles with each earlier refusal.
func limitPause(header http.Header, earlier int) time.Duration {
	if pause, ok := RetryAfter(header); ok {
		return pause
	}
	for _, quota := range []string{"X-RateLimit", "RateLimit"} { // GitHub's and GitLab's
		reset, err := strconv.ParseInt(header.Get(quota+"-Reset"), 10, 64)
		if err == nil && header.Get(quota+"-Remaining") == "0" {
			return max(time.Unix(reset, 0).Sub(serviceTime(header)), time.Second)
		}
	}
	return time.Minute << earlier
}

// RetryAfter reads the header of that name, which holds seconds or a date.
func RetryAfter(header http.Header) (time.Duration, bool) {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(until.Sub(serviceTime(header)), time.Second), true
	}
	return 0, false
}

// serviceTime is what a service's times are measured against, since our clock may differ.
func serviceTime(header http.Header) time.Time {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return now
	}
	return time.Now()
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
