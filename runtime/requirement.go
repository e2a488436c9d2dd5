package runtime

// Requirement is one requirement with its evidence, as a built-in step traced it.
type Requirement struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Status      string `json:"status"`
	// Spec is a path from the repository's root.
	Spec    string   `json:"spec,omitempty"`
	Commits []string `json:"commits,omitempty"`
	// Tests were seen to pass.
	Tests []string `json:"tests,omitempty"`
}
