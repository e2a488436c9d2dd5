// Package plugin writes a Claude Code plugin from a policy. At run time the plugin is
// served by stdlib/executor/dispatch.
package plugin

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"text/template"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/stdlib/executor/dispatch"
)

const (
	// Folder holds the marketplace and, beneath that, the plugin.
	Folder = ".claude-plugin"
	// ID names the plugin, in its marketplace.
	ID   = dispatch.Plugin + "@" + dispatch.Plugin
	home = Folder + "/" + dispatch.Plugin
)

const description = "Runs a team's policy for coding agents to a reviewed branch. The engine, and not the model, decides what comes next."

// Policy is one whose agents the plugin is to have.
type Policy struct {
	// Name is empty for the project's own.
	Name string
	Plan *compiler.Plan
}

//go:embed texts
var texts embed.FS

// Files returns the plugin and its marketplace, by slash-separated path. They depend on
// nothing but the policies. Of two agents with one name, the first is taken.
func Files(policies ...Policy) (map[string]string, error) {
	templates, err := template.New("").Funcs(template.FuncMap{"quote": quote, "join": strings.Join, "line": oneLine}).ParseFS(texts, "texts/*.md")
	if err != nil {
		return nil, err
	}
	subagents, roster := subagentsOf(policies), dispatch.Roster{}
	files := map[string]string{home + "/" + hooksFile: encode(hooks())}
	render := func(path, name string, execute func(*template.Template, *strings.Builder) error) {
		var text strings.Builder
		if failed := execute(templates.Lookup(name+".md"), &text); failed != nil {
			err = failed
		}
		files[home+"/"+path+".md"] = text.String()
	}
	for _, agent := range subagents {
		roster[agent.Name] = agent.Subagent
		render("agents/"+agent.Name, "subagent", with(agent))
	}
	render("agents/"+dispatch.Orchestrator, "orchestrator", with(policies))
	render("skills/workflow-reference/SKILL", "reference", with(policies))
	for _, name := range []string{"conduct", "setup", "shape", "run"} {
		render("commands/"+name, name, with(policies))
	}
	files[home+"/"+dispatch.RosterFile] = encode(roster)

	// Claude Code keeps its copy of a plugin until the version changes.
	version := fmt.Sprintf("1.0.0+%.4x", sha256.Sum256([]byte(encode(files))))
	author := &person{dispatch.Plugin}
	files[home+"/.claude-plugin/plugin.json"] = encode(manifest{Name: dispatch.Plugin, Version: version, Description: description, Author: author})
	files[Folder+"/marketplace.json"] = encode(manifest{
		Name: dispatch.Plugin, Description: "The conductor plugin.", Owner: author,
		Plugins: []manifest{{Name: dispatch.Plugin, Description: description, Source: "./" + home}},
	})
	return files, err
}

func with[T any](data T) func(*template.Template, *strings.Builder) error {
	return func(t *template.Template, text *strings.Builder) error { return t.Execute(text, data) }
}

// manifest describes a plugin or a marketplace.
type manifest struct {
	Name        string     `json:"name"`
	Version     string     `json:"version,omitempty"`
	Description string     `json:"description"`
	Source      string     `json:"source,omitempty"`
	Author      *person    `json:"author,omitempty"`
	Owner       *person    `json:"owner,omitempty"`
	Plugins     []manifest `json:"plugins,omitempty"`
}

type person struct {
	Name string `json:"name"`
}

func encode[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // it is made of strings and numbers
	return text.String()
}
