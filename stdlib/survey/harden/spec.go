package harden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey"
)

// Todo is a finding that takes judgement to fix, and the spec that asks for that.
type Todo struct {
	File     string           `json:"file"`
	Line     int              `json:"line"`
	Issue    string           `json:"issue"`
	TodoFile string           `json:"todo_file"`
	Severity runtime.Severity `json:"severity"`
}

const specPrefix, specTitle = "security-", "# Security: "

// specName gives one spec to the findings of one type in one file.
func specName(folder string, finding runtime.Finding) string {
	const longest = 120
	words := strings.FieldsFunc(strings.ToLower(finding.Path+" "+finding.Type), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return path.Join(folder, specPrefix+slug[max(0, len(slug)-longest):]+".md")
}

// CheckSpecFolder refuses a folder for specs that is not within the project.
func CheckSpecFolder(folder string) error {
	if folder == "" || !fs.ValidPath(path.Clean(folder)) {
		return fmt.Errorf("specs go in a folder within the repository, such as TODO, and not in %q", folder)
	}
	return nil
}

// WriteSpecs writes a spec for each wanted finding. It replaces none that is there,
// since someone may have added to it.
func WriteSpecs(dir, folder string, report survey.Report, wanted func(runtime.Finding) bool) (todos []Todo, err error) {
	var names []string
	specs := map[string][]runtime.Finding{}
	for _, domain := range report.Domains {
		for _, finding := range domain.Findings {
			if !wanted(finding) {
				continue
			}
			name := specName(folder, finding)
			names, specs[name] = append(names, name), append(specs[name], finding)
			todos = append(todos, Todo{finding.Path, finding.Line, finding.Message, name, finding.Severity})
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, name := range slices.Compact(names) {
		if _, err := root.Lstat(name); err == nil {
			continue
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return nil, err
		}
		if err := replace(root, name, spec(specs[name]), 0o644); err != nil {
			return nil, err
		}
	}
	return todos, nil
}

// spec takes findings with the worst first. It quotes no code, which may hold a secret.
func spec(findings []runtime.Finding) string {
	var text strings.Builder
	plain := strings.NewReplacer("`", "'", "\n", " ", "<", "&lt;").Replace
	first := findings[0]
	fmt.Fprintf(&text, specTitle+"%s in `%s`\n\nSeverity: %s\n\n## Findings\n\n", strings.ReplaceAll(first.Type, "_", " "), plain(first.Path), first.Severity)
	for _, finding := range findings {
		fmt.Fprintf(&text, "- `%s` (%s): %s\n", plain(finding.Place()), finding.Severity, plain(finding.Message))
	}
	text.WriteString(`
## Acceptance criteria

- Each cause is removed, and no waiver or exclusion is added in its place.
- Honest input is handled as before, and values that are already stored still work.
- Where a test can show the fault, one does, and all tests pass.
- ` + "`conductor harden`" + ` no longer reports these findings.
`)
	return text.String()
}
