package forgetest

import (
	"net/http"
	"time"
)

type hubComment struct {
	ID          int64   `json:"id"`
	User        hubUser `json:"user"`
	Body        string  `json:"body"`
	Association string  `json:"author_association"`

	Created   time.Time `json:"created_at,omitzero"`
	Submitted time.Time `json:"submitted_at,omitzero"`
	State     string    `json:"state,omitempty"`

	Review       int64  `json:"pull_request_review_id,omitempty"`
	ReplyTo      int64  `json:"in_reply_to_id,omitempty"`
	Path         string `json:"path,omitempty"`
	Line         int    `json:"line,omitempty"`
	OriginalLine int    `json:"original_line,omitempty"`
}

func (c call) hubComment(comment Comment) hubComment {
	view := hubComment{ID: comment.ID, User: c.server.hubUser(comment.Author), Body: comment.Body, Created: timeOf(comment.ID), Association: "MEMBER"}
	if comment.Author == Stranger {
		view.Association = "NONE"
	}
	return view
}

func hubListComments(c call, pull *PullRequest) {
	var views []hubComment
	for _, comment := range pull.Comments {
		if comment.Path == "" && !comment.Review && !comment.System && !comment.Internal {
			views = append(views, c.hubComment(comment))
		}
	}
	send(c.w, http.StatusOK, page(c, views))
}

// hubListReviews gives each inline comment a review of its own, with no body.
func hubListReviews(c call, pull *PullRequest) {
	var views []hubComment
	for _, comment := range pull.Comments {
		if comment.Path == "" && !comment.Review {
			continue
		}
		view := c.hubComment(comment)
		view.State, view.Submitted, view.Created = "COMMENTED", view.Created, time.Time{}
		if comment.Pending {
			view.State, view.Submitted = "PENDING", time.Time{}
		}
		if comment.Path != "" {
			view.Body = ""
		}
		views = append(views, view)
	}
	send(c.w, http.StatusOK, page(c, views))
}

func hubListInline(c call, pull *PullRequest) {
	var views []hubComment
	for _, comment := range pull.Comments {
		if comment.Path != "" {
			view := c.hubComment(comment)
			view.Review, view.ReplyTo = comment.ID, comment.ReplyTo
			view.Path, view.Line, view.OriginalLine = comment.Path, comment.Line, comment.Line
			views = append(views, view)
		}
	}
	send(c.w, http.StatusOK, page(c, views))
}

func hubAddComment(c call) {
	pull := c.project.pull(c.integer("number"))
	if found := c.project.issue(c.integer("number")); found != nil && !found.deleted {
		pull = &found.thread
	}
	if pull == nil {
		c.notFound()
	} else if input, ok := receive[struct{ Body string }](c.w, c.r); ok && c.hubFits("", input.Body) {
		c.server.created = NewComment
		send(c.w, http.StatusCreated, c.hubComment(c.project.addComment(pull, Comment{Author: Self, Body: input.Body})))
	}
}

// hubEditComment lets the token edit anyone's comment, as write access does.
func hubEditComment(c call) {
	input, ok := receive[struct{ Body string }](c.w, c.r)
	if !ok || !c.hubFits("", input.Body) {
		return
	}
	for _, pull := range c.project.pulls {
		if comment := pull.comment(int64(c.integer("id"))); comment != nil {
			comment.Body = input.Body
			send(c.w, http.StatusOK, c.hubComment(*comment))
			return
		}
	}
	c.notFound()
}
