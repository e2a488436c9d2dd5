package containers

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
	"github.com/conductor/conductor/stdlib/survey/internal/yamldoc"
)

// checkHealth starts the project's main compose file, or else a Dockerfile at its top
// that has a health check.
func checkHealth(ctx context.Context, p *survey.Project, tree *source.Tree, stacks []stack) survey.Result {
	skipped := func(why string) survey.Result {
		return survey.Result{Status: survey.Pass, Reason: "The files were read. Health was not tried: " + why + "."}
	}
	if file := tree.File("Dockerfile"); file != nil && slices.ContainsFunc(instructionsOf(file.Text), func(in instruction) bool { return in.keyword == "HEALTHCHECK" }) {
		alone, _ := yamldoc.Parse(`{services: {app: {build: .}}}`)
		stacks = append(stacks, stack{file, alone})
	}
	at := slices.IndexFunc(stacks, func(s stack) bool { return s.file.Dir == "." && (s.isMain() || s.file.Path == "Dockerfile") })
	if at < 0 {
		return skipped("the project's top has no compose file, and no Dockerfile with a HEALTHCHECK")
	}
	isolated, err := stacks[at].isolate(tree)
	if err != nil {
		return skipped(err.Error())
	}
	if !hasLocalEngine(ctx, p) {
		return skipped("no Docker engine with compose answers on this machine")
	}
	scratch, err := p.Scratch(ctx)
	if err != nil {
		return survey.NotSetUp(err)
	}
	result, err := stacks[at].start(ctx, scratch, isolated)
	if err != nil {
		result = survey.Result{Status: survey.NotChecked, Reason: err.Error(), Remedy: "See that `docker compose up --wait` works in a fresh checkout."}
	}
	return result
}

// hasLocalEngine asks no engine on another machine, which may be one in real use.
func hasLocalEngine(ctx context.Context, p *survey.Project) bool {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	host, err := p.Output(ctx, []string{"docker", "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"})
	if chosen := os.Getenv("DOCKER_HOST"); err != nil || !strings.HasPrefix(host, "unix://") || chosen != "" && !strings.HasPrefix(chosen, "unix://") {
		return false
	}
	return p.Run(ctx, []string{"docker", "version"}, nil, nil, nil) == nil && p.Run(ctx, []string{"docker", "compose", "version"}, nil, nil, nil) == nil
}

func (s stack) start(ctx context.Context, scratch *survey.Project, isolated []byte) (survey.Result, error) {
	folder, err := os.MkdirTemp("", "conductor-compose-")
	if err != nil {
		return survey.Result{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, "compose.json")
	if err := os.WriteFile(file, isolated, 0o600); err != nil {
		return survey.Result{}, err
	}
	project := "conductor-" + strings.ToLower(rand.Text())
	compose := func(ctx context.Context, args ...string) (string, error) {
		return scratch.Output(ctx, slices.Concat([]string{"docker", "compose", "--project-name", project, "--project-directory", scratch.Dir, "--file", file}, args))
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
		defer cancel()
		_, _ = compose(ctx, "down", "--volumes", "--rmi", "local", "--timeout", "5") // all of it is this project's own
	}()
	output, err := compose(ctx, "up", "--build", "--wait", "--wait-timeout", "300")
	if err == nil {
		return survey.Result{Status: survey.Pass, Reason: "Every service started, and passed any health check that it has."}, nil
	}
	listing, _ := compose(ctx, "ps", "--all", "--format", "json")
	result, states := survey.Result{Status: survey.Pass, Reason: "Every service started or ran to its end."}, []string{}
	for _, entry := range regexp.MustCompile(`(?m)^\{.*\}$`).FindAllString(listing, -1) {
		var container struct {
			Service, State, Health string
			ExitCode               int
		}
		if json.Unmarshal([]byte(entry), &container) != nil {
			continue
		}
		if states = append(states, container.State); container.Health == "unhealthy" || container.Health == "starting" || container.ExitCode != 0 || container.State == "restarting" {
			logs, _ := compose(ctx, "logs", "--no-color", "--tail", "20", "--", container.Service)
			result.Findings = append(result.Findings, runtime.Finding{
				Severity: runtime.High, Path: s.file.Path, Line: s.Get("services", container.Service).Line,
				Message: fmt.Sprintf("The service %s does not become healthy.\n%s", container.Service, survey.LastLines(logs)),
			})
		}
	}
	// A service that ends well also fails the wait.
	if result.Findings == nil && (!slices.Contains(states, "exited") || slices.Contains(states, "created")) {
		return result, fmt.Errorf("the containers did not start: %w\n%s", err, survey.LastLines(output))
	}
	return result, nil
}
