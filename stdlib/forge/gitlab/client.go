// Package gitlab delivers to gitlab.com and to self-hosted GitLab.
package gitlab

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/internal/grant"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

// Client is a runtime.Forge for one project.
type Client struct {
	api   *httpapi.Client
	grant grant.Grant
}

// New makes no request. Errors name variable as the source of the token.
func New(destination runtime.Destination, token, variable string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(destination.APIURL, "/"))
	if err != nil {
		return nil, errors.New("the API URL of GitLab is malformed")
	}
	api, err := httpapi.New(httpapi.Config{
		Service: "GitLab",
		BaseURL: base.String(),
		Header:  http.Header{"Authorization": {"Bearer " + token}},
		Secrets: []string{token},
	})
	if err != nil {
		return nil, err
	}
	return &Client{api: api, grant: grant.New(WebRoot(base), destination.Project, token, variable)}, nil
}

// WebRoot returns the address of the site that an API belongs to.
func WebRoot(api *url.URL) *url.URL {
	return &url.URL{Scheme: api.Scheme, Host: strings.ToLower(api.Host), Path: strings.TrimSuffix(api.Path, "/api/v4")}
}

// GitLogin implements runtime.Forge.
func (c *Client) GitLogin(remoteURL string) (user, password string, ok bool) {
	return c.grant.GitLogin("oauth2", remoteURL)
}

// advise adds the remedy to a refusal of the token.
func (c *Client) advise(err error) error {
	return c.grant.Advise(err, httpapi.Status(err), "the api scope and the Developer role")
}
