package agentcli

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ScriptOf returns the script of a command line such as `/bin/bash -lc 'go test'`,
// which is what its agent wrote. Any other line is returned as it is.
func ScriptOf(line string) string {
	if len(line) > maxParsed {
		return line
	}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return line
		}
		words = append(words, unquoted(word.Parts, ""))
	}
	if len(words) != 3 || !runsScript(words) {
		return line
	}
	return words[2]
}

// runsScript reports whether the words call a shell on the third of them.
func runsScript(words []string) bool {
	return len(words) > 2 && slices.Contains(shells, path.Base(words[0])) && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c")
}
