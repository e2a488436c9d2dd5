// Package tooltest is for tests that run real tools.
package tooltest

import (
	"fmt"
	"testing"

	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/stdlib/survey"
)

// Need skips the test if a tool is missing, or fails it where CI is set.
func Need(t *testing.T, tools ...survey.Tool) {
	t.Helper()
	for _, tool := range tools {
		if _, err := tool.Find(); err != nil {
			need.Met(t, fmt.Errorf("%w; %s", err, tool.Remedy()))
		}
	}
}
