package harden

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/stdlib/survey"
)

//go:embed javascript.yml
var scriptRules string

type astGrepMatch struct {
	RuleID, File string
	// Range counts lines from 0.
	Range struct{ Start, End struct{ Line int } }
}

// astGrep applies the rules, which name no language, to each dialect. It ignores the
// project's own sgconfig.yml, which may give any file another language.
func astGrep(ctx context.Context, p *survey.Project, files []string) (hits []hit, err error) {
	var documents []string
	for rule := range strings.SplitSeq(scriptRules, "\n---\n") {
		for _, language := range []string{"javascript", "typescript", "tsx"} {
			documents = append(documents, "language: "+language+"\n"+rule)
		}
	}
	err = invocation{
		tool: survey.ASTGrep,
		args: []string{"scan", "--config", os.DevNull, "--json=compact", "--inline-rules", strings.Join(documents, "\n---\n")},
		read: func(stdout []byte, _ string) error {
			var matches []astGrepMatch
			if err := json.NewDecoder(bytes.NewReader(stdout)).Decode(&matches); err != nil {
				return fmt.Errorf("its report cannot be read: %w", err)
			}
			for _, match := range matches {
				hits = append(hits, hit{kind: match.RuleID, path: projectPath(p, match.File), first: match.Range.Start.Line + 1, last: match.Range.End.Line + 1})
			}
			return nil
		},
	}.over(ctx, p, files)
	// It passes over these without a word.
	unread := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		data, err := fs.ReadFile(p.FS, file)
		return err == nil && utf8.Valid(data)
	})
	if err == nil && len(unread) > 0 {
		err = gap{"ast-grep could not read " + firstFew(unread), "save it as UTF-8, or exclude it"}
	}
	return hits, err
}
