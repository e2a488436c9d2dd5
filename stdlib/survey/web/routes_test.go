package web_test

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/conductor/conductor/stdlib/survey"
	"github.com/conductor/conductor/stdlib/survey/web"
)

type files map[string]string

func statusWithoutStart(t *testing.T, texts files) survey.Status {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range texts {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return web.Routes().Check(t.Context(), &survey.Project{FS: tree, Files: slices.Sorted(maps.Keys(texts))}).Status
}

func TestAnAppIsKnownByItsRoutes(t *testing.T) {
	for framework, project := range map[string]files{
		"Gin":       {"main.go": `package main; import "github.com/gin-gonic/gin"; func main() { r := gin.New(); r.GET("/a/:id", h); r.Run() }`},
		"Echo":      {"main.go": `package main; import "github.com/labstack/echo/v4"; func main() { e.GET("/a", h); e.Start(":" + port) }`},
		"Fiber":     {"main.go": `package main; import "github.com/gofiber/fiber/v2"; func main() { app.Get("/a", h); app.Listen(addr) }`},
		"chi":       {"main.go": `package main; import "net/http"; func main() { r.Get("/a", h); http.ListenAndServe(addr, r) }`},
		"Express":   {"a.js": `const app = express(); app.get('/a', h); app.listen(port)`},
		"Fastify":   {"a.ts": `fastify.get<Query>("/a", h); await fastify.listen({ port })`},
		"Koa":       {"a.js": `router.get('/a', h); app.listen(port)`},
		"Hono":      {"a.ts": `app.get('/a', h); serve({ fetch: app.fetch })`},
		"Flask":     {"a.py": "app = Flask(__name__)\r\n@app.route('/a/<int:id>')\r\ndef a(id): pass"},
		"FastAPI":   {"a.py": "app = FastAPI()\n@app.get(\"/a\")\ndef a(): pass"},
		"Django":    {"urls.py": `urlpatterns = [path("a/", view)]`, "wsgi.py": "application = get_wsgi_application()"},
		"Next.js":   {"web/package.json": `{"dependencies": {"next": "15"}}`, "web/src/app/(shop)/a/page.tsx": ""},
		"Nuxt":      {"package.json": `{"dependencies": {"nuxt": "3"}}`, "pages/index.vue": ""},
		"SvelteKit": {"package.json": `{"devDependencies": {"@sveltejs/kit": "2"}}`, "src/routes/+page.svelte": ""},
		"Astro":     {"package.json": `{"dependencies": {"astro": "5"}}`, "src/pages/a.astro": ""},
	} {
		if got := statusWithoutStart(t, project); got != survey.NotChecked {
			t.Errorf("%s: %s, want not_checked", framework, got)
		}
	}
}

func TestWhatOnlyLooksLikeAnAppServesNothing(t *testing.T) {
	const server = `const app = express(); app.get('/a', h); app.listen(port)`
	for kind, project := range map[string]files{
		"a comment":    {"a.js": "/* " + server + " */"},
		"a docstring":  {"a.py": "'''\napp = Flask(__name__)\n@app.route('/a')\n'''"},
		"an example":   {"examples/a.js": server},
		"a test":       {"a.test.js": server},
		"a sandbox":    {"sandbox/a.js": server},
		"a client":     {"a.js": `app.get('/a', { params })`},
		"a Go library": {"a.go": `package a; import "net/http"; func Run() { http.HandleFunc("/a", h); http.ListenAndServe(addr, nil) }`},
		"React pages":  {"package.json": `{"dependencies": {"react": "19"}}`, "src/pages/a.tsx": ""},
	} {
		if got := statusWithoutStart(t, project); got != survey.NotApplicable {
			t.Errorf("%s: %s, want not_applicable", kind, got)
		}
	}
}
