package view

import "github.com/conductor/conductor/runtime/report"

// Job is what a job of CI did.
type Job struct {
	FormatVersion int                 `json:"format_version"`
	Remark        string              `json:"remark,omitempty"`
	Replies       map[string][]string `json:"replies,omitempty"`
	Run           *report.Status      `json:"run"`
}
