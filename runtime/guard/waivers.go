package guard

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/conductor/conductor/lang/lazy"
)

const changesLinter = "changes the settings of a scanner or linter"

var (
	// ignoreFiles list what a scanner overlooks, so only an addition waives anything.
	ignoreFiles = []string{
		".gitleaksignore", ".semgrepignore", ".eslintignore", ".trivyignore*", ".stylelintignore", ".prettierignore", ".secretlintignore",
		".secrets.baseline", ".snyk", ".nsprc", ".rubocop_todo.yml", "osv-scanner.toml", "*suppressions.xml", "eslint-suppressions.json",
	}
	linterFiles = []string{
		".golangci.*", "staticcheck.conf", ".eslintrc*", "eslint.config.*", "biome.json*", ".oxlintrc.json", "ruff.toml", ".ruff.toml", ".flake8",
		"*pylintrc", "mypy.ini", ".mypy.ini", "pyrightconfig.json", ".bandit", "bandit.y*ml", ".gitleaks.toml", "gitleaks.toml", ".semgrep.y*ml",
		".rubocop.yml", "clippy.toml", ".clippy.toml", "deny.toml", "audit.toml", "audit-ci.json*", ".shellcheckrc", ".hadolint.y*ml", ".checkov.y*ml", ".grype.y*ml",
	}
	// linterSections are theirs in pyproject.toml, setup.cfg, tox.ini and Cargo.toml.
	linterSections = []string{"ruff", "flake8", "pylint", "mypy", "pyright", "bandit", "lints"}
)

var waiver = lazy.Regexp(`(?:#|//|/\*|<!--|--)\s*(?:\w+:\s*)??(` +
	`nosec\b|(?i:noqa)\b|nolint\b|NOLINT|nosemgrep\b|ast-grep-ignore|NOSONAR\b|lint:(?:file-)?ignore|gosec:disable|(?:es|ox|ts|style)lint-disable|biome-ignore|deno-lint-ignore` +
	`|@ts-(?:ignore|nocheck|expect-error)|(?:type|pyright): ?ignore|mypy: ignore-errors|pylint: ?disable|rubocop: ?(?:disable|todo)|shellcheck disable|hadolint ignore` +
	`|pragma: no cover|(?:istanbul|c8|v8) ignore|checkov:skip|(?:tfsec|trivy):ignore|(?:lgtm|codeql) ?\[)` +
	`|(gitleaks:allow|trufflehog:ignore|pragma: allowlist secret|@Suppress(?:FB)?Warnings|@Suppress\(|#!?\[(?:allow|expect)\()`)

// securityWaiver matches those that silence a rule of the hardener. A first draft is
// held to them too, since no gate would ever see what they hide.
var securityWaiver = sync.OnceValue(func() *regexp.Regexp {
	const gosec, ruff = `G(?:106|20[1-4]|305|40[1235])`, `S(?:102|20[12]|30[1-578]|32[34]|50[156]|60[258]|61[01]|704)`
	return regexp.MustCompile(`(#nosec|gosec:disable)(?:.*\b` + gosec + `\b|[ \t]*(?:$|[^BG \t]|[BG]\D))` +
		`|((?i:noqa)):.*\b(?i:` + ruff + `)\b|(ast-grep-ignore|gitleaks:allow|pragma: allowlist secret)`)
})

// waiverWatcher counts the waivers that a change adds to a file, less those that
// it removes, so that editing a line which has one raises nothing.
type waiverWatcher struct {
	review *review
	path   string
	waiver *regexp.Regexp
	net    map[string]int
}

func (r *review) watchWaivers(f file) watcher {
	fixing := r.rules.Fixing
	switch name := f.path(); {
	case foreign(name), !fixing && nearTests(name):
		return nil
	case matchesAny(name, "osv-scanner.toml"), fixing && matchesAny(name, ignoreFiles...):
		return &textWatcher{review: r, file: f, compare: func(before, after string) []string {
			return reasonIf(gains(codeLines(before), codeLines(after)), "adds to what a scanner or linter ignores")
		}}
	case fixing && matchesAny(name, linterFiles...):
		return &textWatcher{review: r, file: f, compare: func(before, after string) []string {
			return reasonIf(strings.Join(codeLines(before), "\n") != strings.Join(codeLines(after), "\n"), changesLinter)
		}}
	case f.after == "", matchesAny(name, "*.md", "*.rst", "*.min.js", "*.map"):
		return nil
	case fixing:
		return &waiverWatcher{review: r, path: f.after, waiver: waiver(), net: map[string]int{}}
	}
	return &waiverWatcher{review: r, path: f.after, waiver: securityWaiver(), net: map[string]int{}}
}

func reasonIf(holds bool, reason string) []string {
	if holds {
		return []string{reason}
	}
	return nil
}

func (w *waiverWatcher) line(l line) {
	if l.before == l.after || l.continued || !bytes.ContainsAny(l.text, "#/-:@") || bytes.IndexByte(l.text, 0) >= 0 {
		return
	}
	for _, groups := range w.waiver.FindAllSubmatch(l.text, -1) {
		name := strings.ToLower(strings.Trim(string(bytes.Join(groups[1:], nil)), "#![( "))
		if l.after {
			w.net[name]++
		} else {
			w.net[name]--
		}
	}
}

func (w *waiverWatcher) end() {
	for name, n := range w.net {
		if n > 0 {
			w.review.concern(w.path, "adds a waiver: "+name)
		}
	}
}
