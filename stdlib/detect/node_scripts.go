package detect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// nodeScripts maps the names of a package's scripts to their shell text.
type nodeScripts map[string]string

// CI=true is enough for the runners that only watch by default on a developer's
// machine, such as Vitest and react-scripts.
const unattended = "CI=true"

var (
	// singleRunScripts are tried, in order, when the test script would not end.
	singleRunScripts = []string{"test:ci", "test:run", "test:once"}

	watchMode = lazy.Regexp(`--watch(All)?(=true)?(\s|$)|\bnodemon\b|\bvitest (watch|dev)\b|\b(mocha|vitest|ava)\b.*\s-w(\s|$)`)
	// watchByDefault runners ignore CI, and end only if singleRunFlag is given.
	watchByDefault = lazy.Regexp(`\bng test\b|\bkarma start\b`)
	singleRunFlag  = lazy.Regexp(`--(watch(All)?[= ]false|no-watch|single-run|run)(\s|$)`)

	scriptCall     = lazy.Regexp(`\b(?:npm run|pnpm(?: run)?|yarn(?: run)?|bun run) ([\w:.-]+)`)
	shellSeparator = lazy.Regexp(`&&|\|\||[;|&]`)
)

// watchOff lists the runners whose watch mode a later flag cancels.
var watchOff = []struct {
	runner func() *regexp.Regexp
	flags  string
}{
	{lazy.Regexp(`\bvitest\b`), "--run"},
	{lazy.Regexp(`\b(jest|react-scripts)\b`), "--watch=false --watchAll=false"},
	{lazy.Regexp(`\b(mocha|ng test)\b`), "--watch=false"},
	{lazy.Regexp(`\bkarma start\b`), "--single-run"},
}

// testCommand is empty if there is no test script, or no way to make it end.
func (s nodeScripts) testCommand(manager nodeManager) string {
	script := strings.TrimSpace(s["test"])
	if script == "" || strings.Contains(script, "no test specified") {
		return ""
	}
	if !s.watches(script) {
		return command(unattended, manager.test)
	}
	for _, name := range singleRunScripts {
		if s[name] != "" && !s.watches(s[name]) {
			return command(unattended, manager.run, name)
		}
	}
	if flags := s.flagsThatEnd(script); flags != "" {
		return command(unattended, manager.test, manager.beforeFlags, flags)
	}
	return ""
}

// watches reports whether a script, or one that it calls, waits for changes.
func (s nodeScripts) watches(script string) bool {
	pending, seen := []string{script}, map[string]bool{}
	for i := 0; i < len(pending); i++ {
		if slices.ContainsFunc(shellSeparator().Split(pending[i], -1), startsWatcher) {
			return true
		}
		for _, call := range scriptCall().FindAllStringSubmatch(pending[i], -1) {
			if name := call[1]; !seen[name] {
				seen[name] = true
				pending = append(pending, s[name])
			}
		}
	}
	return false
}

func startsWatcher(invocation string) bool {
	return (watchMode().MatchString(invocation) || watchByDefault().MatchString(invocation)) &&
		!singleRunFlag().MatchString(invocation)
}

// flagsThatEnd is empty unless the only watcher is the script's last command,
// which is the one that added flags reach.
func (s nodeScripts) flagsThatEnd(script string) string {
	invocations := shellSeparator().Split(script, -1)
	earlier, last := invocations[:len(invocations)-1], invocations[len(invocations)-1]
	if slices.ContainsFunc(earlier, s.watches) || scriptCall().MatchString(last) || strings.Contains(last, "nodemon") {
		return ""
	}
	for _, off := range watchOff {
		if off.runner().MatchString(last) {
			return off.flags
		}
	}
	return ""
}
