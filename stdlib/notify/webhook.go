// Package notify tells people about a run.
package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

const (
	deadline = 30 * time.Second // for the whole of a call
	maxWait  = 10 * time.Second
	maxCode  = 64
)

type message struct {
	Text string `json:"text"`
}

type reply struct {
	status int
	wait   time.Duration
	body   string
}

// Webhook posts text to a Slack-style incoming webhook. The message arrives at most once: it is
// sent again only after a 429, which says that it was not taken. The address is a secret, and no
// error holds any part of it.
func Webhook(ctx context.Context, address, text string) error {
	if err := checkAddress(address); err != nil {
		return err
	}
	body, err := json.Marshal(message{escape(text)})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()

	r, err := post(ctx, address, body)
	if err == nil && r.status == http.StatusTooManyRequests && r.wait <= maxWait {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(r.wait):
			r, err = post(ctx, address, body)
		}
	}
	if err != nil {
		return fmt.Errorf("post to the webhook: %w", withoutAddress(err))
	}
	return r.refusal(address)
}

func checkAddress(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return errors.New("the webhook's address is not a URL")
	}
	if u.Scheme != "https" && (u.Scheme != "http" || !httpapi.Loopback(u)) {
		return errors.New("the webhook's address must use https, or http on loopback")
	}
	return nil
}

// post does not use an httpapi.Client, whose errors name the path and which retries more often.
func post(ctx context.Context, address string, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // a kept connection may be dead by the next message, which cannot be sent twice
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxCode)) // the status alone decides the outcome
	wait, given := httpapi.RetryAfter(response.Header)
	if !given {
		wait = time.Second
	}
	return reply{response.StatusCode, wait, strings.TrimSpace(string(text))}, nil
}

// refusal quotes the body only if it is a code such as no_service, since a page may repeat the address.
func (r reply) refusal(address string) error {
	isCode := strings.Contains(r.body, "_") && strings.Trim(r.body, "abcdefghijklmnopqrstuvwxyz_") == ""
	switch {
	case r.status/100 == 2:
		return nil
	case r.status/100 == 3:
		return fmt.Errorf("the webhook answered with a redirect (HTTP %d), which is not followed", r.status)
	case r.status == http.StatusTooManyRequests:
		return errors.New("the webhook is over its rate limit (HTTP 429)")
	case isCode && !strings.Contains(address, r.body):
		return fmt.Errorf("the webhook answered HTTP %d: %s", r.status, r.body)
	}
	return fmt.Errorf("the webhook answered HTTP %d", r.status)
}

// withoutAddress replaces a transport error, whose text names the URL or its host, with its cause.
func withoutAddress(err error) error {
	for _, cause := range []error{context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host was not found")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its certificate is not trusted")
	}
	if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		return cause
	}
	return errors.New("no valid reply came, so the message may or may not have arrived")
}
