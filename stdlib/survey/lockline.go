package survey

import (
	"slices"
	"strings"
)

// LineOfDependency returns the line of a manifest or lock file that gives a
// dependency's version, or else the first that names it, or 0.
func LineOfDependency(lines []string, name string) int {
	normal := func(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", "-") }
	name, first := normal(name), 0
	for i, line := range lines {
		line = normal(line)
		before, after, found := strings.Cut(line, name)
		if !found || after != "" && !strings.ContainsAny(after[:1], "\"'@ \t=<>~![;:,") {
			continue
		}
		lead := strings.Trim(before, " \t\"'")
		if strings.HasSuffix(lead, "node-modules/") || lead == "name =" {
			return i + 1
		} else if first == 0 && (slices.Contains([]string{"", "/", "require"}, lead) || strings.HasSuffix(before, `"`)) {
			first = i + 1
		}
	}
	return first
}
