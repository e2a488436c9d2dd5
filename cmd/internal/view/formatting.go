package view

import "strings"

// Formatting is what `fmt --json` prints.
type Formatting struct {
	FormatVersion int `json:"format_version"`
	// Files are those that changed, or would change.
	Files []FormattedFile `json:"files"`
}

// FormattedFile has a Diff only if one was asked for.
type FormattedFile struct {
	Name string `json:"name"`
	Diff string `json:"diff,omitempty"`
}

// Formatting prints each file's diff, or else its name.
func (p *Printer) Formatting(result Formatting) {
	for _, file := range result.Files {
		if file.Diff == "" {
			p.line(plain(file.Name))
		}
		for line := range strings.Lines(file.Diff) {
			style := plain
			switch line[0] {
			case '+':
				style = green
			case '-':
				style = red
			}
			p.line(style(strings.TrimSuffix(line, "\n")))
		}
	}
}
