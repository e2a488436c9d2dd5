package harden

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/conductor/conductor/stdlib/survey"
)

// ecosystems are spelt as OSV spells them.
var ecosystems = []string{"Go", "npm", "PyPI"}

// lockFormat returns osv-scanner's name for a file's format.
func lockFormat(file string) string {
	folder, name := path.Split(file)
	switch {
	case path.Ext(name) == ".txt" && (strings.Contains(name, "requirements") || path.Base(folder) == "requirements"):
		return "requirements.txt"
	case name == "npm-shrinkwrap.json":
		return "package-lock.json"
	}
	return name
}

// ecosystemOf is empty for a file that pins no versions.
func ecosystemOf(file string) string {
	switch lockFormat(file) {
	case "go.mod":
		return "Go"
	case "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock":
		return "npm"
	case "requirements.txt", "poetry.lock", "uv.lock", "Pipfile.lock", "pdm.lock":
		return "PyPI"
	}
	return ""
}

// lockFiles lists the files that pin dependencies, by ecosystem.
func (s Scope) lockFiles(p *survey.Project) map[string][]string {
	locks := map[string][]string{}
	for _, file := range s.files(p, Vulnerabilities) {
		ecosystem := ecosystemOf(file)
		if ecosystem == "" || !isProduct(file) {
			continue
		}
		if ecosystem != "Go" || slices.ContainsFunc(linesOf(p, file), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "require") }) {
			locks[ecosystem] = append(locks[ecosystem], file)
		}
	}
	return locks
}

// unlocked lists the manifests that declare dependencies, with no lock file beside or above them.
func (s Scope) unlocked(p *survey.Project) (manifests []string) {
	locked := map[[2]string]bool{}
	for _, file := range p.Files {
		if ecosystem := ecosystemOf(file); ecosystem != "" && isProduct(file) {
			locked[[2]string{ecosystem, path.Dir(file)}] = true
			if path.Base(path.Dir(file)) == "requirements" {
				locked[[2]string{ecosystem, path.Dir(path.Dir(file))}] = true
			}
		}
	}
	for _, file := range s.files(p, Vulnerabilities) {
		ecosystem := declaredEcosystem(p, file)
		for folder := file; ecosystem != "" && folder != "."; {
			if folder = path.Dir(folder); locked[[2]string{ecosystem, folder}] {
				ecosystem = ""
			}
		}
		if ecosystem != "" {
			manifests = append(manifests, file)
		}
	}
	return manifests
}

// declaredEcosystem returns the ecosystem of a manifest that has dependencies, or cannot be read.
func declaredEcosystem(p *survey.Project, file string) string {
	name := path.Base(file)
	if name != "package.json" && name != "pyproject.toml" || !isProduct(file) {
		return ""
	}
	var manifest struct {
		Dependencies map[string]string
		Project      struct{ Dependencies []string }
		Tool         struct{ Poetry *struct{} }
	}
	switch text := []byte(strings.Join(linesOf(p, file), "\n")); {
	case name == "package.json" && (json.Unmarshal(text, &manifest) != nil || len(manifest.Dependencies) > 0):
		return "npm"
	case name == "pyproject.toml" && (toml.Unmarshal(text, &manifest) != nil || len(manifest.Project.Dependencies) > 0 || manifest.Tool.Poetry != nil):
		return "PyPI"
	}
	return ""
}
