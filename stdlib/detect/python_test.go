package detect_test

import "testing"

const (
	unittestFile = "import unittest\n\nclass TestA(unittest.TestCase):\n    def test_a(self): pass\n"
	pytestFile   = "def test_a():\n    assert 1\n"
	buildSystem  = "[build-system]\nbuild-backend = 'hatchling.build'\n"

	discover     = "PYTHONPATH=. python3 -B -m unittest discover"
	pytestIfNone = "(pytest --version >/dev/null 2>&1 || (python3 -m venv .venv && .venv/bin/python -m pip install pytest))"
	anyPytest    = `PYTHONPATH=. PATH="$PWD/.venv/bin:$PATH" PYTHONDONTWRITEBYTECODE=1 pytest`
	pip          = "python3 -m venv .venv && .venv/bin/python -m pip install "
	inVenv       = ". .venv/bin/activate && "
	poetry       = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true poetry"
)

func TestPythonWithNothingToInstall(t *testing.T) {
	checkCommands(t, []commandCase{
		{"tests at the root", files{"test_a.py": unittestFile}, "", discover},
		{"tests in a package", files{"tests/__init__.py": "", "tests/test_a.py": unittestFile}, "", discover},
		{"tests in a plain folder", files{"tests/test_a.py": unittestFile}, "", discover + " -s tests"},
		{
			"tests in several plain folders",
			files{"tests/a b/test_a.py": unittestFile, "tests/unit/b_test.py": unittestFile, "tests/fixtures/test_c.py": pytestFile},
			"", discover + " -s 'tests/a b' && " + discover + " -s tests/unit -p '*_test.py'",
		},
		{
			"src layout",
			files{"pyproject.toml": buildSystem + "[project]\ndependencies = []", "src/a/__init__.py": "", "src/a/test_a.py": unittestFile},
			"", "PYTHONPATH=src:. python3 -B -m unittest discover -s src",
		},
		{"empty manifests", files{"setup.py": "setup(install_requires=[])", "requirements.txt": "# none\n", "test_a.py": unittestFile}, "", discover},
		{"malformed pyproject", files{"pyproject.toml": "[project", "test_a.py": unittestFile}, "", discover},
		{"no tests", files{"pyproject.toml": "[project]\nname = 'a'"}, "", ""},
		{"pytest by style", files{"tests/test_a.py": unittestFile, "tests/test_b.py": pytestFile}, pytestIfNone, anyPytest},
		{"pytest by pyproject", files{"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-q'"}, pytestIfNone, anyPytest},
		{"pytest by setup.cfg", files{"setup.cfg": "[tool:pytest]\n"}, pytestIfNone, anyPytest},
		{"pytest as the only requirement", files{"requirements-dev.txt": "pytest\r\n"}, pytestIfNone, anyPytest},
	})
}

func TestPythonWithPip(t *testing.T) {
	checkCommands(t, []commandCase{
		{
			"requirements files",
			files{"requirements.txt": "flask", "requirements-dev.txt": "pytest==8.0", "requirements-docs.txt": "sphinx"},
			pip + "-r requirements.txt -r requirements-dev.txt", inVenv + "PYTHONPATH=. python -B -m pytest",
		},
		{
			"undeclared pytest",
			files{"requirements/base.txt": "flask # not pytest", "tests/test_a.py": pytestFile},
			pip + "-r requirements/base.txt pytest", inVenv + "PYTHONPATH=. python -B -m pytest",
		},
		{
			"django",
			files{"requirements.txt": "django", "manage.py": "from django.core import management"},
			pip + "-r requirements.txt", inVenv + "PYTHONPATH=. python -B manage.py test --noinput",
		},
		{
			"extras",
			files{"pyproject.toml": buildSystem + "[project.optional-dependencies]\ntest = ['pytest>=8']\ngpu = ['torch']"},
			pip + "-e '.[test]'", inVenv + "python -B -m pytest",
		},
		{
			"groups that include each other",
			files{"pyproject.toml": buildSystem + "[dependency-groups]\ndev = [{include-group = 'unit'}, 'ruff']\nunit = ['pytest>=8', {include-group = 'dev'}]"},
			pip + "-e . ruff 'pytest>=8'", inVenv + "python -B -m pytest",
		},
		{
			"application with no build system",
			files{"pyproject.toml": "[project]\ndependencies = [\"a; os_name == 'posix'\"]", "test_a.py": unittestFile},
			pip + `'a; os_name == '\''posix'\'''`, inVenv + "PYTHONPATH=. python -B -m unittest discover",
		},
		{"compiled extension", files{"pyproject.toml": "[build-system]\nbuild-backend = 'maturin'"}, pip + "-e .", ""},
		{
			"setup.py",
			files{"setup.py": "setup(extras_require={'docs': ['sphinx'], 'tests': ['mock']})", "tests/test_a.py": pytestFile},
			pip + "-e '.[tests]' pytest", inVenv + "python -B -m pytest",
		},
		{"setup.cfg", files{"setup.cfg": "[options.extras_require]\ntesting =\n  mock"}, pip + "-e '.[testing]'", ""},
	})
}

func TestPythonWithUVOrPoetry(t *testing.T) {
	checkCommands(t, []commandCase{
		{
			"uv",
			files{"uv.lock": "", "pyproject.toml": buildSystem + "[project.optional-dependencies]\ndev = ['ruff']\n[dependency-groups]\ntest = ['pytest']"},
			"uv sync --frozen --extra dev --group test", "uv run --frozen --extra dev --group test python -B -m pytest",
		},
		{
			"uv workspace with no lock file or pytest",
			files{"pyproject.toml": "[project]\nname = 'a'\n[tool.uv.workspace]\nmembers = ['b']", "test_a.py": pytestFile},
			"uv sync --all-packages", "PYTHONPATH=. uv run --all-packages --with pytest python -B -m pytest",
		},
		{
			"poetry package",
			files{"pyproject.toml": "[tool.poetry]\nname = 'My-App'\n[tool.poetry.group.test.dependencies]\npytest = {version = '^8'}", "my_app/__init__.py": ""},
			poetry + " install --no-interaction --with test", poetry + " run python -B -m pytest",
		},
		{
			"poetry application",
			files{"poetry.lock": "", "pyproject.toml": "[project]\nname = 'app'", "test_a.py": pytestFile},
			poetry + " install --no-interaction --no-root && " + poetry + " run python -m pip install pytest",
			"PYTHONPATH=. " + poetry + " run python -B -m pytest",
		},
	})
}

func TestWorkspaceWithTestsOnlyInItsMembers(t *testing.T) {
	checkCommands(t, []commandCase{{"uv", files{
		"uv.lock": "", "pyproject.toml": "[tool.uv.workspace]\nmembers = ['parts/*']",
		"parts/api/pyproject.toml":  "[project]\nname = 'api'\n[dependency-groups]\ndev = ['pytest']",
		"parts/docs/pyproject.toml": "[project]\nname = 'docs'",
	}, "uv sync --frozen --all-packages", "uv run --frozen --all-packages --directory parts/api python -B -m pytest"}})
}
