package harden

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

// analyser finds dangerous calls in one language.
type analyser struct {
	tool       survey.Tool
	extensions []string
	// scan may return hits beside an error, which says what it could not read.
	scan func(ctx context.Context, p *survey.Project, files []string) ([]hit, error)
}

// hit is a dangerous call, on the lines from first to last.
type hit struct {
	kind, rule, path string
	first, last      int
}

func analysers() []analyser {
	return []analyser{
		{survey.Gosec, []string{".go"}, gosec},
		{survey.ASTGrep, scriptExtensions, astGrep},
		{survey.Ruff, []string{".py"}, ruff},
	}
}

var scriptExtensions = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}

// sources lists the project's own regular files that have one of the extensions.
func (s Scope) sources(p *survey.Project, extensions []string) []string {
	return slices.DeleteFunc(s.files(p, SAST), func(file string) bool {
		if !slices.Contains(extensions, path.Ext(file)) || !isProduct(file) {
			return true
		}
		info, err := fs.Lstat(p.FS, file)
		return err != nil || !info.Mode().IsRegular()
	})
}

func (s Scope) sastNeeds(p *survey.Project) (tools []survey.Tool) {
	for _, analyser := range analysers() {
		if len(s.sources(p, analyser.extensions)) > 0 {
			tools = append(tools, analyser.tool)
		}
	}
	return tools
}

func (s Scope) sast(ctx context.Context, p *survey.Project) survey.Result {
	var outcome outcome
	for _, analyser := range analysers() {
		files := s.sources(p, analyser.extensions)
		if len(files) == 0 {
			continue
		}
		hits, err := analyser.scan(ctx, p, files)
		hits = slices.DeleteFunc(hits, func(h hit) bool {
			_, wanted := slices.BinarySearch(files, h.path)
			return !wanted
		})
		outcome.add(weighAll(p, analyser.tool, hits), err)
	}
	s.reportUnscanned(p, SAST, &outcome)
	return outcome.result("there is no Go, JavaScript, TypeScript or Python source")
}

func weighAll(p *survey.Project, tool survey.Tool, hits []hit) (findings []runtime.Finding) {
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.path, b.path), a.first-b.first, cmp.Compare(a.kind, b.kind), cmp.Compare(a.rule, b.rule))
	})
	hits = slices.CompactFunc(hits, func(a, b hit) bool { return a.path == b.path && a.first == b.first && a.kind == b.kind })
	var lines []string
	for i, h := range hits {
		if i == 0 || h.path != hits[i-1].path {
			lines = linesOf(p, h.path)
		}
		weakness, evidence, severity := weaknessOf(h.kind), gather(h.path, lines, h.first, h.last), runtime.Medium
		// gosec reports every program that is started with a variable, shell or no shell.
		if weakness.what == "" || h.kind == commandInjection && tool.Name == survey.Gosec.Name && !evidence.usesShell() {
			continue
		}
		if weakness.weigh != nil {
			severity = weakness.weigh(evidence)
		}
		if severity == runtime.High && evidence.inScript() {
			severity = runtime.Medium
		} else if severity == runtime.Critical {
			weakness.what += ", with data from a request"
		}
		message := fmt.Sprintf("%s. %s.", weakness.what, weakness.remedy)
		if h.rule != "" { // a waiver names it
			message += fmt.Sprintf(" (%s %s)", tool.Name, h.rule)
		}
		findings = append(findings, runtime.Finding{Severity: severity, Type: h.kind, Path: h.path, Line: h.first, Message: message})
	}
	return findings
}

// linesOf returns one empty line for a file that cannot be read.
func linesOf(p *survey.Project, file string) []string {
	data, _ := fs.ReadFile(p.FS, file)
	text, err := lang.DecodeText(data)
	if err != nil {
		text = string(data)
	}
	return strings.Split(text, "\n")
}
