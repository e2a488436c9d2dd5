package acpclient

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// toolCall is a tool call, an update to one or the subject of a request for
// permission. The last two hold only what has changed.
type toolCall struct {
	ID     string             `json:"toolCallId"`
	Title  string             `json:"title"`
	Kind   sdk.ToolKind       `json:"kind"`
	Status sdk.ToolCallStatus `json:"status"`
	Input  struct {
		// Command is a script, or a program and its arguments.
		Command json.RawMessage `json:"command"`
	} `json:"rawInput"`
	Locations []part `json:"locations"`
	Content   []part `json:"content"`

	paths []string
}

// part is a location or a diff, which have a path, or some output.
type part struct {
	Path    string `json:"path"`
	Content struct {
		Text string `json:"text"`
	} `json:"content"`
}

func (t *toolCall) update(news toolCall) {
	t.Title, t.Kind, t.Status = cmp.Or(news.Title, t.Title), cmp.Or(news.Kind, t.Kind), cmp.Or(news.Status, t.Status)
	if news.Input.Command != nil {
		t.Input = news.Input
	}
	for _, p := range slices.Concat(news.Locations, news.Content) {
		if p.Path != "" {
			t.paths = append(t.paths, p.Path)
		}
	}
}

func (t toolCall) output() string {
	var texts []string
	for _, p := range t.Content {
		texts = append(texts, p.Content.Text)
	}
	return strings.Join(texts, " ")
}

// forbidden takes the title for the command where an agent gives no other.
func (t toolCall) forbidden() string {
	if t.Kind != sdk.ToolKindExecute {
		return ""
	}
	var argv []string
	if json.Unmarshal(t.Input.Command, &argv) == nil {
		return agentcli.ForbiddenArgv(argv)
	}
	script := t.Title
	_ = json.Unmarshal(t.Input.Command, &script) // it may be absent
	return agentcli.ForbiddenIn(script)
}

func (t toolCall) allowed(request runtime.Request) bool {
	if slices.Contains([]sdk.ToolKind{sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove}, t.Kind) {
		return agentcli.MayEdit(request, t.paths...)
	}
	return t.Kind != sdk.ToolKindSwitchMode // in another mode it might no longer ask
}
