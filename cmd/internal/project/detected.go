package project

import (
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/detect"
)

const detectedRepo = "project"

// starter is the policy of a project that has none. It seats the agent CLIs that are
// installed, the first of which does the work.
func starter(std, repoDir string, installed []string) string {
	file := hclwrite.NewFile()
	body := file.Body()
	add := func(blockType string, labels ...string) *hclwrite.Body {
		body.AppendNewline()
		return body.AppendNewBlock(blockType, labels).Body()
	}
	body.AppendNewBlock("import", []string{std})
	describeRepo(add("repo", detectedRepo), repoDir, nil)
	if len(installed) > 0 && installed[0] != stdlib.DefaultExecutor {
		add("override", "executor", lang.DefaultExecutor).SetAttributeValue("kind", cty.StringVal(installed[0]))
	}
	if len(installed) > 0 && std == stdlib.DefaultPolicy {
		add("override", "variable", stdlib.OtherVendors).SetAttributeValue("default", stringList(installed[1:]))
	}
	return string(file.Bytes())
}

func stringList(texts []string) cty.Value {
	values := make([]cty.Value, len(texts))
	for i, text := range texts {
		values[i] = cty.StringVal(text)
	}
	return cty.TupleVal(values)
}

func lacksTest(policy *lang.Policy) bool {
	repos := policy.Root.All("repo")
	if policy.Root == nil || len(repos) > 0 && !slices.ContainsFunc(repos, func(repo *lang.Block) bool { return repo.Attr("test") == nil }) {
		return false
	}
	for name, text := range policy.Sources.Files {
		if strings.HasSuffix(name, ".hcl") && strings.Contains(text, "repo.test") {
			return true
		}
	}
	return false
}

// completion declares the repository, or fills in what the repo blocks leave out.
func (l Location) completion(root *lang.Block) string {
	file := hclwrite.NewFile()
	if len(root.All("repo")) == 0 {
		describeRepo(file.Body().AppendNewBlock("repo", []string{detectedRepo}).Body(), l.Enclosing, nil)
	}
	for _, declared := range root.All("repo") {
		dir := l.Enclosing
		if attr := declared.Attr("path"); attr != nil {
			path, _ := attr.Expr.Value(nil)
			if path.Type() != cty.String || !path.IsKnown() || path.IsNull() {
				continue // only the compiler can tell where it is
			}
			dir = enclosing(resolve(l.Dir, path.AsString()))
		}
		if declared.Attr("test") == nil {
			describeRepo(file.Body().AppendNewBlock("override", []string{"repo", declared.Name}).Body(), dir, declared)
		}
	}
	return string(file.Bytes())
}

func describeRepo(body *hclwrite.Body, dir string, declared *lang.Block) {
	found := detect.Commands(os.DirFS(dir))
	if found.Setup != "" && declared.Attr("setup") == nil {
		body.SetAttributeValue("setup", cty.StringVal(found.Setup))
	}
	if found.Test != "" {
		body.SetAttributeValue("test", cty.StringVal(found.Test))
	}
	if len(found.Ignore) > 0 && declared.Attr("ignore") == nil {
		body.SetAttributeValue("ignore", stringList(found.Ignore))
	}
}

// Detected reports whether conductor found the command, and the policy did not give it.
func (p *Policy) Detected(command *compiler.Command) bool {
	quoted := hclwrite.TokensForValue(cty.StringVal(command.String())).Bytes()
	return command != nil && strings.Contains(p.Plan.Sources.Files[lang.DetectedFile], string(quoted))
}
