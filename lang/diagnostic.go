package lang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
)

// Errorf makes an error in the house style: a fixed summary, a detail that
// offers a way out, and a range over only the wrong part.
func Errorf(subject hcl.Range, summary, format string, args ...any) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &subject}
}

// SortDiagnostics puts diagnostics in source order.
func SortDiagnostics(diags hcl.Diagnostics) {
	place := func(diag *hcl.Diagnostic) hcl.Range {
		if diag.Subject == nil {
			return hcl.Range{}
		}
		return *diag.Subject
	}
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int {
		first, second := place(a), place(b)
		return cmp.Or(cmp.Compare(first.Filename, second.Filename), cmp.Compare(first.Start.Byte, second.Start.Byte))
	})
}

// Nearest returns the name most like given, if any is close enough to be what
// was meant. Ties go to the first in alphabetical order.
func Nearest(given string, names []string) (string, bool) {
	best, bestDistance := "", min(2+len(given)/6, max(1, len(given)-2))+1
	if len(given) > maxNameLength {
		return "", false
	}
	given = strings.ToLower(given)
	for _, name := range names {
		if max(len(name)-len(given), len(given)-len(name)) > bestDistance {
			continue
		}
		distance := levenshtein.Distance(given, strings.ToLower(name), nil)
		if distance < bestDistance || distance == bestDistance && best != "" && name < best {
			best, bestDistance = name, distance
		}
	}
	return best, best != ""
}

// Suggest returns the sentence that follows the report of an unknown name: the
// nearest name, or else the choices.
func Suggest(given string, names []string) string {
	const mostListed = 30
	if near, ok := Nearest(given, names); ok {
		return fmt.Sprintf("Did you mean %q?", near)
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	alike := slices.DeleteFunc(slices.Clone(sorted), func(name string) bool {
		return min(len(name), len(given)) < 3 || !strings.HasPrefix(name, given) && !strings.HasPrefix(given, name)
	})
	switch {
	case len(alike) == 1:
		return fmt.Sprintf("Did you mean %q?", alike[0])
	case len(sorted) == 0:
		return "None is declared."
	case len(sorted) > mostListed:
		return fmt.Sprintf("The choices are %s and %d more.", strings.Join(sorted[:mostListed], ", "), len(sorted)-mostListed)
	default:
		return fmt.Sprintf("The choices are: %s.", strings.Join(sorted, ", "))
	}
}

// Where names a place in the sources for the detail of a diagnostic.
func Where(place hcl.Range) string {
	return fmt.Sprintf("%s line %d", place.Filename, place.Start.Line)
}
