// Package stdlib is what ships in the box: the standard policies, executors, checks, forges and trackers.
package stdlib

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/acp"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/codex"
	"github.com/conductor/conductor/stdlib/executor/command"
	"github.com/conductor/conductor/stdlib/executor/gemini"
	"github.com/conductor/conductor/stdlib/executor/scripted"
	"github.com/conductor/conductor/stdlib/survey"
)

const (
	// DefaultPolicy is used where a project has none.
	DefaultPolicy = lang.StdPrefix + "sdlc"
	// ShapingPolicy lends its shaper to a policy that has none.
	ShapingPolicy = lang.StdPrefix + "concerto"
	// DefaultExecutor is the kind that a policy gets unless it names one.
	DefaultExecutor = "claude"
	// OtherVendors is the variable of DefaultPolicy that seats its panels.
	OtherVendors = "other_vendors"
)

func kinds() []runtime.ExecutorKind {
	return []runtime.ExecutorKind{claude.Kind(), codex.Kind(), gemini.Kind(), acp.Kind(), command.Kind(), scripted.Kind()}
}

// Executors returns every kind of executor, by name.
func Executors() map[string]runtime.ExecutorKind {
	byName := map[string]runtime.ExecutorKind{}
	for _, kind := range kinds() {
		byName[kind.Schema.Kind] = kind
	}
	return byName
}

// AgentCLIs lists the kinds of executor that can be installed, in the order in which panels seat them.
func AgentCLIs() []string { return []string{DefaultExecutor, "gemini", "codex"} }

// Installed lists those of AgentCLIs that this machine has.
func Installed() (present []string) {
	all := Executors()
	for _, name := range AgentCLIs() {
		if isThere := all[name].Present; isThere != nil && isThere() {
			present = append(present, name)
		}
	}
	return present
}

// Checks returns every built-in check, by name.
func Checks() map[string]runtime.CheckKind {
	byName := map[string]runtime.CheckKind{}
	for _, kind := range checkKinds() {
		byName[kind.Schema.Kind] = kind
	}
	return byName
}

// Catalog describes the executors and checks to the compiler.
func Catalog() (catalog compiler.Catalog) {
	for _, kind := range kinds() {
		catalog.Executors = append(catalog.Executors, kind.Schema)
	}
	for _, kind := range checkKinds() {
		catalog.Checks = append(catalog.Checks, kind.Schema)
	}
	catalog.Domains = survey.Names(domains())
	catalog.Policies = Policies{}.Names()
	catalog.DefaultExecutor = DefaultExecutor
	return catalog
}

//go:embed policies
var embedded embed.FS

const policyFolder = "policies/"

// Policies is the lang.Resolver for names that start with lang.StdPrefix.
type Policies struct{}

// Names lists the standard policies.
func (Policies) Names() []string { return matching(policyFolder + "*") }

// Module lists the files of a standard policy.
func (p Policies) Module(name string) ([]string, error) {
	if !slices.Contains(p.Names(), name) {
		return nil, fmt.Errorf("there is no standard policy %q. %s", name, lang.Suggest(name, p.Names()))
	}
	return matching(embeddedPath(name) + "/*.hcl"), nil
}

// Tests lists the files of tests that a standard policy ships with.
func (Policies) Tests(name string) []string {
	return matching(embeddedPath(name) + "/tests/*" + lang.TestSuffix)
}

// ReadFile returns a file of a standard policy.
func (Policies) ReadFile(name string) ([]byte, error) {
	return embedded.ReadFile(embeddedPath(name))
}

// Folder returns all the files of a standard policy, with its prompts and tests.
func (p Policies) Folder(name string) (fs.FS, error) {
	if _, err := p.Module(name); err != nil {
		return nil, err
	}
	return fs.Sub(embedded, embeddedPath(name))
}

func embeddedPath(name string) string { return policyFolder + strings.TrimPrefix(name, lang.StdPrefix) }

// matching returns, as policies name them, the embedded files and folders that match a pattern.
func matching(pattern string) []string {
	names, _ := fs.Glob(embedded, pattern) // a bad pattern matches nothing
	for i, path := range names {
		names[i] = lang.StdPrefix + strings.TrimPrefix(path, policyFolder)
	}
	return names
}
