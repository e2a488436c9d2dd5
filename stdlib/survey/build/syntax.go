package build

import (
	"context"
	_ "embed" // for the parsers
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/detect"
	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// Code that needs no build must at least parse. Each of these programs is given a file
// with a request, runs none of the project's code, and prints an answer.
var (
	//go:embed parse.py
	pythonParser string
	//go:embed parse.cjs
	scriptParser string
)

type parseRequest struct {
	Files []string `json:"files"`
	// Minor is the least Python 3 that the project asks for, or 0.
	Minor int `json:"minor"`
}

type parseAnswer struct {
	// Version is set if the parser is older than the project asks for.
	Version  string            `json:"version"`
	Findings []runtime.Finding `json:"findings"`
}

func parsePython(ctx context.Context, p *survey.Project, tree *source.Tree, parts []Part) survey.Result {
	var request parseRequest
	for _, file := range tree.Files {
		if file.Language == source.Python && isProduct(file) && !p.Excludes(name, file.Path) {
			request.Files = append(request.Files, file.Path)
		}
	}
	least := regexp.MustCompile(`(?m)^(?:(?:requires-python|python|\s*python_requires) *= *["']?[>=~^ ]*)?3\.(\d+)`)
	for _, part := range parts {
		for _, manifest := range []string{"pyproject.toml", "setup.py", ".python-version"} {
			if file := tree.File(path.Join(part.Dir, manifest)); file != nil {
				if match := least.FindStringSubmatch(file.Text); match != nil {
					minor, _ := strconv.Atoi(match[1])
					request.Minor = max(request.Minor, minor)
				}
			}
		}
	}
	return parse(ctx, p, request, "python3", "-I", "-B", "-W", "ignore", "-c", pythonParser)
}

// parseScripts leaves out the packages whose own tools read their code.
func parseScripts(ctx context.Context, p *survey.Project, tree *source.Tree, parts []Part) survey.Result {
	var plain, tooled []Part
	for _, part := range parts {
		if build := detect.Build(part.FS(p)); build.Command != "" || build.Transpiled {
			tooled = append(tooled, part)
		} else if part.Node {
			plain = append(plain, part)
		}
	}
	var request parseRequest
	for _, file := range tree.Files {
		holds := func(part Part) bool { return part.Holds(file.Path) }
		if slices.Contains([]string{".js", ".cjs", ".mjs"}, path.Ext(file.Path)) && isProduct(file) && !p.Excludes(name, file.Path) &&
			slices.ContainsFunc(plain, holds) && !slices.ContainsFunc(tooled, holds) {
			request.Files = append(request.Files, file.Path)
		}
	}
	return parse(ctx, p, request, "node", "--experimental-vm-modules", "--no-warnings", "--input-type=commonjs", "-e", scriptParser)
}

func parse(ctx context.Context, p *survey.Project, request parseRequest, argv ...string) survey.Result {
	if len(request.Files) == 0 {
		return survey.Result{Status: survey.NotApplicable}
	}
	answer, err := ask(ctx, p, request, argv)
	switch {
	case err != nil:
		return survey.Result{Status: survey.NotChecked, Reason: fmt.Sprintf("%s could not parse the code: %v", argv[0], err), Remedy: "Install " + argv[0] + "."}
	case answer.Version != "" && len(answer.Findings) > 0:
		return survey.Result{
			Status: survey.NotChecked, Reason: fmt.Sprintf("The project asks for Python 3.%d, and python3 is %s, which cannot parse %s.", request.Minor, answer.Version, answer.Findings[0].Place()),
			Remedy: "Put the project's Python first on the PATH.",
		}
	}
	return survey.Result{Status: survey.Pass, Findings: answer.Findings}
}

func ask(ctx context.Context, p *survey.Project, request parseRequest, argv []string) (answer parseAnswer, err error) {
	folder, err := os.MkdirTemp("", "conductor-parse-")
	if err != nil {
		return answer, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, "request.json")
	data, err := json.Marshal(request)
	if err := errors.Join(err, os.WriteFile(file, data, 0o600)); err != nil {
		return answer, err
	}
	var stdout strings.Builder
	stderr := &process.Tail{Limit: 1000}
	if err := p.Run(ctx, append(argv, file), nil, &stdout, stderr); err != nil {
		return answer, fmt.Errorf("%w\n%s", err, stderr)
	}
	return answer, json.Unmarshal([]byte(stdout.String()), &answer)
}
