package agentcli

import (
	"strings"

	"github.com/conductor/conductor/stdlib/shellscan"
)

// ScriptOf returns the script of a command line such as `/bin/bash -lc 'go test'`,
// which is what its agent wrote. Any other line is returned as it is.
func ScriptOf(line string) string {
	words := shellscan.Words(line)
	if len(words) != 3 || !shellscan.IsShell(words[0]) || !strings.HasPrefix(words[1], "-") || !strings.HasSuffix(words[1], "c") || !shellscan.Known(words[2]) {
		return line
	}
	return words[2]
}
