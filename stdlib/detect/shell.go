package detect

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

var plainWord = lazy.Regexp(`^[\w./:,+-][\w./:,+=-]*$`)

// quote makes text from the project's files into one shell word.
func quote(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// command joins the parts of one command, leaving out empty ones.
func command(parts ...string) string { return joinPresent(parts, " ") }

// inSequence joins commands so that the first failure ends them.
func inSequence(commands ...string) string { return joinPresent(commands, " && ") }

func joinPresent(parts []string, separator string) string {
	present := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(present, separator)
}
