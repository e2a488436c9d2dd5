package detect

import (
	"maps"
	"slices"
	"strings"
)

// pyproject is the part of pyproject.toml that bears on running tests.
type pyproject struct {
	Project *struct {
		Name         string
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
		Dynamic      []string
	}
	BuildSystem *struct {
		Backend string `toml:"build-backend"`
	} `toml:"build-system"`
	// An entry is a requirement string, or a table that includes another group.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		Pytest *struct{}
		Poetry *poetrySettings
		UV     *struct {
			Workspace       *struct{ Members []string }
			DevDependencies []string `toml:"dev-dependencies"`
		}
	}
}

type poetrySettings struct {
	Name            string
	PackageMode     *bool `toml:"package-mode"`
	Packages        []struct{ Include string }
	Extras          map[string][]string
	Dependencies    poetryDependencies
	DevDependencies poetryDependencies `toml:"dev-dependencies"`
	Group           map[string]poetryGroup
}

type poetryGroup struct {
	Optional     bool
	Dependencies poetryDependencies
}

// poetryDependencies is read for its keys; a value is a string, table or list.
type poetryDependencies map[string]any

// testSets are the names of the extras and groups that hold what tests need.
var testSets = []string{"test", "tests", "testing", "dev"}

func testSetsIn[V any](sets map[string]V) []string {
	return slices.DeleteFunc(slices.Clone(testSets), func(name string) bool {
		_, ok := sets[name]
		return !ok
	})
}

// testExtras and testGroups name the sets to install.
func (p pyproject) testExtras() []string {
	if p.Project != nil && len(p.Project.Extras) > 0 {
		return testSetsIn(p.Project.Extras)
	}
	if p.Tool.Poetry != nil {
		return testSetsIn(p.Tool.Poetry.Extras)
	}
	return nil
}

func (p pyproject) testGroups() []string {
	if p.Tool.Poetry != nil && len(p.Tool.Poetry.Group) > 0 {
		return testSetsIn(p.Tool.Poetry.Group)
	}
	return testSetsIn(p.Groups)
}

// projectRequirements is what installing the project with its test extras brings.
func (p pyproject) projectRequirements() []string {
	if p.Project == nil {
		return nil
	}
	requirements := slices.Clone(p.Project.Dependencies)
	for _, extra := range p.testExtras() {
		requirements = append(requirements, p.Project.Extras[extra]...)
	}
	return requirements
}

// groupRequirements spells the test groups out, since only a recent pip reads them.
func (p pyproject) groupRequirements() []string {
	var requirements []string
	groups := testSetsIn(p.Groups)
	for i := 0; i < len(groups); i++ {
		for _, entry := range p.Groups[groups[i]] {
			switch entry := entry.(type) {
			case string:
				requirements = append(requirements, entry)
			case map[string]any:
				if included, ok := entry["include-group"].(string); ok && !slices.Contains(groups, included) {
					groups = append(groups, included)
				}
			}
		}
	}
	return requirements
}

// toolRequirements is what uv or Poetry installs from its own tables.
func (p pyproject) toolRequirements() []string {
	var requirements []string
	if uv := p.Tool.UV; uv != nil {
		requirements = append(requirements, uv.DevDependencies...)
	}
	if poetry := p.Tool.Poetry; poetry != nil {
		requirements = slices.AppendSeq(requirements, maps.Keys(poetry.Dependencies))
		requirements = slices.AppendSeq(requirements, maps.Keys(poetry.DevDependencies))
		for name, group := range poetry.Group {
			if !group.Optional || slices.Contains(testSets, name) {
				requirements = slices.AppendSeq(requirements, maps.Keys(group.Dependencies))
			}
		}
	}
	return requirements
}

// needsBuild reports whether only the build backend can make the project importable
// or list its dependencies.
func (p pyproject) needsBuild() bool {
	if p.Project != nil && (slices.Contains(p.Project.Dynamic, "dependencies") || slices.Contains(p.Project.Dynamic, "optional-dependencies")) {
		return true
	}
	return p.BuildSystem != nil && slices.ContainsFunc([]string{"maturin", "mesonpy", "scikit_build"}, func(compiler string) bool {
		return strings.HasPrefix(p.BuildSystem.Backend, compiler)
	})
}
