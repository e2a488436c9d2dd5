package project

import (
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib/detect"
)

const detectedRepo = "project"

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
		describeRepo(file.Body().AppendNewBlock("repo", []string{detectedRepo}).Body(), detect.Commands(os.DirFS(l.Enclosing)), nil)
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
			describeRepo(file.Body().AppendNewBlock("override", []string{"repo", declared.Name}).Body(), detect.Commands(os.DirFS(dir)), declared)
		}
	}
	return string(file.Bytes())
}

func describeRepo(body *hclwrite.Body, found detect.Found, declared *lang.Block) {
	if found.Setup != "" && declared.Attr("setup") == nil {
		body.SetAttributeValue("setup", cty.StringVal(found.Setup))
	}
	if found.Test != "" {
		body.SetAttributeValue("test", cty.StringVal(found.Test))
	}
	if found.Start != "" && !found.StartIsDoubtful && declared.Attr("start") == nil {
		body.SetAttributeValue("start", cty.StringVal(found.Start))
	}
	if len(found.Ignore) > 0 && declared.Attr("ignore") == nil {
		body.SetAttributeValue("ignore", stringList(found.Ignore))
	}
}

// Detected reports whether conductor found the command, and the policy did not give it.
func (p *Policy) Detected(command *compiler.Command) bool {
	return command != nil && strings.Contains(p.Plan.Sources.Files[lang.DetectedFile], literal(command.String()))
}
