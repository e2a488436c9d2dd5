package survey

import (
	"encoding/json"
	"net/url"
	"path"

	"github.com/conductor/conductor/runtime"
)

// The part of SARIF 2.1.0 that a report needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name string `json:"name"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId,omitempty"`
		Level     string          `json:"level"`
		Message   sarifMessage    `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
)

// SARIF writes the findings for code scanning services. A domain that was not
// checked is a notification, and the run then counts as unsuccessful.
func (r Report) SARIF() ([]byte, error) {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name = "conductor"
	invocation := sarifInvocation{Successful: len(r.NotChecked()) == 0}
	for _, o := range r.Domains {
		if o.Status == NotChecked {
			invocation.Notifications = append(invocation.Notifications, sarifResult{Level: "warning", Message: sarifMessage{o.whyUnchecked()}})
		}
		for _, finding := range o.Findings {
			run.Results = append(run.Results, sarifOf(o.Name, finding))
		}
	}
	run.Invocations = []sarifInvocation{invocation}
	return json.MarshalIndent(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}, "", "  ")
}

func sarifOf(domain string, finding runtime.Finding) sarifResult {
	result := sarifResult{RuleID: path.Join(domain, finding.Type), Level: "note", Message: sarifMessage{finding.Message}}
	if finding.Fails() {
		result.Level = "error"
	} else if finding.Severity == runtime.Medium {
		result.Level = "warning"
	}
	if finding.Path != "" {
		var location sarifLocation
		location.Physical.Artifact.URI = (&url.URL{Path: finding.Path}).String()
		location.Physical.Region.StartLine = max(0, finding.Line)
		result.Locations = []sarifLocation{location}
	}
	return result
}
