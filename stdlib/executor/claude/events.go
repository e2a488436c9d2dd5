package claude

import (
	"encoding/json"
	"math"
	"time"
)

// These are the parts of the CLI's stream-json events that conductor reads. One
// name has different types in different events, so each has its own struct.

type eventHeader struct {
	Type string `json:"type"`
}

// systemEvent is news from the CLI itself. Its subtype says which fields are set.
type systemEvent struct {
	Subtype string `json:"subtype"`
	// Of "init".
	Model string   `json:"model"`
	Tools []string `json:"tools"`
	// Of "api_retry".
	Attempt int    `json:"attempt"`
	Error   string `json:"error"`
	// ErrorStatus is 0 when no response came.
	ErrorStatus  int     `json:"error_status"`
	RetryDelayMS float64 `json:"retry_delay_ms"`
	// UsageLimit is set while the retry waits for one. The delay is then at most six
	// hours, however late the limit resets.
	UsageLimit struct {
		ResetsAt unixTime `json:"resets_at"`
	} `json:"usage_limit"`
	// Of "permission_denied".
	ToolName  string `json:"tool_name"`
	ToolUseID string `json:"tool_use_id"`
	// Of "model_fallback".
	FallbackModel string `json:"fallback_model"`
}

func (e systemEvent) retryDelay() time.Duration {
	const year = 365 * 24 * time.Hour // far from where a Duration overflows
	return time.Duration(min(max(e.RetryDelayMS, 0), float64(year.Milliseconds()))) * time.Millisecond
}

// unixTime is in seconds since 1970.
type unixTime float64

// time is zero for a value that is absent or absurd.
func (u unixTime) time() time.Time {
	if u <= 0 || u >= math.MaxUint32 {
		return time.Time{}
	}
	return time.Unix(int64(u), 0)
}

// limitEvent tells a subscriber how a usage limit stands, of type "rate_limit_event".
type limitEvent struct {
	Info struct {
		// Status is "allowed", "allowed_warning" or "rejected".
		Status   string   `json:"status"`
		ResetsAt unixTime `json:"resetsAt"`
		// ErrorCode is "credits_required" if the plan leaves the request to paid usage.
		ErrorCode string `json:"errorCode"`
		// IsUsingOverage says that requests are served past the limit, and charged for.
		IsUsingOverage bool `json:"isUsingOverage"`
	} `json:"rate_limit_info"`
}

// messageEvent is a turn of the conversation, of type "assistant" or "user".
type messageEvent struct {
	Type    string `json:"type"`
	Message struct {
		Content content `json:"content"`
	} `json:"message"`
	// ParentToolUseID is set on a subagent's messages.
	ParentToolUseID string `json:"parent_tool_use_id"`
	// Error is set by the CLI when a request failed. A model cannot write to it.
	Error string `json:"error"`
}

type resultEvent struct {
	Subtype          string          `json:"subtype"`
	IsError          bool            `json:"is_error"`
	TerminalReason   string          `json:"terminal_reason"`
	Result           string          `json:"result"`
	Errors           []string        `json:"errors"`
	APIErrorType     string          `json:"api_error_type"`
	APIErrorStatus   int             `json:"api_error_status"`
	StartupFailure   string          `json:"startup_failure_reason"`
	StructuredOutput json.RawMessage `json:"structured_output"`
	TotalCostUSD     json.RawMessage `json:"total_cost_usd"`
}

// content is a list of blocks, which the CLI may shorten to a string of text.
type content []contentBlock

type contentBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Of "tool_use".
	ID    string          `json:"id"`
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// Of "tool_result".
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]contentBlock)(c))
}
