package web

import (
	"context"
	"fmt"
	"net/http"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

// Routes returns the domain that looks for routes that fail.
func Routes() survey.Domain {
	return survey.Domain{Name: "routes", Check: checkRoutes, OtherNeeds: startNeed}
}

// unstarted is the result of a domain that probes routes, when there is no start command.
func (s *sources) unstarted() survey.Result {
	if s.serves() {
		return s.lacksStart()
	}
	return survey.Result{Status: survey.NotApplicable, Reason: "No route was found, and no start command is given."}
}

func checkRoutes(ctx context.Context, p *survey.Project) survey.Result {
	s, err := sourcesOf(ctx, p)
	switch {
	case err != nil:
		return resultOf(err)
	case p.Start == nil:
		return s.unstarted()
	}
	v, err := visitOf(ctx, p, s)
	if err != nil {
		return resultOf(err)
	}
	result, answered := survey.Result{Status: survey.Pass}, 0
	for _, target := range v.order {
		a, at := v.answers[target], v.places[target]
		if a.fault != "" && at.path == "" {
			at.path, at.line = v.app.scratch.Blame(".", a.log)
		}
		result.Findings = append(result.Findings, a.finding(at)...)
		if from, linked := v.linkedFrom[target]; linked && a.status == http.StatusNotFound {
			result.Findings = append(result.Findings, runtime.Finding{
				Severity: runtime.Medium, Path: v.places[from].path, Line: v.places[from].line, Message: fmt.Sprintf("%s leads to %s, which answers 404.", from, target),
			})
		}
		if a.status != http.StatusNotFound && !a.slow {
			answered++
		}
	}
	result.Reason = fmt.Sprintf("Paths that answered: %d. Routes that answered 404: %d. Not sent, since they may change data: %d.", answered, v.unfound, v.unsent)
	if answered == 0 && v.unsent == 0 {
		result.Status, result.Remedy = survey.NotChecked, "See that the start command runs this project's app, or describe its routes in an OpenAPI file."
	}
	return v.unfinished(result)
}
