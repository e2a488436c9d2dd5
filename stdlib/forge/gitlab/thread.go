package gitlab

import (
	"context"
	"net/http"
	"time"

	"github.com/conductor/conductor/stdlib/forge/internal/review"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

type note struct {
	ID      int64     `json:"id"`
	Author  user      `json:"author"`
	Body    string    `json:"body"`
	Created time.Time `json:"created_at"`
	System  bool      `json:"system"`
	// Internal notes are hidden from people who can read the merge request.
	Internal bool `json:"internal"`
	Resolved bool `json:"resolved"`
	Position struct {
		NewPath string `json:"new_path"`
		OldPath string `json:"old_path"`
		NewLine int    `json:"new_line"`
		OldLine int    `json:"old_line"`
	} `json:"position"`
}

type noteText struct {
	Body string `json:"body"`
}

// thread is the review.Thread of a merge request.
type thread struct {
	client *Client
	home   project
	number int
}

func (t thread) Self(ctx context.Context) (string, error) {
	self, err := httpapi.Get[user](ctx, t.client.api, "/user")
	return self.account(), err
}

func (thread) Fit(text string) string { return bodyOf(text) }

func (t thread) notes(ctx context.Context) ([]note, error) {
	return httpapi.List[note](ctx, t.client.api, t.home.path("/merge_requests/%d/notes?order_by=created_at&sort=asc&per_page=100", t.number))
}

func (t thread) List(ctx context.Context) (listed []review.Comment, err error) {
	notes, err := t.notes(ctx)
	for _, each := range notes {
		listed = append(listed, review.Comment{ID: each.ID, Author: each.Author.account(), Body: each.Body})
	}
	return listed, err
}

func (t thread) Add(ctx context.Context, body string) error {
	_, err := t.client.api.Do(ctx, httpapi.Request{Method: http.MethodPost, Path: t.home.path("/merge_requests/%d/notes", t.number), Body: noteText{body}})
	return err
}

func (t thread) Edit(ctx context.Context, id int64, body string) error {
	_, err := t.client.api.Do(ctx, httpapi.Request{Method: http.MethodPut, Path: t.home.path("/merge_requests/%d/notes/%d", t.number, id), Body: noteText{body}})
	return err
}
