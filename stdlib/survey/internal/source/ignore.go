package source

import (
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/glob"
)

// ignoreRule is a line of a .gitignore.
type ignoreRule struct {
	pattern                       *glob.Set
	negated, anchored, onlyForDir bool
}

func ignoreRules(text string) (rules []ignoreRule) {
	literalBraces := strings.NewReplacer("{", `\{`, "}", `\}`)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		var rule ignoreRule
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.onlyForDir = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		var err error
		if rule.pattern, err = glob.New([]string{literalBraces.Replace(strings.TrimPrefix(line, "/"))}); err == nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// ignores holds the rules of each folder.
type ignores map[string][]ignoreRule

// match applies the last rule that matches, in the nearest file that has one. A
// name with no extension may be a folder.
func (all ignores) match(name string, isDir bool) bool {
	if name == "." {
		return false
	}
	base := path.Base(name)
	isDir = isDir || path.Ext(base) == ""
	for dir := range Upward(path.Dir(name)) {
		for _, rule := range slices.Backward(all[dir]) {
			subject := base
			if rule.anchored {
				subject = strings.TrimPrefix(name, dir+"/")
			}
			if (isDir || !rule.onlyForDir) && rule.pattern.Match(subject) {
				return !rule.negated
			}
		}
	}
	return false
}
