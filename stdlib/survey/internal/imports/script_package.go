package imports

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// nodeModules are Node's own, and those that other hosts supply.
const nodeModules = `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib
_http_agent _http_client _http_common _http_incoming _http_outgoing _http_server
atom bun electron k6 meteor pnpapi vscode`

// supplier returns the framework that supplies a package, which then needs no declaring.
func supplier(name string) string {
	switch scope, _, _ := strings.Cut(name, "/"); scope {
	case "@docusaurus", "@generated", "@site", "@theme", "@theme-init", "@theme-original":
		return "@docusaurus/core"
	case "server-only", "client-only", "styled-jsx":
		return "next"
	case "@ember", "@glimmer":
		return "ember-source"
	}
	return ""
}

var (
	ambientModule = lazy.Regexp(`declare module ['"]([^'"]+)`)
	validName     = lazy.Regexp(`^(@[\w.-]+/)?[a-zA-Z0-9][\w.-]*$`)
)

func packageName(specifier string) string {
	first, rest, _ := strings.Cut(specifier, "/")
	if second, _, _ := strings.Cut(rest, "/"); strings.HasPrefix(first, "@") && second != "" {
		return first + "/" + second
	}
	return first
}

func typesPackage(name string) string {
	return "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
}

// addAliases keeps every name in a file that may define aliases. A bundler's settings
// are a program, which is not run.
func (s *scripts) addAliases(file *source.File) {
	if file.Language == source.Script && strings.Contains(file.Text, "declare module ") {
		for _, match := range ambientModule().FindAllStringSubmatch(file.Text, -1) {
			s.ambient[strings.TrimSuffix(match[1], "/*")] = true
		}
	}
	name := strings.ToLower(file.Path)
	configures := strings.Contains(name, "conf") || strings.Contains(name, "webpack") || strings.Contains(file.Name(), "rc") ||
		strings.HasSuffix(name, ".json") || file.Language == source.HTML || file.Role == source.Support
	if !configures || file.Language == source.Markdown || strings.Contains(name, "lock") {
		return
	}
	for _, mark := range []string{"alias", "Alias", "moduleNameMapper", "externals", "external:", "importmap", `"imports"`, "resolveId", "virtual"} {
		if !strings.Contains(file.Text, mark) {
			continue
		}
		home := "."
		for dir := range source.Upward(file.Dir) {
			if home = dir; s.tree.Has(path.Join(dir, "package.json")) {
				break
			}
		}
		s.aliases[home] = packageWords(file.Text, s.aliases[home])
		return
	}
}

// packageWords adds whatever in a text may be a package's name or scope.
func packageWords(text string, words source.Set) source.Set {
	if words == nil {
		words = source.Set{}
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`:,(){}[]^$*\\", r) }) {
		if last := strings.LastIndex(word, "node_modules/"); last >= 0 {
			word = word[last+len("node_modules/"):]
		}
		name := packageName(strings.TrimPrefix(word, "/"))
		if version := strings.LastIndexByte(name, '@'); version > 0 {
			name = name[:version]
		}
		words[strings.TrimSuffix(name, "/")] = true
	}
	return words
}

func (s *scripts) isAlias(dir, name string) bool {
	scope, _, _ := strings.Cut(name, "/")
	for dir := range source.Upward(dir) {
		if s.aliases[dir][name] || s.aliases[dir][scope] {
			return true
		}
	}
	return false
}

func (s *scripts) declared(dir, name string) bool {
	types := typesPackage(name)
	for dir := range source.Upward(dir) {
		if p := s.packages[dir]; p != nil && (p.broken || p.Name == name || p.Declares(name) || p.Declares(types) || p.Declares(supplier(name))) {
			return true
		}
	}
	return false
}

func (s *scripts) undeclared(site Site, specifier string) {
	name, dir := packageName(specifier), site.File.Dir
	scope, _, _ := strings.Cut(name, "/")
	own := s.graph.Package(dir)
	switch {
	case !validName().MatchString(name) || s.ambient[specifier] || s.ambient[name] || s.ambient[scope] || s.isAlias(dir, name):
	case slices.Contains([]string{"@app", "@assets", "@components", "@hooks", "@lib", "@shared", "@src", "@styles", "@utils"}, scope):
		// These are aliases, which a shared preset may define.
	case own == nil:
		// Another folder's package may build this one.
		s.graph.fault(site, !site.Deferred && len(s.packages) == 0, Undeclared, "package %q is imported, and there is no package.json to declare it", name)
	case s.use(path.Join(own.Dir, specifier)) || s.use(path.Join(own.Dir, "src", specifier)): // a bundler may search these folders
	case s.workspace[name] || s.isBrought(dir, name) || s.isBrought(dir, typesPackage(name)):
		s.graph.fault(site, false, Undeclared, "package %q is not declared in %s, and resolves only if something else installs it", name, path.Join(own.Dir, "package.json"))
	case s.tree.IsDir(path.Join(own.Dir, scope)) || s.tree.IsDir(path.Join(own.Dir, "src", scope)):
		if !s.mayBeBuilt(path.Join(own.Dir, specifier)) && !s.mayBeBuilt(path.Join(own.Dir, "src", specifier)) {
			s.missing(site, specifier, true)
		}
	default:
		s.graph.fault(site, true, Undeclared, "package %q is not declared in %s", name, path.Join(own.Dir, "package.json"))
	}
}

// isBrought reports whether a package comes with another. A lock file decides; what
// happens to be installed counts only where there is none.
func (s *scripts) isBrought(dir, name string) bool {
	hasLock, installed := false, false
	for dir := range source.Upward(dir) {
		if _, read := s.locked[dir]; !read {
			s.locked[dir] = nil
			for _, lock := range []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"} {
				if data, err := fs.ReadFile(s.tree.FS, path.Join(dir, lock)); err == nil {
					s.locked[dir] = packageWords(string(data), s.locked[dir])
				}
			}
		}
		if s.locked[dir][name] {
			return true
		}
		_, err := fs.Lstat(s.tree.FS, path.Join(dir, "node_modules", name))
		hasLock, installed = hasLock || s.locked[dir] != nil, installed || err == nil
	}
	return installed && !hasLock
}
