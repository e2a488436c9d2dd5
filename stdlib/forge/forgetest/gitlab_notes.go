package forgetest

import (
	"net/http"
	"slices"
	"time"
)

type labNote struct {
	ID       int64     `json:"id"`
	Author   labUser   `json:"author"`
	Body     string    `json:"body"`
	Created  time.Time `json:"created_at"`
	System   bool      `json:"system"`
	Internal bool      `json:"internal"`
	Resolved bool      `json:"resolved"`
	Position struct {
		NewPath string `json:"new_path"`
		NewLine int    `json:"new_line"`
	} `json:"position,omitzero"`
}

func labNoteOf(comment Comment) labNote {
	note := labNote{
		ID: comment.ID, Author: labUserOf(comment.Author), Body: comment.Body,
		Created: timeOf(comment.ID), System: comment.System, Internal: comment.Internal, Resolved: comment.Resolved,
	}
	note.Position.NewPath, note.Position.NewLine = comment.Path, comment.Line
	return note
}

func labListNotes(c call, pull *PullRequest) {
	var notes []labNote
	for _, comment := range pull.Comments {
		if !comment.Pending && comment.Path == "" {
			notes = append(notes, labNoteOf(comment))
		}
	}
	if c.r.URL.Query().Get("sort") != "asc" {
		slices.Reverse(notes)
	}
	send(c.w, http.StatusOK, page(c, notes))
}

type labDiscussion struct {
	Notes []labNote `json:"notes"`
}

func labListDiscussions(c call, pull *PullRequest) {
	var discussions []labDiscussion
	for _, root := range pull.Comments {
		if root.Pending || root.ReplyTo != 0 {
			continue
		}
		var discussion labDiscussion
		for _, comment := range pull.Comments {
			if !comment.Pending && (comment.ID == root.ID || comment.ReplyTo == root.ID) {
				comment.Resolved = root.Resolved
				discussion.Notes = append(discussion.Notes, labNoteOf(comment))
			}
		}
		discussions = append(discussions, discussion)
	}
	send(c.w, http.StatusOK, page(c, discussions))
}

func labAddNote(c call, pull *PullRequest) {
	input, ok := receive[struct{ Body string }](c.w, c.r)
	if !ok || !c.labFits("", input.Body) {
		return
	}
	body := c.server.runQuickActions(input.Body)
	if body == "" {
		send(c.w, http.StatusAccepted, struct{}{})
		return
	}
	c.server.created = NewComment
	send(c.w, http.StatusCreated, labNoteOf(c.project.addComment(pull, Comment{Author: Self, Body: body})))
}

func labEditNote(c call, pull *PullRequest) {
	input, ok := receive[struct{ Body string }](c.w, c.r)
	switch comment := pull.comment(int64(c.integer("id"))); {
	case !ok || !c.labFits("", input.Body):
	case comment == nil:
		c.notFound()
	case comment.Author != Self:
		refuse(c.w, http.StatusForbidden, "403 Forbidden")
	default:
		comment.Body = c.server.runQuickActions(input.Body)
		send(c.w, http.StatusOK, labNoteOf(*comment))
	}
}
