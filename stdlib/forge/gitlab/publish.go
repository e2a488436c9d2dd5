package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/internal/prose"
	"github.com/conductor/conductor/stdlib/forge/internal/review"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

type mergeRequest struct {
	Number        int      `json:"iid"`
	URL           string   `json:"web_url"`
	State         string   `json:"state"`
	Title         string   `json:"title"`
	Description   string   `json:"description"`
	Labels        []string `json:"labels"`
	SourceBranch  string   `json:"source_branch"`
	SourceProject int64    `json:"source_project_id"`
	SHA           string   `json:"sha"`
	// Pipeline is absent from lists.
	Pipeline *pipeline `json:"head_pipeline"`
}

// checkOpen counts "locked" as closed: it is the state during a merge.
func (m *mergeRequest) checkOpen() error {
	if m.State != "opened" {
		return fmt.Errorf("%w: %s", runtime.ErrClosed, m.URL)
	}
	return nil
}

// Publish implements runtime.Forge.
func (c *Client) Publish(ctx context.Context, proposal runtime.Proposal) (runtime.PullRequest, error) {
	published, err := c.grant.Publish(ctx, proposal, c.publish)
	return published, c.advise(err)
}

func (c *Client) publish(ctx context.Context, proposal runtime.Proposal) (none runtime.PullRequest, err error) {
	home, err := c.project(ctx)
	if err != nil {
		return none, err
	}
	current, err := c.findOrCreate(ctx, home, proposal)
	if err != nil {
		return none, err
	}
	if err := current.checkOpen(); err != nil {
		return none, err
	}
	if err := c.update(ctx, home, current, proposal); err != nil {
		return none, err
	}
	if err := review.Keep(ctx, thread{c, home, current.Number}, proposal.Review); err != nil {
		return none, err
	}
	return runtime.PullRequest{Number: current.Number, URL: current.URL}, nil
}

func (c *Client) findOrCreate(ctx context.Context, home project, proposal runtime.Proposal) (*mergeRequest, error) {
	if found, err := c.find(ctx, home, proposal.Head); found != nil || err != nil {
		return found, err
	}
	body := struct {
		Source      string `json:"source_branch"`
		Target      string `json:"target_branch"`
		Title       string `json:"title"`
		Description string `json:"description"`
		Labels      string `json:"labels,omitempty"`
	}{Source: proposal.Head, Target: proposal.Base, Title: titleOf(proposal), Description: bodyOf(proposal.Body)}
	if proposal.Escalated {
		body.Labels = runtime.EscalationLabel
	}
	created, refusal := httpapi.Call[mergeRequest](ctx, c.api, httpapi.Request{Method: http.MethodPost, Path: home.path("/merge_requests"), Body: body})
	if refusal == nil {
		return &created, nil
	}
	// The reply may have been lost, or another process may have been first. No status tells which.
	if found, _ := c.find(ctx, home, proposal.Head); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("open a merge request from %s into %s: %w", proposal.Head, proposal.Base, refusal)
}

// find returns the branch's open merge request, or else its latest closed one, or else nil.
func (c *Client) find(ctx context.Context, home project, branch string) (*mergeRequest, error) {
	all, err := httpapi.List[mergeRequest](ctx, c.api, home.path("/merge_requests?state=all&per_page=100&source_branch=%s", url.QueryEscape(branch)))
	// Anyone can open one from a fork's branch of the same name.
	all = slices.DeleteFunc(all, func(m mergeRequest) bool { return m.SourceBranch != branch || m.SourceProject != home.ID })
	if len(all) == 0 {
		return nil, err
	}
	return &all[max(0, slices.IndexFunc(all, func(m mergeRequest) bool { return m.State == "opened" }))], nil
}

// update adds or removes one label, and never replaces the set, which people also edit.
func (c *Client) update(ctx context.Context, home project, current *mergeRequest, proposal runtime.Proposal) error {
	body := struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Add         string `json:"add_labels,omitempty"`
		Remove      string `json:"remove_labels,omitempty"`
	}{Title: titleOf(proposal), Description: bodyOf(proposal.Body)}
	switch labelled := slices.Contains(current.Labels, runtime.EscalationLabel); {
	case proposal.Escalated && !labelled:
		body.Add = runtime.EscalationLabel
	case !proposal.Escalated && labelled:
		body.Remove = runtime.EscalationLabel
	case current.Title == body.Title && prose.Clean(current.Description) == body.Description:
		return nil
	}
	_, err := c.api.Do(ctx, httpapi.Request{Method: http.MethodPut, Path: home.path("/merge_requests/%d", current.Number), Body: body})
	return err
}
