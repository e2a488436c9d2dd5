package forgetest

import (
	"net/http"
	"net/url"
	"strings"
)

func (s *Server) routeGitLab() {
	route := func(method, path string, handle func(call)) {
		s.routes.HandleFunc(method+" /api/v4/projects/{project}"+path, func(w http.ResponseWriter, r *http.Request) {
			s.serveProject(w, r, handle)
		})
	}
	route("GET", "", labGetProject)
	route("GET", "/members/all/{id}", labGetMember)
	route("GET", "/issues/{number}", labGetIssue)
	route("GET", "/merge_requests", labListRequests)
	route("POST", "/merge_requests", labCreateRequest)
	route("GET", "/merge_requests/{number}", onPull(labGetRequest))
	route("PUT", "/merge_requests/{number}", onPull(labUpdateRequest))
	route("GET", "/merge_requests/{number}/notes", onPull(labListNotes))
	route("POST", "/merge_requests/{number}/notes", onPull(labAddNote))
	route("PUT", "/merge_requests/{number}/notes/{id}", onPull(labEditNote))
	route("GET", "/merge_requests/{number}/discussions", onPull(labListDiscussions))
	route("GET", "/pipelines/{id}/jobs", func(c call) { labListJobs(c, false) })
	route("GET", "/pipelines/{id}/bridges", func(c call) { labListJobs(c, true) })
	route("GET", "/jobs/{id}/trace", labGetTrace)
	route("GET", "/repository/commits/{sha}", labGetCommit)
	route("GET", "/repository/commits/{sha}/statuses", labListStatuses)
	s.routes.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) {
		send(w, http.StatusOK, labUserOf(Self))
	})
	s.routes.HandleFunc("GET /api/v4/personal_access_tokens/self", func(w http.ResponseWriter, _ *http.Request) {
		send(w, http.StatusOK, struct {
			Scopes []string `json:"scopes"`
		}{[]string{"api"}})
	})
}

func (s *Server) serveProject(w http.ResponseWriter, r *http.Request, handle func(call)) {
	key := r.PathValue("project")
	c := call{w, r, s, s.project(key)}
	switch {
	case c.project == nil:
		refuse(w, http.StatusNotFound, "404 Project Not Found")
	case strings.EqualFold(c.project.formerName, key) && r.Method == http.MethodGet:
		http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), url.PathEscape(key), url.PathEscape(c.project.name), 1), http.StatusMovedPermanently)
	case strings.EqualFold(c.project.formerName, key):
		refuse(w, http.StatusMethodNotAllowed, "Non GET methods are not allowed for moved projects")
	case c.project.readOnly && r.Method != http.MethodGet:
		refuse(w, http.StatusForbidden, "403 Forbidden")
	default:
		handle(c)
	}
}

type labUser struct {
	ID       int    `json:"id"`
	Username string `json:"username"`
}

func labUserOf(role Role) labUser { return labUser{role.id(), string(role)} }

func labGetProject(c call) {
	requests := "enabled"
	if c.project.noRequests {
		requests = "disabled"
	}
	send(c.w, http.StatusOK, struct {
		ID       int64  `json:"id"`
		Name     string `json:"path_with_namespace"`
		Requests string `json:"merge_requests_access_level"`
	}{c.project.id, c.project.name, requests})
}

func labGetMember(c call) {
	const reporter, developer = 20, 30
	level := reporter
	switch id := c.integer("id"); {
	case id == Writer.id() || id == Self.id() && !c.project.readOnly:
		level = developer
	case id != Reader.id() && id != Self.id():
		c.notFound()
		return
	}
	send(c.w, http.StatusOK, struct {
		Level int `json:"access_level"`
	}{level})
}

func labGetIssue(c call) {
	found := c.project.issue(c.integer("number"))
	if found == nil || found.deleted {
		c.notFound()
		return
	}
	view := struct {
		URL         string  `json:"web_url"`
		Title       string  `json:"title"`
		Description *string `json:"description"`
		MovedTo     *int    `json:"moved_to_id"`
	}{URL: c.project.webURL("issues", found.number), Title: found.title, Description: nullable(found.body)}
	if found.movedTo != nil {
		view.MovedTo = &found.movedAs
	}
	send(c.w, http.StatusOK, view)
}
