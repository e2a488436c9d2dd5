package project

import (
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/cmd/internal/project/modules"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/stdlib"
	"github.com/conductor/conductor/stdlib/detect"
)

// Starter is the policy of a project that has none. It is what `init` writes, what
// stands in until then, and what a run from an empty folder commits.
type Starter struct {
	Text  string
	Found detect.Found
}

// Starter returns the starting policy, which imports source: the standard policy, or a copy of it.
func (l Location) Starter(source string) (Starter, error) {
	files := resolver{modules: &modules.Cache{Offline: l.Offline}, dir: l.Dir, texts: map[string]string{}}
	layers, err := l.layers(files)
	return l.starter(source, l.seatable(files, layers)), err
}

// starter seats the agent CLIs that are installed, the first of which does the work.
// With a nil list, the seats are left to the global policy.
func (l Location) starter(source string, installed []string) Starter {
	found := detect.Commands(os.DirFS(l.Enclosing))
	file := hclwrite.NewFile()
	body := file.Body()
	add := func(about, blockType string, labels ...string) *hclwrite.Body {
		comment(body, about)
		block := body.AppendNewBlock(blockType, labels)
		body.AppendNewline()
		return block.Body()
	}
	add("How coding agents work on this project. `conductor plan` shows what it means, for free.", "import", source)
	repo := add("These run in a fresh worktree: setup once, test at the gates, and start to serve an app at $PORT.", "repo", detectedRepo)
	describeRepo(repo, found, nil)
	if found.StartIsDoubtful {
		repo.AppendNewline()
		comment(repo, "The app seems to need settings or a database. Once this works in a fresh checkout, turn it on:\nstart = "+literal(found.Start))
	}
	if len(installed) > 0 && installed[0] != stdlib.DefaultExecutor {
		add("The agent CLI that does the work.", "override", "executor", lang.DefaultExecutor).SetAttributeValue("kind", cty.StringVal(installed[0]))
	}
	if installed != nil && l.Std == stdlib.DefaultPolicy {
		add(`The other CLIs on the review panels, such as ["gemini", "codex"]. Everyone who starts a run needs them.`,
			"override", "variable", stdlib.OtherVendors).SetAttributeValue("default", stringList(installed[min(1, len(installed)):]))
	}
	comment(body, `What no change may do. The gates hold every run to it.
intent {
  hard_limit "personal_data" {
    text = "No personal data in logs"
  }
}`)
	return Starter{Text: strings.Replace(string(file.Bytes()), "{\n}", "{}", 1), Found: found} // the import on one line
}

func comment(body *hclwrite.Body, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte("# " + line + "\n")}})
	}
}

func literal(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }
