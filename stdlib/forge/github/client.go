// Package github delivers to GitHub, GitHub with data residency, and Enterprise Server.
package github

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/internal/grant"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

const gitUser = "x-access-token"

// Client is a runtime.Forge for one repository.
type Client struct {
	api        *httpapi.Client
	grant      grant.Grant
	graphQLURL string
}

// New makes no request. Errors name variable as the source of the token.
func New(destination runtime.Destination, token, variable string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(destination.APIURL, "/"))
	if err != nil {
		return nil, errors.New("the API URL of GitHub is malformed")
	}
	api, err := httpapi.New(httpapi.Config{
		Service: "GitHub",
		BaseURL: base.String(),
		Header:  http.Header{"Authorization": {"Bearer " + token}, "Accept": {"application/vnd.github+json"}},
		Secrets: []string{token},
		Pacer:   pacerFor(base),
		Limited: graphQLLimited,
	})
	if err != nil {
		return nil, err
	}
	return &Client{
		api: api, grant: grant.New(WebRoot(base), destination.Project, token, variable),
		graphQLURL: strings.TrimSuffix(base.String(), "/v3") + "/graphql",
	}, nil
}

// pacers are shared by host, because GitHub counts a token's writes across repositories.
var pacers = struct {
	sync.Mutex
	byHost map[string]*httpapi.Pacer
}{byHost: map[string]*httpapi.Pacer{}}

func pacerFor(api *url.URL) *httpapi.Pacer {
	if httpapi.Loopback(api) {
		return httpapi.NewPacer(0)
	}
	pacers.Lock()
	defer pacers.Unlock()
	if pacers.byHost[api.Host] == nil {
		pacers.byHost[api.Host] = httpapi.NewPacer(time.Second)
	}
	return pacers.byHost[api.Host]
}

// Cloud says whether GitHub itself runs a web or API host.
func Cloud(host string) bool {
	host = strings.ToLower(host)
	return host == "github.com" || host == "api.github.com" || strings.HasSuffix(host, ".ghe.com")
}

// WebRoot returns the address of the site that an API belongs to.
func WebRoot(api *url.URL) *url.URL {
	host := strings.ToLower(api.Host)
	// An Enterprise Server has its API under a path, even if its name starts with "api.".
	if Cloud(api.Hostname()) {
		host = strings.TrimPrefix(host, "api.")
	}
	return &url.URL{Scheme: api.Scheme, Host: host}
}

// GitLogin implements runtime.Forge.
func (c *Client) GitLogin(remoteURL string) (user, password string, ok bool) {
	return c.grant.GitLogin(gitUser, remoteURL)
}

// advise adds the remedy to a refusal of the token, given the rights that the call needs.
func (c *Client) advise(err error, rights string) error {
	status := httpapi.Status(err)
	if refusal, ok := errors.AsType[*graphQLError](err); ok && refusal.Type == "FORBIDDEN" {
		status = http.StatusForbidden
	}
	return c.grant.Advise(err, status, rights)
}
