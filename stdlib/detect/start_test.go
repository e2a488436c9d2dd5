package detect_test

import "testing"

func TestStart(t *testing.T) {
	const flask = "from flask import Flask\napp = Flask(__name__)\n"
	for _, c := range []struct {
		name     string
		project  files
		start    string
		doubtful bool
	}{
		{"a Go server", files{"go.mod": "", "main.go": `package main; var port = os.Getenv("PORT")`}, "go run .", false},
		{"a Go tool", files{"go.mod": "", "main.go": "package main"}, "", false},
		{"a Node server", files{"package.json": `{"scripts": {"start": "node ./server"}}`, "server.js": "listen(process.env.PORT)"}, "npm run start", false},
		{"a fixed port", files{"package.json": `{"scripts": {"start": "node server.js"}}`, "server.js": "listen(3000)"}, "", false},
		{"Next.js", files{"package.json": `{"scripts": {"dev": "next dev"}}`, "pnpm-lock.yaml": ""}, "pnpm run dev --hostname 127.0.0.1", false},
		{"Next.js on a fixed port", files{"package.json": `{"scripts": {"dev": "next dev -p 4000"}}`}, "", false},
		{"Vite", files{"package.json": `{"scripts": {"dev": "vite"}}`}, `npm run dev -- --host 127.0.0.1 --port "$PORT" --strictPort`, false},
		{"FastAPI", files{"uv.lock": "", "pyproject.toml": "[project]", "app/main.py": "\napp = FastAPI()"}, `uv run --frozen python -B -m uvicorn app.main:app --host 127.0.0.1 --port "$PORT"`, false},
		{"Flask with a database", files{"requirements.txt": "flask", "app.py": flask, "migrations/env.py": ""}, `. .venv/bin/activate && python -B -m flask --app app run --host 127.0.0.1 --port "$PORT" --no-reload`, true},
		{"two stacks", files{"go.mod": "", "main.go": `package main; var port = os.Getenv("PORT")`, "package.json": `{"scripts": {"dev": "next dev"}}`}, "npm run dev -- --hostname 127.0.0.1", true},
	} {
		if found := c.project.detect(); found.Start != c.start || found.StartIsDoubtful != c.doubtful {
			t.Errorf("%s: got %q (doubtful: %t), want %q (%t)", c.name, found.Start, found.StartIsDoubtful, c.start, c.doubtful)
		}
	}
}
