package detect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/conductor/conductor/lang/lazy"
)

// pythonManifest is what a project's packaging files say together.
type pythonManifest struct {
	// present is false when they only configure tools, as they may in any project.
	present   bool
	pyproject pyproject
	// extras and groups name the optional sets that tests need.
	extras, groups []string
	declaresPytest bool

	// What pip is to install: the project itself, files, and single requirements.
	editable         bool
	requirementFiles []string
	requirements     []string
}

var (
	// A plugin such as pytest-cov counts, since it brings pytest with it.
	pytestRequirement = lazy.Regexp(`(?i)^\s*pytest\b`)
	requirementLine   = lazy.Regexp(`(?m)^[ \t]*[^#\s].*$`)

	// setup.py is a program, so these can only say what it mentions.
	setuptoolsInstalls = lazy.Regexp(`install_requires|extras_require|ext_modules`)
	setuptoolsEmpty    = lazy.Regexp(`(install_requires|extras_require)\s*=\s*(\[\s*\]|\{\s*\})`)
	setuptoolsExtra    = lazy.Regexp(`(?m)(?:["']|^)(tests?|testing|dev)(?:["']\s*:|\s*=)`)

	mainRequirements = lazy.Regexp(`^requirements(/(base|common|main))?\.txt$`)
	testRequirements = lazy.Regexp(`^(requirements[-_./](tests?|testing|dev|local)|(tests?|dev)[-_]requirements)\.txt$`)
)

func readPythonManifest(project tree) pythonManifest {
	var m pythonManifest
	if toml.Unmarshal([]byte(project.read("pyproject.toml")), &m.pyproject) != nil {
		m.pyproject = pyproject{}
	}
	m.addPyproject(project.has("setup.py"))
	m.addSetuptools(project.read("setup.py") + "\n" + project.read("setup.cfg"))
	m.addRequirementFiles(project)
	return m
}

func (m *pythonManifest) addPyproject(hasSetupScript bool) {
	file := m.pyproject
	m.present = hasSetupScript || file.Project != nil || file.BuildSystem != nil || file.Tool.Poetry != nil || file.Tool.UV != nil && file.Tool.UV.Workspace != nil
	m.extras, m.groups = file.testExtras(), file.testGroups()
	own, grouped := file.projectRequirements(), file.groupRequirements()
	all := slices.Concat(own, grouped, file.toolRequirements())
	m.declaresPytest = slices.ContainsFunc(all, pytestRequirement().MatchString)

	// Without a build system the project is an application, which pip may be
	// unable to build.
	buildable := hasSetupScript || file.BuildSystem != nil
	m.editable = file.needsBuild() || buildable && !onlyPytest(all)
	m.requirements = grouped
	if !m.editable {
		m.requirements = slices.Concat(own, grouped)
	}
}

func (m *pythonManifest) addSetuptools(text string) {
	if !setuptoolsInstalls().MatchString(setuptoolsEmpty().ReplaceAllString(text, "")) {
		return
	}
	m.present, m.editable = true, true
	if _, extras, ok := strings.Cut(text, "extras_require"); ok {
		for _, match := range setuptoolsExtra().FindAllStringSubmatch(extras, -1) {
			if !slices.Contains(m.extras, match[1]) {
				m.extras = append(m.extras, match[1])
			}
		}
	}
}

func (m *pythonManifest) addRequirementFiles(project tree) {
	names, _ := project.list(".")
	nested, _ := project.list("requirements")
	for _, name := range nested {
		names = append(names, "requirements/"+name)
	}
	for _, kind := range []*regexp.Regexp{mainRequirements(), testRequirements()} {
		for _, name := range names {
			if !kind.MatchString(name) {
				continue
			}
			m.present = true
			lines := requirementLine().FindAllString(project.read(name), -1)
			m.declaresPytest = m.declaresPytest || slices.ContainsFunc(lines, pytestRequirement().MatchString)
			if !onlyPytest(lines) {
				m.requirementFiles = append(m.requirementFiles, name)
			} else if len(lines) > 0 {
				m.requirements = append(m.requirements, "pytest")
			}
		}
	}
}

// pipArguments is empty when the tests need nothing but, perhaps, any pytest.
func (m *pythonManifest) pipArguments() []string {
	if !m.editable && len(m.requirementFiles) == 0 && onlyPytest(m.requirements) {
		return nil
	}
	arguments := flagEach("-r", m.requirementFiles)
	if m.editable {
		target := "."
		if len(m.extras) > 0 {
			target += "[" + strings.Join(m.extras, ",") + "]"
		}
		arguments = append(arguments, command("-e", quote(target)))
	}
	for _, requirement := range m.requirements {
		if word := quote(requirement); !slices.Contains(arguments, word) {
			arguments = append(arguments, word)
		}
	}
	return arguments
}

// onlyPytest reports whether requirements ask for no more than pytest, with no
// version given.
func onlyPytest(requirements []string) bool {
	return !slices.ContainsFunc(requirements, func(requirement string) bool {
		return strings.TrimSpace(requirement) != "pytest"
	})
}
