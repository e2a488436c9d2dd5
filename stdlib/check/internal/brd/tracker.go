package brd

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/conductor/conductor/runtime"
)

// Entry is one requirement in the tracker.
type Entry struct {
	ID          string                    `json:"id"`
	Description string                    `json:"description"`
	Category    string                    `json:"category"`
	Priority    string                    `json:"priority"`
	Criteria    []string                  `json:"acceptance_criteria"`
	Status      runtime.RequirementStatus `json:"status"`
	TodoFile    *string                   `json:"todo_file"`
	// MoreSpecs are the other parts of a spec that was split.
	MoreSpecs     []string `json:"more_specs,omitempty"`
	Commits       []string `json:"commits"`
	Tests         []string `json:"tests"`
	IsPlaceholder bool     `json:"is_placeholder"`
	// Placeholders are the places of those that the engine found.
	Placeholders []string `json:"placeholders,omitempty"`
	Notes        string   `json:"notes"`
}

// States reports whether the entry has the requirement's words.
func (e Entry) States(r Requirement) bool {
	return e.Description == r.Description && slices.Equal(e.Criteria, r.Criteria)
}

// Outdated reports whether the entry has other words. One that has none is not.
func (e Entry) Outdated(r Requirement) bool { return e.Description != "" && !e.States(r) }

// Spec returns todo_file, or "" for null.
func (e Entry) Spec() string {
	if e.TodoFile == nil {
		return ""
	}
	return *e.TodoFile
}

type tracker struct {
	Requirements []Entry `json:"requirements"`
}

// ReadTracker returns the entries by id. With an error it still returns all that it
// could read: a field of the wrong type costs only that field.
func ReadTracker(text string) (map[string]Entry, error) {
	var file tracker
	err := json.Unmarshal([]byte(text), &file)
	entries := map[string]Entry{}
	for _, entry := range file.Requirements {
		ids := IDsIn(entry.ID)
		if len(ids) != 1 || entries[ids[0]].ID != "" {
			err = errors.Join(err, errors.New("an entry has no id of its own"))
			continue
		}
		entry.Tests = slices.DeleteFunc(entry.Tests, func(name string) bool { return name == "" })
		entries[ids[0]] = entry
	}
	return entries, err
}

// FormatTracker writes an empty list as [], never as null.
func FormatTracker(entries []Entry) []byte {
	file := tracker{Requirements: append([]Entry{}, entries...)}
	for i := range file.Requirements {
		entry := &file.Requirements[i]
		for _, list := range []*[]string{&entry.Criteria, &entry.Commits, &entry.Tests} {
			*list = append([]string{}, *list...)
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(file) // strings and booleans always encode
	return text.Bytes()
}
