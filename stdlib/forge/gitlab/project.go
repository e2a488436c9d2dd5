package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

// developer is the lowest access level that may push.
const developer = 30

type project struct {
	ID       int64  `json:"id"`
	Name     string `json:"path_with_namespace"`
	Archived bool   `json:"archived"`
	// MergeRequests is "disabled", "private" or "enabled".
	MergeRequests string `json:"merge_requests_access_level"`
}

// path uses the ID, since the old name of a renamed project takes no writes.
func (p project) path(format string, values ...any) string {
	return fmt.Sprintf("/projects/%d", p.ID) + fmt.Sprintf(format, values...)
}

type user struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	Admin    bool   `json:"is_admin"`
}

func (u user) account() string {
	if u.ID == 0 {
		return ""
	}
	return strconv.FormatInt(u.ID, 10)
}

func (c *Client) project(ctx context.Context) (project, error) {
	home, err := httpapi.Get[project](ctx, c.api, "/projects/"+url.PathEscape(c.grant.Project))
	if httpapi.Status(err) == http.StatusNotFound {
		return home, fmt.Errorf("%s has no project %s that the token in %s can see; check the name, and give the token access", c.grant.Site.Host, c.grant.Project, c.grant.Variable)
	}
	return home, err
}

// CheckAccess implements runtime.Forge.
func (c *Client) CheckAccess(ctx context.Context) error { return c.advise(c.checkAccess(ctx)) }

func (c *Client) checkAccess(ctx context.Context) error {
	self, err := httpapi.Get[user](ctx, c.api, "/user")
	if err != nil {
		return err
	}
	home, err := c.project(ctx)
	if err != nil {
		return err
	}
	if home.Archived {
		return fmt.Errorf("%s is archived; unarchive it, or deliver elsewhere", home.Name)
	}
	if home.MergeRequests == "disabled" {
		return fmt.Errorf("%s has merge requests turned off; turn them on in its general settings, or deliver elsewhere", home.Name)
	}
	member, err := c.mayWrite(ctx, home, self.account())
	if err != nil {
		return err
	}
	if !member && !self.Admin {
		return fmt.Errorf("the token in %s may not push to %s; it needs the Developer role or a higher one", c.grant.Variable, home.Name)
	}
	// Only access tokens can describe themselves, so a failure here proves nothing.
	token, _ := httpapi.Get[struct{ Scopes []string }](ctx, c.api, "/personal_access_tokens/self")
	if slices.Contains(token.Scopes, "read_api") && !slices.Contains(token.Scopes, "api") {
		return fmt.Errorf("the token in %s can only read the API; it needs the api scope", c.grant.Variable)
	}
	return ctx.Err()
}

// mayWrite counts membership through groups as well.
func (c *Client) mayWrite(ctx context.Context, home project, account string) (bool, error) {
	member, err := httpapi.Get[struct {
		Level int `json:"access_level"`
	}](ctx, c.api, home.path("/members/all/%s", account))
	if httpapi.Status(err) == http.StatusNotFound {
		return false, nil
	}
	return member.Level >= developer, err
}
