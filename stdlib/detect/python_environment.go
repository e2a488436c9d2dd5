package detect

import (
	"slices"
	"strings"
)

const (
	createVenv   = "python3 -m venv .venv"
	pipInstall   = ".venv/bin/python -m pip install"
	activateVenv = ". .venv/bin/activate"

	// Poetry installs into whichever environment is active, or into none if the
	// user has set it up that way.
	isolatedPoetry = "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true poetry"

	// An installed pytest keeps a project with no dependencies working offline.
	installMissingPytest = "(pytest --version >/dev/null 2>&1 || (" + createVenv + " && " + pipInstall + " pytest))"
)

// pythonEnvironment is where the tests run.
type pythonEnvironment struct {
	setup string
	// enter is a command that comes before the tests; launcher starts each.
	enter, launcher string
	// python and pytest are the words that start those programs. Python is told
	// to write no bytecode, which it would trust after an edit of the same size
	// within the same second.
	python, pytest string
	// installsProject says that the project's packages import from anywhere.
	installsProject bool
	ignore          []string
}

func choosePythonEnvironment(project tree, manifest pythonManifest, usesPytest bool) pythonEnvironment {
	addPytest := usesPytest && !manifest.declaresPytest
	switch {
	case project.has("uv.lock"):
		return uvEnvironment(manifest, true, addPytest)
	case project.has("poetry.lock") || manifest.pyproject.Tool.Poetry != nil:
		return poetryEnvironment(project, manifest, addPytest)
	case manifest.pyproject.Tool.UV != nil && (manifest.pyproject.Project != nil || manifest.pyproject.Tool.UV.Workspace != nil):
		return uvEnvironment(manifest, false, addPytest)
	}
	if arguments := manifest.pipArguments(); len(arguments) > 0 {
		if addPytest {
			arguments = append(arguments, "pytest")
		}
		return pythonEnvironment{
			setup:  inSequence(createVenv, command(pipInstall, command(arguments...))),
			enter:  activateVenv,
			python: "python -B", pytest: "python -B -m pytest",
			installsProject: manifest.editable,
		}
	}
	env := pythonEnvironment{python: "python3 -B", pytest: `PATH="$PWD/.venv/bin:$PATH" PYTHONDONTWRITEBYTECODE=1 pytest`}
	if usesPytest {
		env.setup = installMissingPytest
	}
	return env
}

func uvEnvironment(manifest pythonManifest, locked, addPytest bool) pythonEnvironment {
	env := pythonEnvironment{python: "python -B", pytest: "python -B -m pytest", installsProject: manifest.pyproject.BuildSystem != nil}
	var flags []string
	if locked {
		flags = append(flags, "--frozen")
	} else {
		env.ignore = []string{"/uv.lock"}
	}
	if uv := manifest.pyproject.Tool.UV; uv != nil && uv.Workspace != nil {
		flags = append(flags, "--all-packages")
	}
	flags = slices.Concat(flags, flagEach("--extra", manifest.extras), flagEach("--group", manifest.groups))
	env.setup = command("uv sync", command(flags...))
	if addPytest {
		flags = append(flags, "--with pytest")
	}
	env.launcher = command("uv run", command(flags...))
	return env
}

func poetryEnvironment(project tree, manifest pythonManifest, addPytest bool) pythonEnvironment {
	flags := slices.Concat(flagEach("--extras", manifest.extras), flagEach("--with", manifest.groups))
	isPackage := poetryFindsPackage(project, manifest.pyproject)
	if !isPackage {
		flags = append(flags, "--no-root")
	}
	// Poetry is asked for its environment, since it prefers one that it made
	// earlier to .venv.
	env := pythonEnvironment{
		setup:    command(isolatedPoetry, "install --no-interaction", command(flags...)),
		launcher: command(isolatedPoetry, "run"),
		python:   "python -B", pytest: "python -B -m pytest",
		installsProject: isPackage,
	}
	if addPytest {
		env.setup = inSequence(env.setup, command(env.launcher, "python -m pip install pytest"))
	}
	return env
}

// poetryFindsPackage is false for an application, which Poetry fails to install.
func poetryFindsPackage(project tree, file pyproject) bool {
	name := ""
	if poetry := file.Tool.Poetry; poetry != nil {
		if poetry.PackageMode != nil && !*poetry.PackageMode {
			return false
		}
		if len(poetry.Packages) > 0 {
			return true
		}
		name = poetry.Name
	}
	if file.Project != nil && file.Project.Name != "" {
		name = file.Project.Name
	}
	module := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
	return module != "" && project.has(module, module+".py", "src/"+module, "src/"+module+".py")
}

func flagEach(flag string, values []string) []string {
	flags := make([]string, len(values))
	for i, value := range values {
		flags[i] = command(flag, quote(value))
	}
	return flags
}
