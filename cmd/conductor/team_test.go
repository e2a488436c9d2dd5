//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/conductor/conductor/stdlib/executor/modeltest"
)

// team has what each step of std/sdlc's full workflow writes and answers. A step that
// it lacks finds nothing to do, and a judge passes.
type team map[string]part

type part struct {
	files  map[string]string
	answer string
}

const (
	nothingToDo = `{"not_applicable": "Nothing to do here"}`
	passes      = `{"verdict": "pass"}`
)

// pageTeam builds a web application that has a page for each word. All but the last
// are there already, and with only one it founds the project.
func pageTeam(words ...string) team {
	word, id := words[len(words)-1], fmt.Sprintf("REQ-%03d", len(words))
	var brd strings.Builder
	var claims []string
	for i, word := range words {
		fmt.Fprintf(&brd, "### REQ-%03d: There is a %s page\nAcceptance criteria:\n- GET /%[2]s answers %[2]q\n\n", i+1, word)
		claims = append(claims, fmt.Sprintf(`{"id": "REQ-%03d", "tests": ["Test_%s"]}`, i+1, word))
	}
	review := func(name string) part {
		return part{answer: fmt.Sprintf(`{"outputs": {%q: {"summary": "Read", "findings": []}}}`, name)}
	}
	writes := func(name, text string) part { return part{files: map[string]string{name: text}} }
	parts := team{
		"step.research":              writes("docs/sdlc/BRD.md", brd.String()),
		"step.security_requirements": writes("docs/sdlc/design/threat-model.md", "The "+word+" page takes no input.\n"),
		"step.architect": {files: map[string]string{
			"docs/sdlc/design/architecture.md":           "One handler a page.\n",
			"docs/sdlc/specs/" + id + "-" + word + ".md": "# The " + word + " page\nRequirements: " + id + "\n",
		}},
		"step.test_design": {files: map[string]string{
			"docs/sdlc/design/test-plan.md": "One test a page.\n",
			"docs/sdlc/BRD-tracker.json":    `{"requirements": [` + strings.Join(claims, ", ") + "]}\n",
			word + "_test.go":               fmt.Sprintf(pageTest, word),
		}},
		"step.build":           writes(word+".go", fmt.Sprintf(pageCode, word)),
		"step.security_review": review("security_review"),
		"step.code_review":     review("code_review"),
		"step.test_audit":      writes("docs/sdlc/reports/qa.md", "The "+word+" page is covered.\n"),
	}
	if len(words) == 1 {
		parts["step.project_setup"] = part{
			files:  map[string]string{"go.mod": "module example.com/pages\n\ngo 1.24\n", "main.go": pageServer},
			answer: `{"commands": {"test": "go test ./...", "start": "go run ."}}`,
		}
	}
	return parts
}

const (
	pageServer = `package main

import (
	"cmp"
	"log"
	"net/http"
	"os"
	"time"
)

var pages = http.NewServeMux()

func main() {
	server := http.Server{Addr: "127.0.0.1:" + cmp.Or(os.Getenv("PORT"), "8080"), Handler: pages, ReadHeaderTimeout: time.Second}
	log.Fatal(server.ListenAndServe())
}
`
	pageCode = `package main

import (
	"fmt"
	"net/http"
)

func init() {
	pages.HandleFunc("GET /%s", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, %[1]q) })
}
`
	pageTest = `package main

import (
	"net/http/httptest"
	"testing"
)

func Test_%s(t *testing.T) {
	answer := httptest.NewRecorder()
	pages.ServeHTTP(answer, httptest.NewRequest("GET", "/%[1]s", nil))
	if answer.Body.String() != %[1]q {
		t.Error(answer.Body)
	}
}
`
)

// script writes the team as the scripted executor's answers.
func (parts team) script() string {
	file := hclwrite.NewFile()
	add := func(label string, p part) {
		body := file.Body().AppendNewBlock("answer", []string{label}).Body()
		var fields map[string]ctyjson.SimpleJSONValue
		_ = json.Unmarshal([]byte(p.answer), &fields) // no answer has no fields
		for name, value := range fields {
			body.SetAttributeValue(name, value.Value)
		}
		files := map[string]cty.Value{}
		for name, text := range p.files {
			files[name] = cty.StringVal(text)
		}
		if len(files) > 0 {
			body.SetAttributeValue("files", cty.MapVal(files))
		}
	}
	for label, p := range parts {
		add(label, p)
	}
	for _, judge := range []string{"critic", "qa_review", "completeness_validator"} {
		add("agent."+judge, part{answer: passes})
	}
	add("*", part{answer: nothingToDo})
	return string(file.Bytes())
}

var addressee = regexp.MustCompile(`You are (?:the judge of )?(?:each\.\S+\]\.)?((?:step|gate)\.\w+)`)

// nodeOf returns the node that a prompt is for, without the item that it may be in.
func nodeOf(c modeltest.Conversation) string {
	if match := addressee.FindStringSubmatch(c.Prompt); match != nil {
		return match[1]
	}
	return ""
}

// move plays the team to a real CLI.
func (parts team) move(c modeltest.Conversation) modeltest.Move {
	p, has := parts[nodeOf(c)]
	switch {
	case strings.HasPrefix(nodeOf(c), "gate."):
		return modeltest.Answer(passes)
	case !has:
		return modeltest.Answer(nothingToDo)
	case len(p.files) > 0 && c.Turn == 0:
		var shell strings.Builder
		for _, name := range slices.Sorted(maps.Keys(p.files)) {
			fmt.Fprintf(&shell, "mkdir -p \"$(dirname %s)\" && cat >%[1]s <<'END'\n%sEND\n", name, p.files[name])
		}
		return modeltest.Bash(shell.String())
	case p.answer == "":
		return modeltest.Answer(`{"summary": "Done"}`)
	}
	return modeltest.Answer(p.answer)
}
