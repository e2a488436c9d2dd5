package gemini

import (
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// record is a line of the CLI's record of a session. A message is written again
// each time that it changes.
type record struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	// Tokens has the cached ones within Input, and thoughts apart from Output.
	Tokens *struct{ Input, Cached, Output, Thoughts int } `json:"tokens"`
}

// recordedUsage reads the records in a call's home. The protocol gives no tokens
// for a prompt that fails or is cancelled.
func recordedUsage(home string) (usage []runtime.Usage) {
	responses := map[string]record{}
	lines := &program.Lines{Limit: agentcli.MaxEvent, Take: func(line program.Line) {
		var r record
		if json.Unmarshal(line.Text, &r) == nil && r.Tokens != nil {
			responses[r.ID] = r
		}
	}}
	folder := os.DirFS(home)
	names, _ := fs.Glob(folder, ".gemini/tmp/*/chats/*.jsonl") // the pattern is well formed
	for _, name := range names {
		if file, err := folder.Open(name); err == nil {
			_, _ = io.Copy(lines, file) // what could be read still counts
			_ = file.Close()
			lines.Flush()
		}
	}
	byModel := map[string]runtime.Usage{}
	for _, r := range responses {
		sum := byModel[r.Model]
		byModel[r.Model] = runtime.Usage{
			Model: r.Model, Input: sum.Input + r.Tokens.Input - r.Tokens.Cached,
			CachedInput: sum.CachedInput + r.Tokens.Cached, Output: sum.Output + r.Tokens.Output + r.Tokens.Thoughts,
		}
	}
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		usage = append(usage, byModel[model])
	}
	return usage
}
