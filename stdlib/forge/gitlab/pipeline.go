package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge/internal/prose"
	"github.com/conductor/conductor/stdlib/forge/internal/review"
	"github.com/conductor/conductor/stdlib/internal/httpapi"
)

type pipeline struct {
	ID  int64  `json:"id"`
	SHA string `json:"sha"`
}

type job struct {
	ID           int64     `json:"id"`
	Name         string    `json:"name"`
	URL          string    `json:"web_url"`
	Reason       string    `json:"failure_reason"`
	AllowFailure bool      `json:"allow_failure"`
	Finished     time.Time `json:"finished_at"`
}

// failedJobs includes the jobs that trigger other pipelines, which GitLab lists
// apart as bridges, and which have no log. From 19.2 that list is also called
// trigger_jobs, a name that earlier servers lack.
func (c *Client) failedJobs(ctx context.Context, home project, current mergeRequest) (remarks []review.Remark, err error) {
	if fresh, err := c.pipelineIsFresh(ctx, home, current); !fresh {
		return nil, err
	}
	for _, kind := range []string{"jobs", "bridges"} {
		jobs, err := httpapi.List[job](ctx, c.api, home.path("/pipelines/%d/%s?scope%%5B%%5D=failed&per_page=100", current.Pipeline.ID, kind))
		if err != nil {
			return nil, err
		}
		for _, failed := range jobs {
			if failed.AllowFailure {
				continue
			}
			text := fmt.Sprintf("The job ended in %s. %s", cmp.Or(failed.Reason, "failure"), failed.URL)
			if kind == "jobs" {
				text = prose.Paragraphs(text, c.jobLog(ctx, home, failed))
			}
			remarks = append(remarks, failed.remark(text))
		}
	}
	return remarks, ctx.Err()
}

type commitStatus struct {
	job
	Status      string `json:"status"`
	Description string `json:"description"`
	Target      string `json:"target_url"`
}

// failedStatuses returns what other CI systems have reported, which no list of jobs
// has. GitLab files it under the stage "external", which a job may be in as well.
func (c *Client) failedStatuses(ctx context.Context, home project, current mergeRequest, jobs []review.Remark) (remarks []review.Remark, err error) {
	statuses, err := httpapi.List[commitStatus](ctx, c.api, home.path("/repository/commits/%s/statuses?stage=external&per_page=100", current.SHA))
	for _, each := range statuses {
		remark := each.remark(prose.Paragraphs("The check ended in failure. "+each.Target, prose.Excerpt(c.api.Redact(each.Description))))
		if each.Status == "failed" && !each.AllowFailure && !slices.ContainsFunc(jobs, func(job review.Remark) bool { return job.ID == remark.ID }) {
			remarks = append(remarks, remark)
		}
	}
	return remarks, err
}

func (j job) remark(text string) review.Remark {
	return review.Remark{Feedback: runtime.Feedback{ID: fmt.Sprintf("job-%d", j.ID), Author: j.Name, CI: true, Text: text}, At: j.Finished}
}

// pipelineIsFresh says whether the latest pipeline ran on the latest commit, or on
// a trial merge of it. Just after a push it may still be that of the commit before.
func (c *Client) pipelineIsFresh(ctx context.Context, home project, current mergeRequest) (bool, error) {
	if current.Pipeline == nil || current.Pipeline.SHA == current.SHA {
		return current.Pipeline != nil, nil
	}
	commit, err := httpapi.Get[struct {
		Parents []string `json:"parent_ids"`
	}](ctx, c.api, home.path("/repository/commits/%s", current.Pipeline.SHA))
	if httpapi.Status(err) == http.StatusNotFound {
		return false, nil
	}
	return len(commit.Parents) > 1 && slices.Contains(commit.Parents, current.SHA), err
}

// jobLog reports a log that has expired or is forbidden, so that it hides no failure.
func (c *Client) jobLog(ctx context.Context, home project, failed job) string {
	log, err := c.api.Tail(ctx, home.path("/jobs/%d/trace", failed.ID), prose.LogBytes)
	if err != nil {
		return "Its log could not be read: " + err.Error()
	}
	return prose.LogExcerpt(log)
}
