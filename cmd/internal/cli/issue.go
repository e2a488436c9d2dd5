package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/conductor/conductor/cmd/internal/project"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/forge"
	"github.com/conductor/conductor/stdlib/tracker"
)

// fetchIssue returns the ticket that ref names, and its text as a task.
func fetchIssue(ctx context.Context, ref string, routes []project.Route) (*runtime.Issue, string, error) {
	issue, err := tracker.Fetch(ctx, ref)
	if errors.Is(err, tracker.ErrNotATicket) {
		issue, err = fetchFromForge(ctx, ref, routes)
	}
	if err != nil {
		return nil, "", fmt.Errorf("read the issue: %w", err)
	}
	task, err := taskOf(issue)
	return &issue, task, err
}

func taskOf(issue runtime.Issue) (string, error) {
	return taskText([]byte(issue.Title + "\n\n" + issue.Body))
}

var shortReference = lazy.Regexp(`^(?:([\w./-]+)?#)?([1-9]\d{0,9})$`)

func fetchFromForge(ctx context.Context, ref string, routes []project.Route) (runtime.Issue, error) {
	var known []runtime.Destination
	for _, route := range routes {
		if route.Destination != nil {
			known = append(known, *route.Destination)
		}
	}
	destination, number, ok := forge.IssueAt(ref, known)
	if short := shortReference().FindStringSubmatch(strings.TrimSpace(ref)); short != nil {
		if len(known) == 0 {
			return runtime.Issue{}, fmt.Errorf("no repository here has a remote on GitHub or GitLab, so give the URL of %s", ref)
		}
		destination, ok = shortDestination(short[1], known), true
		number, _ = strconv.Atoi(short[2]) // it is all digits
	}
	if !ok {
		return runtime.Issue{}, fmt.Errorf("%q is not an issue's URL, a key such as ENG-123, or a number such as #12", ref)
	}
	client, err := forge.Open(destination)
	if err != nil {
		return runtime.Issue{}, err
	}
	return client.Issue(ctx, number)
}

// shortDestination takes a project that the policy does not name to be on its first forge.
func shortDestination(project string, known []runtime.Destination) runtime.Destination {
	for _, destination := range known {
		if project == "" || strings.EqualFold(destination.Project, project) {
			return destination
		}
	}
	other := known[0]
	other.Project = project
	return other
}
