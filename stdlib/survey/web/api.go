package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/yamldoc"
)

// probeExtension is how an operation asks to be sent although it may change data, or
// not to be sent at all.
const probeExtension = "x-conductor-probe"

const noDescription = "There is no OpenAPI description."

// API returns the domain that holds an app's answers to its OpenAPI description.
func API() survey.Domain { return survey.Domain{Name: "api", Check: checkAPI} }

func checkAPI(ctx context.Context, p *survey.Project) survey.Result {
	s, err := sourcesOf(ctx, p)
	switch {
	case err != nil:
		return resultOf(err)
	case p.Start == nil && len(s.descriptions) == 0:
		return survey.Result{Status: survey.NotApplicable, Reason: noDescription}
	case p.Start == nil:
		return s.unstarted()
	}
	v, err := visitOf(ctx, p, s)
	if err != nil {
		return resultOf(err)
	}
	return v.api
}

// checkDescriptions sends what an operation asks for only if the api domain is wanted.
func (v *visit) checkDescriptions(ctx context.Context, wanted bool) survey.Result {
	descriptions := v.descriptions
	for _, base := range slices.Concat(v.mounts(), []string{"/api", "/swagger"}) {
		for _, name := range []string{"/openapi.json", "/swagger.json"} {
			if len(descriptions) > 0 {
				break
			}
			if a := v.get(ctx, base+name); a != nil && a.succeeded() && isJSON(a.mediaType) {
				if d := describe(v.tree, "", string(a.body)); d.isOpenAPI() {
					descriptions = append(descriptions, d)
				}
			}
		}
	}
	if len(descriptions) == 0 {
		return survey.Result{Status: survey.NotApplicable, Reason: noDescription}
	}
	var results []survey.Result
	for _, d := range descriptions {
		results = append(results, v.checkDescription(ctx, d, wanted))
	}
	result := survey.Join(results, "")
	if result.Status == survey.NotApplicable {
		result.Status, result.Reason = survey.NotChecked, "The app answers 404 to every request that was made from a description."
		result.Remedy = "Give the base path in `servers`, and parameters an `example` that exists. If it describes another service, exclude the file."
	}
	return v.unfinished(result)
}

// checkDescription says that a description is not applicable if it seems to be of another app.
func (v *visit) checkDescription(ctx context.Context, d *description, wanted bool) survey.Result {
	if d.broken != nil {
		return survey.Result{Status: survey.Fail, Findings: []runtime.Finding{{
			Severity: runtime.High, Path: d.root.file, Line: d.broken.Line, Message: "The description cannot be read: " + d.broken.Error(),
		}}}
	}
	operations := d.operations()
	reads := slices.DeleteFunc(slices.Clone(operations), func(op operation) bool {
		return op.method != http.MethodGet || op.Get(probeExtension).Text() == "false" || mayDestroy(op.target)
	})
	bases := d.bases()
	at := slices.IndexFunc(bases, func(base string) bool {
		return slices.ContainsFunc(reads, func(op operation) bool {
			a := v.get(ctx, base+op.target)
			return a != nil && a.status != http.StatusNotFound
		})
	})
	if at < 0 && len(reads) > 0 {
		return survey.Result{Status: survey.NotApplicable}
	}
	result, fitting := survey.Result{Status: survey.Pass}, 0
	for _, op := range operations {
		a := v.call(ctx, d, op, bases[max(at, 0)]+op.target, wanted)
		if a == nil {
			continue
		}
		findings := d.judge(op, a, cmp.Or(op.place(), v.places[a.target]))
		if result.Findings = append(result.Findings, findings...); len(findings) == 0 && a.succeeded() {
			fitting++
		}
	}
	result.Reason = fmt.Sprintf("Operations of %s that succeeded and fit: %d of %d.", cmp.Or(d.root.file, "the served description"), fitting, len(operations))
	return result
}

func (v *visit) call(ctx context.Context, d *description, op operation, target string, wanted bool) *answer {
	switch asked := op.Get(probeExtension).Text(); {
	case asked == "true" && wanted && (op.method != http.MethodGet || mayDestroy(target)):
		var body []byte
		if example := d.exampleOf(d.resolve(op.get("requestBody")).get("content", "application/json")); example.Present() {
			body, _ = example.JSON()
		}
		return v.send(ctx, op.method, target, body)
	case asked == "false" || op.method != http.MethodGet:
		return nil
	}
	return v.ask(ctx, target, cmp.Or(v.placeOf(target), op.place()))
}

func (d *description) judge(op operation, a *answer, at place) []runtime.Finding {
	if findings := a.finding(at); findings != nil {
		return findings
	}
	// How an app refuses a guess is worth knowing, but its framework may be what speaks.
	severity := runtime.Medium
	if a.succeeded() {
		severity = runtime.High
	}
	fault := func(format string, args ...any) []runtime.Finding {
		return []runtime.Finding{{Severity: severity, Path: at.path, Line: at.line, Message: op.method + " " + op.pattern + " " + fmt.Sprintf(format, args...)}}
	}
	status := strconv.Itoa(a.status)
	response := d.resolve(cmp.Or(op.get("responses", status).orNone(), op.get("responses", status[:1]+"XX").orNone(), op.get("responses", "default")))
	switch missing := a.status == http.StatusMethodNotAllowed || a.status == http.StatusNotFound && !op.guessed; {
	case missing && !op.Get("responses", status).Present():
		severity = runtime.High
		return fault("is described, and answers %d.", a.status)
	case !response.Present() && a.succeeded() && op.Get("responses").Present():
		return fault("answers %d, which is not described.", a.status)
	}
	schema, types := response.get("schema"), []string{}
	for mediaType, content := range response.Get("content").Fields() {
		mediaType, _, _ = strings.Cut(mediaType, ";")
		if !hasFields(content.Get("schema")) && isJSON(mediaType) { // frameworks write this where they do not know
			return nil
		}
		if types = append(types, mediaType); mediaType == a.mediaType || !schema.Present() && fits(mediaType, a.mediaType) {
			schema = value{content, response.file}.get("schema")
		}
	}
	switch {
	case a.status == http.StatusNoContent || a.status/100 == 3 || !a.succeeded() && a.mediaType == "":
	case len(types) > 0 && !slices.ContainsFunc(types, func(described string) bool { return fits(described, a.mediaType) }):
		return fault("answers %d as %q, and is described as %s.", a.status, a.mediaType, strings.Join(types, " or "))
	case schema.Present() && isJSON(a.mediaType) && a.body != nil:
		if misfit, err := d.misfit(schema, a.body); err != nil {
			severity = runtime.Medium
			return fault("was not compared, since %v.", err)
		} else if misfit != "" {
			return fault("answers %d with a body that does not fit its description.\n%s", a.status, misfit)
		}
	}
	return nil
}

// orNone is the zero value if there is nothing.
func (v value) orNone() value {
	if !v.Present() {
		return value{}
	}
	return v
}

func hasFields(node yamldoc.Node) bool {
	for range node.Fields() {
		return true
	}
	return false
}

func fits(described, mediaType string) bool {
	family, isRange := strings.CutSuffix(described, "*")
	return described == mediaType || described == "*/*" || isRange && strings.HasPrefix(mediaType, family) || isJSON(described) && isJSON(mediaType)
}
