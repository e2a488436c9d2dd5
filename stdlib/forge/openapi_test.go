package forge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/stdlib/forge/forgetest"
)

const descriptionVariable = "CONDUCTOR_TEST_GITHUB_OPENAPI"

// usedPaths are all that the client calls, other than GraphQL, git and log downloads.
var usedPaths = []string{
	"/user",
	"/repos/{owner}/{repo}",
	"/repos/{owner}/{repo}/actions/jobs/{job_id}/logs",
	"/repos/{owner}/{repo}/collaborators/{username}/permission",
	"/repos/{owner}/{repo}/commits/{ref}/check-runs",
	"/repos/{owner}/{repo}/commits/{ref}/status",
	"/repos/{owner}/{repo}/issues/comments/{comment_id}",
	"/repos/{owner}/{repo}/issues/{issue_number}",
	"/repos/{owner}/{repo}/issues/{issue_number}/comments",
	"/repos/{owner}/{repo}/issues/{issue_number}/labels",
	"/repos/{owner}/{repo}/issues/{issue_number}/labels/{name}",
	"/repos/{owner}/{repo}/pulls",
	"/repos/{owner}/{repo}/pulls/{pull_number}",
	"/repos/{owner}/{repo}/pulls/{pull_number}/comments",
	"/repos/{owner}/{repo}/pulls/{pull_number}/reviews",
}

// TestGitHubDescription tells the stories again, and holds every REST exchange to
// GitHub's published description. No side may use a parameter or a field that is
// not described. The stand-in may leave fields out of its replies.
func TestGitHubDescription(t *testing.T) {
	file := need.Path(t, descriptionVariable, "generated/api.github.com.json of the npm package @octokit/openapi")
	description, err := loadDescription(file)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for title, story := range stories {
		t.Run(title, func(t *testing.T) {
			w := newWorld(t, "github")
			w.server.Observe(func(exchange forgetest.Exchange) {
				if path, rest := strings.CutPrefix(exchange.Request.URL.Path, "/api/v3"); rest {
					template, err := checkExchange(description, path, exchange)
					if seen[template] = true; err != nil {
						t.Errorf("%s %s: %.600s", exchange.Request.Method, path, err)
					}
				}
			})
			story(w)
		})
	}
	equal(t, slices.Sorted(maps.Keys(seen)), slices.Sorted(slices.Values(usedPaths)))
}

// loadDescription cuts out the paths used and the components that they lead to, which is quick to load.
func loadDescription(file string) (*openapi3.T, error) {
	type parts map[string]json.RawMessage
	type document struct {
		OpenAPI    string           `json:"openapi"`
		Paths      parts            `json:"paths"`
		Components map[string]parts `json:"components"`
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var whole document
	if err := json.Unmarshal(text, &whole); err != nil {
		return nil, err
	}
	cut := document{whole.OpenAPI, parts{}, map[string]parts{}}
	for kind := range whole.Components {
		cut.Components[kind] = parts{}
	}
	reference := regexp.MustCompile(`"#/components/([^/"]+)/([^/"]+)"`)
	var follow func(json.RawMessage)
	follow = func(part json.RawMessage) {
		for _, match := range reference.FindAllStringSubmatch(string(part), -1) {
			if kind, name := match[1], match[2]; cut.Components[kind][name] == nil {
				cut.Components[kind][name] = whole.Components[kind][name]
				follow(whole.Components[kind][name])
			}
		}
	}
	for _, path := range usedPaths {
		cut.Paths[path] = whole.Paths[path]
		follow(whole.Paths[path])
	}
	if text, err = json.Marshal(cut); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(text)
}

func checkExchange(description *openapi3.T, path string, exchange forgetest.Exchange) (template string, err error) {
	request, response := exchange.Request, exchange.Response
	template, parameters := matchPath(path)
	item := description.Paths.Value(template)
	if item == nil || item.GetOperation(request.Method) == nil {
		return template, fmt.Errorf("%s is not described", request.Method)
	}
	operation := item.GetOperation(request.Method)
	for name := range request.URL.Query() {
		if operation.Parameters.GetByInAndName("query", name) == nil {
			return template, fmt.Errorf("the parameter %s is not described", name)
		}
	}
	if operation.RequestBody != nil {
		closeSchema(operation.RequestBody.Value.Content.Get("application/json").Schema, false)
	}
	input := &openapi3filter.RequestValidationInput{
		Request: request, PathParams: parameters, Options: &openapi3filter.Options{SkipSettingDefaults: true},
		Route: &routers.Route{Spec: description, Path: template, PathItem: item, Method: request.Method, Operation: operation},
	}
	if err := openapi3filter.ValidateRequest(request.Context(), input); err != nil {
		return template, err
	}
	described := operation.Responses.Status(response.Code)
	switch {
	case described == nil && response.Code >= http.StatusBadRequest:
		return template, nil // refusals that any call can meet are not listed for each
	case described == nil:
		return template, fmt.Errorf("the status %d is not described", response.Code)
	}
	if content := described.Value.Content.Get("application/json"); content != nil {
		closeSchema(content.Schema, true)
	}
	reply := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: response.Code, Header: response.Header()}
	return template, openapi3filter.ValidateResponse(request.Context(), reply.SetBodyBytes(response.Body.Bytes()))
}

func matchPath(path string) (template string, parameters map[string]string) {
	for _, template := range usedPaths {
		parameters := map[string]string{}
		if slices.EqualFunc(strings.Split(template, "/"), strings.Split(path, "/"), func(want, got string) bool {
			parameters[strings.Trim(want, "{}")] = got
			return want == got || strings.HasPrefix(want, "{")
		}) {
			return template, parameters
		}
	}
	return path, nil
}

// closeSchema forbids undescribed fields at every depth. If partial, it lets fields be absent.
func closeSchema(reference *openapi3.SchemaRef, partial bool) {
	if reference == nil || reference.Value.AdditionalProperties.Has != nil && !*reference.Value.AdditionalProperties.Has && reference.Value.Required == nil {
		return
	}
	schema := reference.Value
	if len(schema.Properties) > 0 {
		schema.WithoutAdditionalProperties()
	}
	if partial {
		// With fewer fields, a value can match more than one alternative.
		schema.Required, schema.AnyOf, schema.OneOf, schema.Discriminator = nil, append(schema.AnyOf, schema.OneOf...), nil, nil
	}
	for _, inner := range slices.Concat(slices.Collect(maps.Values(schema.Properties)), schema.AnyOf, schema.OneOf, openapi3.SchemaRefs{schema.Items}) {
		closeSchema(inner, partial)
	}
}
