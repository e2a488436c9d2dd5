package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

type repository struct {
	ID int64 `json:"id"`
	// FullName is the present name, which differs from the project's after a rename.
	FullName    string `json:"full_name"`
	Archived    bool   `json:"archived"`
	Permissions struct {
		Push bool `json:"push"`
	} `json:"permissions"`
}

func (r repository) path(format string, values ...any) string {
	return "/repos/" + r.FullName + fmt.Sprintf(format, values...)
}

func (c *Client) repository(ctx context.Context) (repository, error) {
	repo, err := httpapi.Get[repository](ctx, c.api, "/repos/"+c.grant.Project)
	if httpapi.Status(err) == http.StatusNotFound {
		return repo, fmt.Errorf("%s has no repository %s that the token in %s can see; check the name, and give the token access", c.grant.Site.Host, c.grant.Project, c.grant.Variable)
	}
	return repo, err
}

// CheckAccess implements runtime.Forge.
func (c *Client) CheckAccess(ctx context.Context) error {
	repo, err := c.repository(ctx)
	switch {
	case err != nil:
		return c.advise(err, "read access to metadata")
	case repo.Archived:
		return fmt.Errorf("%s is archived; unarchive it, or deliver elsewhere", repo.FullName)
	case repo.Permissions.Push:
		return nil
	}
	allowed, err := c.gitAcceptsPush(ctx, repo)
	if err == nil && !allowed {
		return fmt.Errorf("the token in %s may not push to %s; it needs write access to contents and pull requests", c.grant.Variable, repo.FullName)
	}
	return err
}

// gitAcceptsPush makes the first request of a push, which changes nothing. The
// repository's permissions describe a user, so they say no to every app's token.
func (c *Client) gitAcceptsPush(ctx context.Context, repo repository) (bool, error) {
	login := base64.StdEncoding.EncodeToString([]byte(gitUser + ":" + c.grant.Token))
	git, err := httpapi.New(httpapi.Config{
		Service: "GitHub",
		BaseURL: c.grant.Site.String(),
		Header:  http.Header{"Authorization": {"Basic " + login}, "Accept": {"*/*"}},
		Secrets: []string{c.grant.Token, login},
	})
	if err != nil {
		return false, err
	}
	reply, err := git.Do(ctx, httpapi.Request{Method: http.MethodGet, Path: "/" + repo.FullName + ".git/info/refs?service=git-receive-pack"})
	if status := httpapi.Status(err); status != 0 && status < http.StatusInternalServerError {
		return false, nil
	}
	return err == nil && strings.Contains(reply.Header.Get("Content-Type"), "git-receive-pack"), err
}
