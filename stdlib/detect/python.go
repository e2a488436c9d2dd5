package detect

import (
	"cmp"
	"io/fs"
)

func detectPython(project tree) (stack, bool) {
	manifest := readPythonManifest(project)
	suite := findPythonSuite(project, manifest)
	if !manifest.present && suite.runner == noRunner {
		return stack{}, false
	}
	env := choosePythonEnvironment(project, manifest, suite.runner == pytestRunner)
	return stack{
		name:   "python",
		setup:  env.setup,
		test:   cmp.Or(pythonTest(project, env, suite), memberTests(project, env, manifest)),
		start:  pythonStart(project, env),
		ignore: append([]string{"__pycache__/", ".pytest_cache/", ".coverage", ".venv/", "*.egg-info/"}, env.ignore...),
	}, true
}

func pythonTest(project tree, env pythonEnvironment, suite pythonSuite) string {
	var runs []string
	switch suite.runner {
	case noRunner:
		return ""
	case pytestRunner:
		runs = []string{env.pytest}
	case djangoRunner:
		runs = []string{command(env.python, "manage.py test --noinput")}
	case unittestRunner:
		for _, arguments := range suite.discoveries {
			runs = append(runs, command(env.python, "-m unittest discover", arguments))
		}
	}
	importPath := ""
	if !env.installsProject {
		importPath = "PYTHONPATH=."
		if project.has("src") {
			importPath = "PYTHONPATH=src:."
		}
	}
	test := env.enter
	for _, run := range runs {
		test = inSequence(test, command(importPath, env.launcher, run))
	}
	return test
}

// memberTests runs pytest in each member of a uv workspace that declares it.
func memberTests(project tree, env pythonEnvironment, manifest pythonManifest) (test string) {
	uv := manifest.pyproject.Tool.UV
	if uv == nil || uv.Workspace == nil {
		return ""
	}
	for _, pattern := range uv.Workspace.Members {
		members, _ := fs.Glob(project.files, pattern) // a malformed pattern names none
		for _, member := range members[:min(len(members), maxTestFolders)] {
			if files, err := fs.Sub(project.files, member); err == nil && readPythonManifest(tree{files}).declaresPytest {
				test = inSequence(test, command(env.launcher, "--directory", quote(member), env.pytest))
			}
		}
	}
	return test
}
