package links

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// The bounds on asking other hosts.
const (
	externalTime = 10 * time.Second
	requestTime  = 4 * time.Second
	hostsAtOnce  = 8
	maxHosts     = 100
	linksPerHost = 10
)

// checkExternal asks each host about a few of its links, one at a time. What it finds
// never blocks: a page can vanish with no commit, and a private one answers 404 too.
func checkExternal(ctx context.Context, client *http.Client, uses []use, report *source.Report) {
	ctx, cancel := context.WithTimeout(ctx, externalTime)
	defer cancel()
	defer client.CloseIdleConnections()
	hosts, byHost, byAddress := groupByHost(uses)
	var lock sync.Mutex
	statuses := map[string]int{}
	var group sync.WaitGroup
	turns := make(chan struct{}, hostsAtOnce)
	for _, host := range hosts[:min(len(hosts), maxHosts)] {
		turns <- struct{}{}
		group.Go(func() {
			defer func() { <-turns }()
			for _, address := range byHost[host][:min(len(byHost[host]), linksPerHost)] {
				status, err := ask(ctx, client, address)
				if errors.Is(err, errNotPublic) {
					continue
				} else if err != nil || status == http.StatusTooManyRequests {
					break
				}
				lock.Lock()
				statuses[address] = status
				lock.Unlock()
			}
		})
	}
	group.Wait()
	for _, use := range uses {
		address, _, _ := strings.Cut(use.Target, "#")
		if status := statuses[address]; isGone(status) {
			report.Add(use.file, use.Offset, false, "dead_link", fmt.Sprintf("link %q: the server answers %d", address, status))
		}
	}
	if len(statuses) < len(byAddress) {
		report.Reason = fmt.Sprintf("%d of %d external links were not asked about, or got no answer", len(byAddress)-len(statuses), len(byAddress))
	}
}

// groupByHost leaves out what only stands for an address, and what holds a password.
func groupByHost(uses []use) (hosts []string, byHost map[string][]string, addresses source.Set) {
	byHost, addresses = map[string][]string{}, source.Set{}
	for _, use := range uses {
		address, _, _ := strings.Cut(use.Target, "#")
		parsed, err := url.Parse(address)
		if err != nil || addresses[address] || parsed.User != nil || use.file.Role == source.Test || strings.ContainsAny(address, "{}<>$*") {
			continue
		}
		host := strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
		if isReserved(host) {
			continue
		}
		if byHost[host] == nil {
			hosts = append(hosts, host)
		}
		byHost[host], addresses[address] = append(byHost[host], address), true
	}
	return hosts, byHost, addresses
}

// isReserved reports whether a name is kept for examples or for private networks.
func isReserved(host string) bool {
	return !strings.ContainsAny(host, ".:") || slices.ContainsFunc([]string{
		"example", "example.com", "example.net", "example.org", "home.arpa", "internal", "invalid", "local", "localhost", "test",
	}, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}

func isGone(status int) bool { return status == http.StatusNotFound || status == http.StatusGone }

// ask confirms with GET, since some servers answer 404 to every HEAD. It reads no body.
func ask(ctx context.Context, client *http.Client, address string) (status int, err error) {
	for _, method := range []string{http.MethodHead, http.MethodGet} {
		request, err := http.NewRequestWithContext(ctx, method, address, nil)
		if err != nil {
			return 0, err
		}
		request.Header.Set("User-Agent", "conductor-link-check")
		request.Header.Set("Accept", "text/html,*/*")
		response, err := client.Do(request)
		if err != nil {
			return 0, err
		}
		_ = response.Body.Close() // nothing was read
		if status = response.StatusCode; !isGone(status) && status != http.StatusMethodNotAllowed {
			break
		}
	}
	return status, nil
}
