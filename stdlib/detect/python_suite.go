package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

type pythonRunner int

const (
	noRunner pythonRunner = iota
	pytestRunner
	unittestRunner
	djangoRunner
)

// pythonSuite is how a project's tests are run.
type pythonSuite struct {
	runner pythonRunner
	// discoveries holds the arguments of each `unittest discover` that is needed.
	discoveries []string
}

// Bounds that keep detection quick in a large repository.
const (
	maxTestFolders = 48
	maxTestSamples = 8
)

var (
	pythonTestFile = lazy.Regexp(`^(test_\w*|tests?|\w+_test)\.py$`)
	pytestStyle    = lazy.Regexp(`(?m)^((import|from) pytest\b|(async )?def test|class Test\w*(\(\))?:)`)
	pytestSection  = lazy.Regexp(`(?m)^\[(tool:)?pytest\]`)
	unittestStyle  = lazy.Regexp(`\bunittest\b|TestCase\b|(?m:^class \w*Test\w*\(\w)`)
)

func findPythonSuite(project tree, manifest pythonManifest) pythonSuite {
	if manifest.declaresPytest || configuresPytest(project, manifest) {
		return pythonSuite{runner: pytestRunner}
	}
	files := pythonTestFiles(project, manifest.present)
	usesUnittest := false
	for _, file := range files[:min(len(files), maxTestSamples)] {
		text := project.sample(file)
		// pytest collects neither test.py nor tests.py.
		if strings.Contains(path.Base(file), "_") && pytestStyle().MatchString(text) {
			return pythonSuite{runner: pytestRunner}
		}
		usesUnittest = usesUnittest || unittestStyle().MatchString(text)
	}
	switch {
	case strings.Contains(project.sample("manage.py"), "django"):
		return pythonSuite{runner: djangoRunner}
	case usesUnittest:
		return pythonSuite{runner: unittestRunner, discoveries: unittestDiscoveries(project, files)}
	default:
		return pythonSuite{}
	}
}

func configuresPytest(project tree, manifest pythonManifest) bool {
	return manifest.pyproject.Tool.Pytest != nil ||
		project.has("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py") ||
		pytestSection().MatchString(project.read("setup.cfg")) ||
		pytestSection().MatchString(project.read("tox.ini"))
}

// pythonTestFiles looks at the root and beneath its test folders and, in a
// project known to be Python, inside its packages as well.
func pythonTestFiles(project tree, inPackages bool) []string {
	var files []string
	folders := []string{"."}
	for i := 0; i < len(folders) && i < maxTestFolders; i++ {
		folder := folders[i]
		names, children := project.list(folder)
		for _, name := range names {
			if pythonTestFile().MatchString(name) {
				files = append(files, path.Join(folder, name))
			}
		}
		for _, child := range children {
			child = path.Join(folder, child)
			if holdsTests(child) || inPackages && (child == "src" || isPythonPackage(project, child)) {
				folders = append(folders, child)
			}
		}
	}
	return files
}

func holdsTests(folder string) bool {
	segments := strings.Split(folder, "/")
	isData := slices.Contains([]string{"__pycache__", "node_modules", "fixtures", "testdata", "data"}, path.Base(folder))
	return !isData && (slices.Contains(segments, "tests") || slices.Contains(segments, "test"))
}

func isPythonPackage(project tree, folder string) bool {
	return project.has(path.Join(folder, "__init__.py"))
}

// unittestDiscoveries covers every file. Discovery descends only into packages,
// and passes in silence over what it misses, so it has to start in each folder
// that is not one.
func unittestDiscoveries(project tree, files []string) []string {
	var discoveries []string
	for _, file := range files {
		start := path.Dir(file)
		for start != "." && isPythonPackage(project, start) {
			start = path.Dir(start)
		}
		arguments := ""
		if start != "." {
			arguments = command("-s", quote(start))
		}
		if !strings.HasPrefix(path.Base(file), "test") {
			arguments = command(arguments, "-p '*_test.py'")
		}
		if !slices.Contains(discoveries, arguments) {
			discoveries = append(discoveries, arguments)
		}
	}
	return discoveries
}
