package forgetest

import (
	"fmt"
	"net/http"
	"strings"
)

func (s *Server) routeGitHub() {
	route := func(method, path string, handle func(call)) {
		s.routes.HandleFunc(method+" /api/v3/repos/{owner}/{repo}"+path, func(w http.ResponseWriter, r *http.Request) {
			s.serveRepository(w, r, handle)
		})
	}
	route("GET", "", hubGetRepository)
	route("GET", "/collaborators/{login}/permission", hubGetPermission)
	route("GET", "/issues/{number}", hubGetIssue)
	route("GET", "/pulls", hubListPulls)
	route("POST", "/pulls", hubCreatePull)
	route("GET", "/pulls/{number}", onPull(hubGetPull))
	route("PATCH", "/pulls/{number}", onPull(hubUpdatePull))
	route("POST", "/issues/{number}/labels", onPull(hubAddLabels))
	route("DELETE", "/issues/{number}/labels/{name}", onPull(hubRemoveLabel))
	route("GET", "/issues/{number}/comments", onPull(hubListComments))
	route("POST", "/issues/{number}/comments", hubAddComment)
	route("PATCH", "/issues/comments/{id}", hubEditComment)
	route("GET", "/pulls/{number}/reviews", onPull(hubListReviews))
	route("GET", "/pulls/{number}/comments", onPull(hubListInline))
	route("GET", "/commits/{sha}/check-runs", hubListCheckRuns)
	route("GET", "/commits/{sha}/status", hubGetStatus)
	route("GET", "/actions/jobs/{id}/logs", hubLocateLog)
	s.routes.HandleFunc("GET /storage/logs/{id}", s.hubGetLog)
	s.routes.HandleFunc("GET /api/v3/user", s.hubGetUser)
	s.routes.HandleFunc("POST /api/graphql", s.hubGraphQL)
	s.routes.HandleFunc("GET /{owner}/{repo}/info/refs", s.hubStartPush)
}

func (s *Server) serveRepository(w http.ResponseWriter, r *http.Request, handle func(call)) {
	name := r.PathValue("owner") + "/" + r.PathValue("repo")
	c := call{w, r, s, s.project(name)}
	switch {
	case c.project == nil:
		c.notFound()
	case !strings.EqualFold(c.project.name, name):
		status := http.StatusTemporaryRedirect
		if r.Method == http.MethodGet {
			status = http.StatusMovedPermanently
		}
		w.Header().Set("Location", strings.Replace(r.URL.RequestURI(), name, c.project.name, 1))
		refuse(w, status, "Moved Permanently")
	case c.project.readOnly && r.Method != http.MethodGet:
		refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
	default:
		handle(c)
	}
}

type hubUser struct {
	Login string `json:"login"`
}

func (s *Server) hubUser(role Role) hubUser {
	if role == Self && s.app {
		return hubUser{"github-actions[bot]"}
	}
	return hubUser{string(role)}
}

func (s *Server) hubGetUser(w http.ResponseWriter, _ *http.Request) {
	if s.app {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	send(w, http.StatusOK, s.hubUser(Self))
}

func (s *Server) hubStartPush(w http.ResponseWriter, r *http.Request) {
	project := s.project(r.PathValue("owner") + "/" + strings.TrimSuffix(r.PathValue("repo"), ".git"))
	if _, _, basic := r.BasicAuth(); !basic || project == nil || project.readOnly {
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "application/x-"+r.URL.Query().Get("service")+"-advertisement")
}

type hubRepository struct {
	ID          int64  `json:"id"`
	FullName    string `json:"full_name"`
	Archived    bool   `json:"archived"`
	Permissions struct {
		Push bool `json:"push"`
	} `json:"permissions"`
}

func (c call) hubRepository() hubRepository {
	repository := hubRepository{ID: c.project.id, FullName: c.project.name}
	repository.Permissions.Push = !c.project.readOnly && !c.server.app
	return repository
}

func hubGetRepository(c call) { send(c.w, http.StatusOK, c.hubRepository()) }

func hubGetPermission(c call) {
	permission := "read" // as everyone has on a public repository
	switch login := Role(c.r.PathValue("login")); {
	case c.project.readOnly:
		refuse(c.w, http.StatusForbidden, "Must have push access to view collaborator permission.")
		return
	case login.id() == 0:
		c.notFound()
		return
	case login == Self || login == Writer:
		permission = "write"
	}
	send(c.w, http.StatusOK, struct {
		Permission string `json:"permission"`
	}{permission})
}

type hubIssue struct {
	URL         string    `json:"html_url"`
	Title       string    `json:"title"`
	Body        *string   `json:"body"`
	PullRequest *struct{} `json:"pull_request,omitempty"`
}

func hubGetIssue(c call) {
	pull, found := c.project.pull(c.integer("number")), c.project.issue(c.integer("number"))
	switch {
	case pull != nil:
		send(c.w, http.StatusOK, hubIssue{pull.URL, pull.Title, nullable(pull.Body), &struct{}{}})
	case found == nil:
		c.notFound()
	case found.deleted:
		refuse(c.w, http.StatusGone, "This issue was deleted")
	case found.movedTo != nil:
		c.w.Header().Set("Location", fmt.Sprintf("%s/repos/%s/issues/%d", c.server.URL, found.movedTo.name, found.movedAs))
		refuse(c.w, http.StatusMovedPermanently, "Moved Permanently")
	default:
		send(c.w, http.StatusOK, hubIssue{URL: c.project.webURL("issues", found.number), Title: found.title, Body: nullable(found.body)})
	}
}
