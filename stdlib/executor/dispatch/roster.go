package dispatch

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/claude"
)

// The names that the plugin and the engine share.
const (
	// Plugin is the plugin's name, which Claude Code puts before those of its parts.
	Plugin = "conductor"
	Prefix = Plugin + ":"
	// Command is how a person conducts.
	Command      = "/" + Prefix + "conduct"
	Orchestrator = "orchestrator"
	// AnyReader and AnyWriter stand in for an agent that the installed plugin lacks, or
	// has from another policy.
	AnyReader = "any-reader"
	AnyWriter = "any-writer"
	// RosterFile is in the plugin's folder.
	RosterFile = "subagents.json"
)

// Subagent is what a subagent's definition binds it to.
type Subagent struct {
	Model       string   `json:"model,omitempty"`
	Tools       []string `json:"tools"`
	Constraints []string `json:"constraints,omitempty"`
}

// Roster has a plugin's subagents, by name.
type Roster map[string]Subagent

// ReadRoster reads that of the plugin in a folder.
func ReadRoster(plugin string) (roster Roster, err error) {
	data, err := os.ReadFile(filepath.Join(plugin, RosterFile))
	if err == nil {
		err = json.Unmarshal(data, &roster)
	}
	if err != nil {
		return nil, fmt.Errorf("the conductor plugin is damaged, so install it again: %w", err)
	}
	return roster, nil
}

// IsAlias reports whether a call of the Agent tool can name the model. Any other has to
// be in the subagent's definition.
func IsAlias(model string) bool { return slices.Contains([]string{"opus", "sonnet", "haiku"}, model) }

// choose returns the subagent that can do just what a request asks, or "". The run's
// pinned policy decides, whatever the plugin was written from.
func (r Roster) choose(request runtime.Request, model string, tools []string) string {
	// Any other tool, such as Agent or Monitor, would work in the user's checkout, outside the sandbox.
	isLoose := func(tool string) bool { return !slices.Contains(claude.Tools(nil, false), tool) }
	if len(tools) == 0 || slices.ContainsFunc(tools, isLoose) || request.Limits.MaxTurns > 0 || request.Limits.MaxCostUSD > 0 {
		return ""
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") } // a prompt indents its lists
	told := squeeze(request.Prompt)
	for _, name := range []string{request.Agent, AnyReader, AnyWriter} {
		subagent, found := r[name]
		lacksTool := slices.ContainsFunc(tools, func(tool string) bool { return !slices.Contains(subagent.Tools, tool) })
		hasOtherRule := slices.ContainsFunc(subagent.Constraints, func(rule string) bool { return !strings.Contains(told, squeeze(rule)) })
		if found && !lacksTool && !hasOtherRule && (IsAlias(model) || model == subagent.Model) {
			return name
		}
	}
	return ""
}
