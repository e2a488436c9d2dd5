package forgetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
)

// Project is a repository on a Server.
type Project struct {
	server           *Server
	id               int64
	name, formerName string
	bare             string
	lastNumber       int
	pulls            []*PullRequest
	issues           []*issue
	readOnly         bool
	noDrafts         bool
	noRequests       bool
}

// AddProject adds a repository such as "acme/app". If bare is the folder of a git
// repository, a pull request's branches must be there, with commits between them.
// If it is empty, any branch exists.
func (s *Server) AddProject(name, bare string) *Project {
	defer s.lock()()
	project := &Project{server: s, id: s.nextID(), name: name, bare: bare}
	s.projects = append(s.projects, project)
	return project
}

// project finds one by its ID, its name or its former name.
func (s *Server) project(key string) *Project {
	for _, p := range s.projects {
		if fmt.Sprint(p.id) == key || strings.EqualFold(p.name, key) || strings.EqualFold(p.formerName, key) {
			return p
		}
	}
	return nil
}

// Destination is how a client finds the project.
func (p *Project) Destination() runtime.Destination {
	defer p.server.lock()()
	return runtime.Destination{Forge: p.server.forge, APIURL: p.server.URL, Project: p.name}
}

// PullRequests returns copies, oldest first.
func (p *Project) PullRequests() (copies []PullRequest) {
	defer p.server.lock()()
	for _, pull := range p.pulls {
		copied := *pull
		copied.Labels, copied.Comments = slices.Clone(pull.Labels), slices.Clone(pull.Comments)
		copies = append(copies, copied)
	}
	return copies
}

// AddIssue returns the new issue's number and web URL. An empty body is served as null.
func (p *Project) AddIssue(title, body string) (number int, url string) {
	defer p.server.lock()()
	number = p.addIssue(title, body)
	return number, p.webURL("issues", number)
}

func (p *Project) addIssue(title, body string) int {
	p.lastNumber++
	p.issues = append(p.issues, &issue{number: p.lastNumber, title: title, body: body})
	return p.lastNumber
}

// IssueComments returns copies, oldest first.
func (p *Project) IssueComments(number int) []Comment {
	defer p.server.lock()()
	return slices.Clone(p.issue(number).thread.Comments)
}

// DeleteIssue deletes an issue.
func (p *Project) DeleteIssue(number int) { defer p.server.lock()(); p.issue(number).deleted = true }

// MoveIssue transfers an issue to another project of the server.
func (p *Project) MoveIssue(number int, to *Project) {
	defer p.server.lock()()
	moved := p.issue(number)
	moved.movedTo, moved.movedAs = to, to.addIssue(moved.title, moved.body)
}

// AddComment adds a comment to a pull request, and returns its ID.
func (p *Project) AddComment(number int, comment Comment) int64 {
	defer p.server.lock()()
	return p.addComment(p.pull(number), comment).ID
}

func (p *Project) addComment(pull *PullRequest, comment Comment) Comment {
	comment.ID = p.server.nextID()
	pull.Comments = append(pull.Comments, comment)
	return comment
}

// AddCheck records a result of CI on the commit that is now the pull request's head.
func (p *Project) AddCheck(number int, result Check) {
	defer p.server.lock()()
	pull := p.pull(number)
	pull.checks = append(pull.checks, check{Check: result, id: p.server.nextID(), sha: p.sha(pull.Head)})
}

// FailCheck is AddCheck for a job that failed with the given log.
func (p *Project) FailCheck(number int, name, output string) {
	p.AddCheck(number, Check{Name: name, Output: output})
}

// AddLabel labels a pull request as a person would.
func (p *Project) AddLabel(number int, name string) {
	defer p.server.lock()()
	p.pull(number).addLabel(name)
}

// AddForkPullRequest opens a stranger's pull request from a branch of their fork.
func (p *Project) AddForkPullRequest(head, base string) {
	defer p.server.lock()()
	p.addPull(PullRequest{Head: head, Base: base, Title: "From a fork", fork: true})
}

// Close closes a pull request as a person would.
func (p *Project) Close(number int) { defer p.server.lock()(); p.pull(number).State = Closed }

// Merge marks a pull request as merged by a person. It moves no branch.
func (p *Project) Merge(number int) { defer p.server.lock()(); p.pull(number).State = Merged }

// RevokePush leaves the token able only to read the project.
func (p *Project) RevokePush() { defer p.server.lock()(); p.readOnly = true }

// RefuseDrafts puts a GitHub repository on a plan without drafts. GitLab always has them.
func (p *Project) RefuseDrafts() { defer p.server.lock()(); p.noDrafts = true }

// TurnOffMergeRequests does so in a GitLab project's settings.
func (p *Project) TurnOffMergeRequests() { defer p.server.lock()(); p.noRequests = true }

// Rename renames the project. Its former name then redirects.
func (p *Project) Rename(name string) { defer p.server.lock()(); p.formerName, p.name = p.name, name }

func (p *Project) addPull(pull PullRequest) *PullRequest {
	p.lastNumber++
	pull.Number, pull.State, pull.URL = p.lastNumber, Open, p.webURL("pull", p.lastNumber)
	if p.server.forge == "gitlab" {
		pull.URL = p.webURL("merge_requests", pull.Number)
	}
	p.pulls = append(p.pulls, &pull)
	return &pull
}

func (p *Project) pull(number int) *PullRequest {
	if at := slices.IndexFunc(p.pulls, func(pull *PullRequest) bool { return pull.Number == number }); at >= 0 {
		return p.pulls[at]
	}
	return nil
}

// hasOpen is the forges' own test for a duplicate, which lets a branch have one for each base.
func (p *Project) hasOpen(head, base string) bool {
	return slices.ContainsFunc(p.pulls, func(pull *PullRequest) bool {
		return pull.State == Open && !pull.fork && pull.Head == head && pull.Base == base
	})
}

func (p *Project) issue(number int) *issue {
	if at := slices.IndexFunc(p.issues, func(i *issue) bool { return i.number == number }); at >= 0 {
		return p.issues[at]
	}
	return nil
}

func (p *Project) checks() (all []check) {
	for _, pull := range p.pulls {
		all = append(all, pull.checks...)
	}
	return all
}

func (p *Project) webURL(kind string, number int) string {
	if p.server.forge == "gitlab" {
		kind = "-/" + kind
	}
	return fmt.Sprintf("%s/%s/%s/%d", p.server.listener.URL, p.name, kind, number)
}
