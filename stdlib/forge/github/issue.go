package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

type issue struct {
	URL         string    `json:"html_url"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	PullRequest *struct{} `json:"pull_request"`
}

// Comment adds a comment to an issue. In its Markdown, others' words are already quoted.
func (c *Client) Comment(ctx context.Context, number int, markdown string) error {
	repo, err := c.repository(ctx)
	if err == nil {
		on := thread{c, repo, number}
		err = on.Add(ctx, on.Fit(markdown))
	}
	return c.advise(err, "write access to issues")
}

// Issue reads an issue. It refuses a pull request, an issue with no description,
// and one that has moved, so that each issue is known by one URL.
func (c *Client) Issue(ctx context.Context, number int) (runtime.Issue, error) {
	key := fmt.Sprintf("%s#%d", c.grant.Project, number)
	found, err := httpapi.Get[issue](ctx, c.api, fmt.Sprintf("/repos/%s/issues/%d", c.grant.Project, number))
	suffix := fmt.Sprintf("/%s/issues/%d", c.grant.Project, number)
	switch {
	case httpapi.Status(err) == http.StatusNotFound:
		return runtime.Issue{}, fmt.Errorf("%s has no issue %s that the token in %s can see; check the URL, and give the token access", c.grant.Site.Host, key, c.grant.Variable)
	case httpapi.Status(err) == http.StatusGone:
		return runtime.Issue{}, fmt.Errorf("the issue %s was deleted, or its repository has issues turned off", key)
	case err != nil:
		return runtime.Issue{}, c.advise(err, "read access to issues")
	case found.PullRequest != nil:
		return runtime.Issue{}, fmt.Errorf("%s is a pull request; give the URL of an issue", key)
	case len(found.URL) < len(suffix) || !strings.EqualFold(found.URL[len(found.URL)-len(suffix):], suffix):
		return runtime.Issue{}, fmt.Errorf("the issue %s has moved; use %s", key, c.api.Line(found.URL))
	case strings.TrimSpace(found.Body) == "":
		return runtime.Issue{}, fmt.Errorf("the issue %s has no description; add one, or give the task as text", key)
	}
	// The URL spells the project as GitHub does, however it was typed.
	project := found.URL[len(found.URL)-len(suffix)+1:][:len(c.grant.Project)]
	return runtime.Issue{
		Key: fmt.Sprintf("%s#%d", project, number), URL: found.URL,
		Title: found.Title, Body: strings.ReplaceAll(found.Body, "\r\n", "\n"),
	}, nil
}
