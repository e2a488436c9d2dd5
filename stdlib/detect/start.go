package detect

import (
	"slices"
	"strings"
)

// readsPort reports whether a program takes its port from the environment.
func readsPort(source string) bool {
	return mentions(source, "process.env.PORT", `Getenv("PORT")`, `LookupEnv("PORT")`, `environ["PORT"]`, `environ['PORT']`,
		`environ.get("PORT"`, `environ.get('PORT'`, `getenv("PORT"`, `getenv('PORT'`)
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func goStart(project tree) string {
	if source := project.sample("main.go"); readsPort(source) && strings.Contains(source, "package main") {
		return "go run ."
	}
	return ""
}

// startCommand prefers a development server, which needs no build.
func (s nodeScripts) startCommand(project tree, manager nodeManager) string {
	dev, start := strings.Fields(s["dev"]), strings.Fields(s["start"])
	switch {
	case strings.Contains(s["dev"], "next dev") && !mentions(s["dev"], " -p", "--port", "&", ";"):
		return command(manager.run, "dev", manager.beforeFlags, "--hostname 127.0.0.1")
	case slices.Equal(dev, []string{"vite"}) || slices.Equal(dev, []string{"vite", "dev"}):
		return command(manager.run, "dev", manager.beforeFlags, `--host 127.0.0.1 --port "$PORT" --strictPort`)
	case len(start) == 2 && start[0] == "node":
		if file := strings.TrimPrefix(start[1], "./"); readsPort(project.sample(file) + project.sample(file+".js")) {
			return command(manager.run, "start")
		}
	}
	return ""
}

func pythonStart(project tree, env pythonEnvironment) string {
	arguments := pythonServer(project)
	if arguments == "" {
		return ""
	}
	return inSequence(env.enter, command(env.launcher, env.python, arguments))
}

func pythonServer(project tree) string {
	const flask = `run --host 127.0.0.1 --port "$PORT" --no-reload`
	if strings.Contains(project.sample("manage.py"), "DJANGO_SETTINGS_MODULE") {
		return `manage.py runserver --noreload "127.0.0.1:$PORT"`
	}
	if strings.Contains(project.sample(".flaskenv"), "FLASK_APP") {
		return "-m flask " + flask
	}
	for _, module := range []string{"app", "main", "server", "app.main"} {
		file := strings.ReplaceAll(module, ".", "/") + ".py"
		switch source := project.sample(file); {
		case strings.Contains(source, "\napp = FastAPI("):
			return "-m uvicorn " + module + `:app --host 127.0.0.1 --port "$PORT"`
		case strings.Contains(source, "\napp = Flask("):
			return "-m flask --app " + module + " " + flask
		case readsPort(source):
			return file
		}
	}
	return ""
}

// needsServices looks for signs that an app does not work in a fresh checkout: it
// has settings to fill in, or a database to migrate.
func needsServices(project tree) bool {
	return project.has(".env.example", ".env.sample", ".env.template", "migrations", "alembic.ini", "prisma", "drizzle", "manage.py",
		"compose.yml", "compose.yaml", "docker-compose.yml", "docker-compose.yaml")
}
