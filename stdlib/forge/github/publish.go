package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/internal/prose"
	"github.com/conductor/conductor/stdlib/forge/internal/review"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

const (
	maxTitle = 256
	maxBody  = 65536
	// draftStandIn starts the title of an escalated pull request that cannot be a draft.
	draftStandIn = "[" + runtime.EscalationLabel + "] "

	toDraft = `mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }`
	toReady = `mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`
)

type pull struct {
	Number int     `json:"number"`
	NodeID string  `json:"node_id"`
	URL    string  `json:"html_url"`
	State  string  `json:"state"`
	Title  string  `json:"title"`
	Body   string  `json:"body"`
	Draft  bool    `json:"draft"`
	Labels []label `json:"labels"`
	Head   struct {
		Ref  string     `json:"ref"`
		SHA  string     `json:"sha"`
		Repo repository `json:"repo"`
	} `json:"head"`
}

type label struct {
	Name string `json:"name"`
}

func (p *pull) checkOpen() error {
	if p.State != "open" {
		return fmt.Errorf("%w: %s", runtime.ErrClosed, p.URL)
	}
	return nil
}

// Publish implements runtime.Forge.
func (c *Client) Publish(ctx context.Context, proposal runtime.Proposal) (runtime.PullRequest, error) {
	published, err := c.grant.Publish(ctx, proposal, c.publish)
	return published, c.advise(err, "write access to contents and pull requests")
}

func (c *Client) publish(ctx context.Context, proposal runtime.Proposal) (none runtime.PullRequest, err error) {
	repo, err := c.repository(ctx)
	if err != nil {
		return none, err
	}
	current, err := c.findOrCreate(ctx, repo, proposal)
	if err != nil {
		return none, err
	}
	if err := current.checkOpen(); err != nil {
		return none, err
	}
	standIn, err := c.setDraft(ctx, current, proposal.Escalated)
	if err != nil {
		return none, err
	}
	if err := c.setText(ctx, repo, current, textOf(proposal, standIn)); err != nil {
		return none, err
	}
	if err := c.setLabel(ctx, repo, current, proposal.Escalated); err != nil {
		return none, err
	}
	if err := review.Keep(ctx, thread{c, repo, current.Number}, proposal.Review); err != nil {
		return none, err
	}
	return runtime.PullRequest{Number: current.Number, URL: current.URL}, nil
}

func (c *Client) findOrCreate(ctx context.Context, repo repository, proposal runtime.Proposal) (*pull, error) {
	if found, err := c.find(ctx, repo, proposal.Head); found != nil || err != nil {
		return found, err
	}
	created, refusal := c.create(ctx, repo, proposal, false)
	if proposal.Escalated && draftsRefused(refusal) {
		created, refusal = c.create(ctx, repo, proposal, true)
	}
	if refusal == nil {
		return created, nil
	}
	// The reply may have been lost, or another process may have been first. No status tells which.
	if found, _ := c.find(ctx, repo, proposal.Head); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("open a pull request from %s into %s: %w", proposal.Head, proposal.Base, refusal)
}

// find returns the branch's open pull request, or else its latest closed one, or else nil.
func (c *Client) find(ctx context.Context, repo repository, branch string) (*pull, error) {
	owner, _, _ := strings.Cut(repo.FullName, "/")
	pulls, err := httpapi.List[pull](ctx, c.api, repo.path("/pulls?state=all&per_page=100&head=%s", url.QueryEscape(owner+":"+branch)))
	pulls = slices.DeleteFunc(pulls, func(p pull) bool { return p.Head.Ref != branch || p.Head.Repo.ID != repo.ID })
	if len(pulls) == 0 {
		return nil, err
	}
	return &pulls[max(0, slices.IndexFunc(pulls, func(p pull) bool { return p.State == "open" }))], nil
}

type pullText struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

func textOf(proposal runtime.Proposal, standIn bool) pullText {
	if standIn {
		proposal.Title = draftStandIn + proposal.Title
	}
	return pullText{prose.Title(proposal.Title, maxTitle), prose.Body(proposal.Body, maxBody)}
}

func (c *Client) create(ctx context.Context, repo repository, proposal runtime.Proposal, standIn bool) (*pull, error) {
	body := struct {
		pullText
		Head  string `json:"head"`
		Base  string `json:"base"`
		Draft bool   `json:"draft"`
	}{textOf(proposal, standIn), proposal.Head, proposal.Base, proposal.Escalated && !standIn}
	created, err := httpapi.Call[pull](ctx, c.api, httpapi.Request{Method: http.MethodPost, Path: repo.path("/pulls"), Body: body})
	return &created, err
}

// draftsRefused reads the message, since no code tells this refusal from others.
func draftsRefused(err error) bool {
	refusal, ok := errors.AsType[*httpapi.StatusError](err)
	return ok && refusal.Status == http.StatusUnprocessableEntity && strings.Contains(strings.ToLower(refusal.Message), "draft pull request")
}

// setDraft says whether the title must stand in for a draft that the repository's plan refuses.
func (c *Client) setDraft(ctx context.Context, current *pull, draft bool) (standIn bool, err error) {
	switch {
	case current.Draft == draft:
		return false, nil
	case !draft:
		_, err = graphQL[struct{}](ctx, c, toReady, variables{ID: current.NodeID})
		return false, err
	case strings.HasPrefix(current.Title, draftStandIn):
		return true, nil
	}
	// A plan without drafts refuses this as it would a lack of rights, so any refusal counts.
	_, err = graphQL[struct{}](ctx, c, toDraft, variables{ID: current.NodeID})
	if _, refused := errors.AsType[*graphQLError](err); refused {
		return true, nil
	}
	return false, err
}

func (c *Client) setText(ctx context.Context, repo repository, current *pull, text pullText) error {
	if current.Title == text.Title && prose.Clean(current.Body) == text.Body {
		return nil
	}
	_, err := c.api.Do(ctx, httpapi.Request{Method: http.MethodPatch, Path: repo.path("/pulls/%d", current.Number), Body: text})
	return err
}

// setLabel adds or removes one label, and never replaces the set, which people also edit.
func (c *Client) setLabel(ctx context.Context, repo repository, current *pull, wanted bool) error {
	if wanted == slices.ContainsFunc(current.Labels, func(l label) bool { return strings.EqualFold(l.Name, runtime.EscalationLabel) }) {
		return nil
	}
	path := repo.path("/issues/%d/labels", current.Number)
	if wanted {
		body := struct {
			Labels []string `json:"labels"`
		}{[]string{runtime.EscalationLabel}}
		_, err := c.api.Do(ctx, httpapi.Request{Method: http.MethodPost, Path: path, Body: body, Repeatable: true})
		return err
	}
	_, err := c.api.Do(ctx, httpapi.Request{Method: http.MethodDelete, Path: path + "/" + runtime.EscalationLabel})
	if httpapi.Status(err) == http.StatusNotFound {
		return nil
	}
	return err
}
