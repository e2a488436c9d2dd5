package claude

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// denyRules match whole words, which leaves `git merge-base` allowed.
func denyRules() (rules []string) {
	for _, command := range agentcli.ForbiddenCommands {
		rules = append(rules, "Bash("+command+")", "Bash("+command+" *)")
	}
	return rules
}

// forbiddenWords is as loose as the CLI, which sees through wrappers such as
// `timeout`. It only explains a denial, and never causes one.
var forbiddenWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?:^|[\\s;&|(`])(" + strings.ReplaceAll(strings.Join(agentcli.ForbiddenCommands, "|"), " ", `\s+`) + ")(?:$|[\\s;&|)<>`])")
})

// forbiddenIn returns the forbidden command that a tool call holds, or "".
func forbiddenIn(block contentBlock) string {
	var input struct {
		Command string `json:"command"`
	}
	if block.Type != "tool_use" || block.Name != "Bash" || json.Unmarshal(block.Input, &input) != nil {
		return ""
	}
	match := forbiddenWords().FindStringSubmatch(input.Command)
	if match == nil {
		return ""
	}
	return strings.Join(strings.Fields(match[1]), " ")
}
