// Package grant holds what the clients of all forges do alike with their token.
package grant

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/sync/semaphore"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

// Grant is a token, and the project that it is used for.
type Grant struct {
	// Site is where people and git reach the forge.
	Site           *url.URL
	Project, Token string
	// Variable is where the token came from, for errors.
	Variable string

	publishing *semaphore.Weighted
}

// New makes no request.
func New(site *url.URL, project, token, variable string) Grant {
	return Grant{Site: site, Project: project, Token: token, Variable: variable, publishing: semaphore.NewWeighted(1)}
}

// GitLogin gives the token, as the password of user, to an HTTPS remote on the site and to no other.
func (g Grant) GitLogin(user, remoteURL string) (name, password string, ok bool) {
	remote, err := url.Parse(remoteURL)
	if err != nil || remote.Scheme != "https" || !httpapi.SameOrigin(remote, g.Site) {
		return "", "", false
	}
	return user, g.Token, true
}

// Advise adds the remedy to a refusal of the token, given the rights that the call needs.
func (g Grant) Advise(err error, status int, rights string) error {
	switch status {
	case http.StatusUnauthorized:
		return fmt.Errorf("the token in %s was rejected; replace it with a current one for %s: %w", g.Variable, g.Site.Host, err)
	case http.StatusForbidden:
		return fmt.Errorf("the token in %s needs %s on %s: %w", g.Variable, rights, g.Project, err)
	}
	return err
}

// Publish takes one proposal at a time, so that two callers do not both find no comment, and each add one.
func (g Grant) Publish(
	ctx context.Context, proposal runtime.Proposal, publish func(context.Context, runtime.Proposal) (runtime.PullRequest, error),
) (runtime.PullRequest, error) {
	if err := g.publishing.Acquire(ctx, 1); err != nil {
		return runtime.PullRequest{}, err
	}
	defer g.publishing.Release(1)
	return publish(ctx, proposal)
}
