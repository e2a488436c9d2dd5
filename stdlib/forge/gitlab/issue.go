package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

type issue struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	URL         string `json:"web_url"`
	MovedTo     int64  `json:"moved_to_id"`
}

// Issue reads an issue. It refuses one with no description, and one that has moved.
func (c *Client) Issue(ctx context.Context, number int) (runtime.Issue, error) {
	home, err := c.project(ctx)
	if err != nil {
		return runtime.Issue{}, c.advise(err)
	}
	key := fmt.Sprintf("%s#%d", home.Name, number)
	found, err := httpapi.Get[issue](ctx, c.api, home.path("/issues/%d", number))
	switch {
	case httpapi.Status(err) == http.StatusNotFound:
		return runtime.Issue{}, fmt.Errorf("%s has no issue %s that the token in %s can see; it may be confidential or deleted", c.grant.Site.Host, key, c.grant.Variable)
	case err != nil:
		return runtime.Issue{}, c.advise(err)
	case found.MovedTo != 0:
		return runtime.Issue{}, fmt.Errorf("the issue %s has moved; use the URL that %s leads to", key, c.api.Line(found.URL))
	case strings.TrimSpace(found.Description) == "":
		return runtime.Issue{}, fmt.Errorf("the issue %s has no description; add one, or give the task as text", key)
	}
	return runtime.Issue{
		// GitLab gives either form, by version and type; one issue must keep one URL.
		Key: key, URL: strings.Replace(found.URL, "/-/work_items/", "/-/issues/", 1),
		Title: found.Title, Body: strings.ReplaceAll(found.Description, "\r\n", "\n"),
	}, nil
}
