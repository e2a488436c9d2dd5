package gitlab

import (
	"cmp"
	"context"
	"fmt"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/internal/review"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

// Feedback implements runtime.Forge.
func (c *Client) Feedback(ctx context.Context, number int) ([]runtime.Feedback, error) {
	feedback, err := c.feedback(ctx, number)
	return feedback, c.advise(err)
}

func (c *Client) feedback(ctx context.Context, number int) ([]runtime.Feedback, error) {
	home, err := c.project(ctx)
	if err != nil {
		return nil, err
	}
	current, err := httpapi.Get[mergeRequest](ctx, c.api, home.path("/merge_requests/%d", number))
	if err != nil {
		return nil, err
	}
	if err := current.checkOpen(); err != nil {
		return nil, err
	}
	// The notes API is not documented to return notes on the diff; this one is.
	discussions, err := httpapi.List[struct{ Notes []note }](ctx, c.api, home.path("/merge_requests/%d/discussions?per_page=100", number))
	if err != nil {
		return nil, err
	}
	remarks, err := c.failedJobs(ctx, home, current)
	if err != nil {
		return nil, err
	}
	external, err := c.failedStatuses(ctx, home, current, remarks)
	if err != nil {
		return nil, err
	}
	remarks = append(remarks, external...)
	for _, discussion := range discussions {
		for _, each := range discussion.Notes {
			if !each.System && !each.Resolved && !each.Internal {
				remarks = append(remarks, each.remark())
			}
		}
	}
	return review.Select(ctx, remarks, func(ctx context.Context, account string) (bool, error) {
		return c.mayWrite(ctx, home, account)
	})
}

func (n note) remark() review.Remark {
	return review.Remark{
		Feedback: runtime.Feedback{
			ID: fmt.Sprintf("note-%d", n.ID), Author: n.Author.Username, Text: n.Body,
			Path: cmp.Or(n.Position.NewPath, n.Position.OldPath), Line: cmp.Or(n.Position.NewLine, n.Position.OldLine),
		},
		At: n.Created, Account: n.Author.account(),
	}
}
