package forgetest

import "slices"

// Role is who wrote a comment, and is also their login.
type Role string

// The accounts of every project.
const (
	// Self owns the token, and may push until RevokePush.
	Self Role = "conductor"
	// Writer may push.
	Writer Role = "writer"
	// Reader is a member who may not push.
	Reader Role = "reader"
	// Stranger is no member.
	Stranger Role = "stranger"
)

var roles = []Role{Self, Writer, Reader, Stranger}

func (r Role) id() int { return slices.Index(roles, r) + 1 }

// State is a pull request's state, in the same words for both forges.
type State string

// The states of a pull request.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// PullRequest is a pull request or a merge request.
type PullRequest struct {
	Number     int
	URL        string
	Head, Base string
	// Title is as stored, so on GitLab that of a draft starts with "Draft: ".
	Title, Body string
	Draft       bool
	Labels      []string
	State       State
	// Comments are oldest first.
	Comments []Comment

	fork   bool
	checks []check
}

// Comment is a general comment, an inline one if it has a Path, or the body of a review.
type Comment struct {
	// ID is set by the server.
	ID     int64
	Author Role
	Body   string
	Path   string
	Line   int
	// ReplyTo is the first comment of an inline thread, whose Resolved covers its replies.
	ReplyTo  int64
	Resolved bool
	// Review makes it the body of a review, which on GitLab is an ordinary note.
	Review bool
	// Pending marks a review, or an inline comment, that is not yet submitted.
	Pending bool
	// System marks one of GitLab's records of an event. GitHub does not list these.
	System bool
	// Internal marks a GitLab note that only members see. GitHub has none, and does not list these.
	Internal bool
}

// Check is a result of CI.
type Check struct {
	Name, Output string
	Passed       bool
	// Optional is a failure that does not count: allow_failure, or a neutral conclusion.
	Optional bool
	// External is a commit status, which another CI system has set.
	External bool
	// Trigger is a job that starts another pipeline on GitLab, and any job on GitHub.
	Trigger bool
}

type check struct {
	Check
	id  int64
	sha string
}

type issue struct {
	number      int
	title, body string
	deleted     bool
	movedTo     *Project
	movedAs     int
	// thread has only the comments, which GitHub keeps as it does a pull request's.
	thread PullRequest
}

func (p *PullRequest) comment(id int64) *Comment {
	if at := slices.IndexFunc(p.Comments, func(c Comment) bool { return c.ID == id }); at >= 0 {
		return &p.Comments[at]
	}
	return nil
}

func (p *PullRequest) addLabel(name string) {
	if name != "" && !slices.Contains(p.Labels, name) {
		p.Labels = append(p.Labels, name)
	}
}

func (p *PullRequest) removeLabel(name string) {
	p.Labels = slices.DeleteFunc(p.Labels, func(label string) bool { return label == name })
}
