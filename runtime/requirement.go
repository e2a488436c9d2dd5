package runtime

// Requirement is one requirement with its evidence, as a built-in step traced it.
type Requirement struct {
	ID          string            `json:"id"`
	Description string            `json:"description"`
	Status      RequirementStatus `json:"status"`
	// Spec is a path from the repository's root.
	Spec    string   `json:"spec,omitempty"`
	Commits []string `json:"commits,omitempty"`
	// Tests were seen to pass.
	Tests []string `json:"tests,omitempty"`
	// Earlier marks one that was complete or withdrawn before this run, and has not been changed.
	Earlier bool `json:"earlier,omitempty"`
}

// RequirementStatus says how far the evidence for a requirement goes.
type RequirementStatus string

// The statuses, from the least evidence to the most, and the one that needs none.
const (
	Pending     RequirementStatus = "pending"
	InProgress  RequirementStatus = "in_progress"
	Implemented RequirementStatus = "implemented"
	Tested      RequirementStatus = "tested"
	Complete    RequirementStatus = "complete"
	Withdrawn   RequirementStatus = "withdrawn"
)

// Built reports whether this run made the requirement's commits.
func (r Requirement) Built() bool { return len(r.Commits) > 0 && !r.Earlier && r.Status != Withdrawn }

// Settled reports whether the requirement is as an earlier run left it.
func (r Requirement) Settled() bool {
	return r.Earlier && (r.Status == Complete || r.Status == Withdrawn)
}
