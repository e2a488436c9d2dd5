package codex

import (
	"cmp"
	"encoding/json"
)

// These are the parts of the app server's protocol that conductor reads, as
// `codex app-server generate-json-schema` describes them.

// fields are the parameters of a message that is sent.
type fields = map[string]any

// message is a request if it has both ID and Method, a notification without an
// ID, and a response without a Method.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// item is something that the agent said or did. Its type says which fields are set.
type item struct {
	ID     string `json:"id"`
	Type   string `json:"type"`
	Status string `json:"status"`
	// Of "agentMessage".
	Text string `json:"text"`
	// Of "commandExecution".
	Command string `json:"command"`
	Output  string `json:"aggregatedOutput"`
	// Of "fileChange".
	Changes []struct {
		Path string `json:"path"`
		Kind struct {
			MovedTo string `json:"move_path"`
		} `json:"kind"`
	} `json:"changes"`
	// Of "webSearch".
	Query string `json:"query"`
}

func (i item) paths() (paths []string) {
	for _, change := range i.Changes {
		if paths = append(paths, change.Path); change.Kind.MovedTo != "" {
			paths = append(paths, change.Kind.MovedTo)
		}
	}
	return paths
}

// event is the parameters of a notification, or of a request for approval. Its
// method says which fields are set.
type event struct {
	ThreadID string `json:"threadId"`
	Item     item   `json:"item"`
	ItemID   string `json:"itemId"`
	Command  string `json:"command"`
	ToModel  string `json:"toModel"`
	Turn     struct {
		ID     string     `json:"id"`
		Status string     `json:"status"`
		Error  *turnError `json:"error"`
	} `json:"turn"`
	Error      turnError `json:"error"`
	WillRetry  bool      `json:"willRetry"`
	TokenUsage struct {
		Total tokens `json:"total"`
	} `json:"tokenUsage"`
	RateLimits struct {
		Primary   limitWindow `json:"primary"`
		Secondary limitWindow `json:"secondary"`
	} `json:"rateLimits"`
}

// tokens has the cached ones within Input, and reasoning within Output.
type tokens struct {
	Input  int `json:"inputTokens"`
	Cached int `json:"cachedInputTokens"`
	Output int `json:"outputTokens"`
}

type limitWindow struct {
	UsedPercent float64 `json:"usedPercent"`
	// ResetsAt is in seconds since 1970.
	ResetsAt uint32 `json:"resetsAt"`
}

// turnError is written by the CLI when a request fails. A model cannot write to it.
type turnError struct {
	Message string    `json:"message"`
	Details string    `json:"additionalDetails"`
	Info    errorInfo `json:"codexErrorInfo"`
}

func (e turnError) text() string { return cmp.Or(e.Details, e.Message) }

// errorInfo is sent as a name, or as an object from a name to its particulars.
type errorInfo struct {
	name string
	// status is 0 when no response came.
	status int
}

func (e *errorInfo) UnmarshalJSON(data []byte) error {
	var named map[string]struct {
		Status int `json:"httpStatusCode"`
	}
	if json.Unmarshal(data, &e.name) != nil {
		_ = json.Unmarshal(data, &named) // a new form must not hide the error's message
	}
	for name, particulars := range named {
		e.name, e.status = name, particulars.Status
	}
	return nil
}
