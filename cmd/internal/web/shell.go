package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

//go:embed page/*.js page/*.css
var sources embed.FS

// assets are the page's script and style. Both go into the document itself, so that it
// asks for nothing more.
type assets struct{ script, style string }

var shell = sync.OnceValue(func() assets {
	return assets{script: link("main.js", map[string]bool{}), style: source("base.css") + source("run.css") + source("graph.css")}
})

func source(name string) string {
	text, err := sources.ReadFile("page/" + name)
	if err != nil {
		panic(err) // the files are part of the program
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n") // as a browser does before it checks their hash
}

// link makes one script of a module and those that it imports, which come first. So the
// modules share one scope: they import only by name, and no two declare the same name.
func link(name string, linked map[string]bool) string {
	if linked[name] {
		return ""
	}
	linked[name] = true
	var script strings.Builder
	imports, text := regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./(.+)";\n|^export `), source(name)
	for _, match := range imports.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			script.WriteString(link(match[1], linked))
		}
	}
	return script.String() + imports.ReplaceAllString(text, "")
}

// policy lets the document run its own script and style, and make requests to connect.
// With trusted types required and none allowed, no string can be parsed as markup.
func (a assets) policy(connect string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; connect-src %s; img-src data:; base-uri 'none'; form-action 'none'; "+
		"require-trusted-types-for 'script'; trusted-types 'none'", hash(a.script), hash(a.style), connect)
}

// html returns the document. Data is a report's JSON, with no "<" in it, or nil.
func (a assets) html(connect string, data []byte) string {
	return fmt.Sprintf(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>conductor</title>
<link rel="icon" href="data:image/svg+xml,%%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%%3E%%3Cpath d='M8 1l7 7-7 7-7-7z' fill='%%236d4fd8'/%%3E%%3C/svg%%3E">
<style>%s</style>
</head>
<body>
<noscript>This page is drawn by its script. Open it in a browser that has JavaScript turned on.</noscript>
<div id="app"></div>
<script type="application/json" id="report">%s</script>
<script type="module">%s</script>
</body>
</html>
`, a.policy(connect), a.style, data, a.script)
}
