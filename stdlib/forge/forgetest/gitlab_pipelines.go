package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// labPipeline holds all the checks of a commit, and has the ID of one of them.
type labPipeline struct {
	ID  int64  `json:"id"`
	SHA string `json:"sha"`
}

type labJob struct {
	ID           int64     `json:"id"`
	Name         string    `json:"name"`
	Status       string    `json:"status"`
	URL          string    `json:"web_url"`
	AllowFailure bool      `json:"allow_failure"`
	Finished     time.Time `json:"finished_at"`
}

// check finds the one whose ID is in the path, or else refuses the request.
func (c call) check() (check, bool) {
	for _, each := range c.project.checks() {
		if each.id == int64(c.integer("id")) {
			return each, true
		}
	}
	c.notFound()
	return check{}, false
}

func labListJobs(c call, bridges bool) {
	pipeline, ok := c.check()
	if !ok {
		return
	}
	scopes := c.r.URL.Query()["scope[]"]
	var jobs []labJob
	for _, each := range slices.Backward(c.project.checks()) {
		job := c.labJob(each)
		if each.sha == pipeline.sha && !each.External && each.Trigger == bridges && (scopes == nil || slices.Contains(scopes, job.Status)) {
			jobs = append(jobs, job)
		}
	}
	send(c.w, http.StatusOK, page(c, jobs))
}

func (c call) labJob(result check) labJob {
	job := labJob{result.id, result.Name, "failed", c.project.webURL("jobs", int(result.id)), result.Optional, timeOf(result.id)}
	if result.Passed {
		job.Status = "success"
	}
	return job
}

// labListStatuses lists jobs too, and has them all in the stage that was asked for.
func labListStatuses(c call) {
	type status struct {
		labJob
		Description *string `json:"description"`
	}
	var statuses []status
	for _, each := range c.project.checks() {
		if each.sha == c.r.PathValue("sha") && each.External {
			statuses = append(statuses, status{c.labJob(each), nullable(each.Output)})
		} else if each.sha == c.r.PathValue("sha") {
			statuses = append(statuses, status{labJob: c.labJob(each)})
		}
	}
	send(c.w, http.StatusOK, page(c, statuses))
}

func labGetTrace(c call) {
	if job, ok := c.check(); ok {
		fmt.Fprintf(c.w, "section_start:1:step_script\r\x1b[0K%s\nsection_end:2:step_script\r\x1b[0K\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m\n", job.Output)
	}
}

func labGetCommit(c call) {
	send(c.w, http.StatusOK, struct {
		Parents []string `json:"parent_ids"`
	}{strings.Fields(c.project.git("rev-parse", c.r.PathValue("sha")+"^@"))})
}
