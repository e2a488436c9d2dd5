// Package actions lets a run live in GitHub Actions, where each job has a new machine:
// it reads what a job was started for, and keeps the run between jobs.
package actions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
)

// Trigger is what a named person has asked of an issue.
type Trigger struct {
	// Issue has the text as it was at that moment, whatever its author has made of it since.
	Issue  runtime.Issue
	Number int
	// RepositoryID outlasts a change of name.
	RepositoryID int64
	Person       string
	// JobURL is the page with the job's summary.
	JobURL string
	Order
}

// ErrNotNamed refuses a person whom the workflow does not name.
var ErrNotNamed = errors.New("only the people that the workflow names may start or steer a run")

type payload struct {
	Action     string
	Sender     struct{ Login string }
	Comment    struct{ Body string }
	Repository struct {
		ID   int64
		Name string `json:"full_name"`
	}
	Issue struct {
		Number      int
		Title, Body string
		URL         string    `json:"html_url"`
		PullRequest *struct{} `json:"pull_request"`
	}
}

// ReadTrigger reads the job's event, and accepts it only from one of the logins.
func ReadTrigger(logins []string) (*Trigger, error) {
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return nil, errors.New("this is for a job of GitHub Actions, and GITHUB_EVENT_PATH is not set; elsewhere, run: conductor apply --issue NUMBER")
	}
	var event payload
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &event)
	}
	if err != nil {
		return nil, fmt.Errorf("read the job's event: %w", err)
	}
	login, issue := event.Sender.Login, event.Issue
	// Anyone who can push can re-run a job, which keeps its event and so its sender.
	for _, actor := range []string{login, cmp.Or(os.Getenv("GITHUB_TRIGGERING_ACTOR"), login)} {
		if actor == "" || !slices.ContainsFunc(logins, func(named string) bool { return strings.EqualFold(strings.TrimSpace(named), actor) }) {
			return nil, fmt.Errorf("%w, and %q is not one of them", ErrNotNamed, actor)
		}
	}
	trigger := &Trigger{Number: issue.Number, RepositoryID: event.Repository.ID, Person: login + " on GitHub", Issue: runtime.Issue{
		Key: fmt.Sprintf("%s#%d", event.Repository.Name, issue.Number), URL: issue.URL, Title: issue.Title, Body: issue.Body,
	}}
	trigger.JobURL = fmt.Sprintf("%s/%s/actions/runs/%s", os.Getenv("GITHUB_SERVER_URL"), event.Repository.Name, os.Getenv("GITHUB_RUN_ID"))
	switch kind := os.Getenv("GITHUB_EVENT_NAME") + " " + event.Action; {
	case issue.PullRequest != nil:
		err = errors.New("a run is steered from its issue, and this is a pull request")
	case kind == "issues labeled":
		trigger.Verb = Start
	case kind == "issue_comment created": // the sender of an edit need not be the author
		trigger.Order, err = parseOrder(event.Comment.Body)
	default:
		err = fmt.Errorf("only a new label or a new comment on an issue is acted on, and this event is %q", kind)
	}
	return trigger, err
}
