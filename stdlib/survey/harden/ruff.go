package harden

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey"
)

// ruffKinds is the part of its port of bandit that reports more than style.
func ruffKinds() map[string]string {
	return map[string]string{
		"S608": sqlInjection, "S610": sqlInjection, "S611": sqlInjection,
		"S602": commandInjection, "S605": commandInjection,
		"S102": codeInjection, "S307": codeInjection,
		"S301": deserialization, "S302": deserialization, "S506": deserialization,
		"S308": crossSiteScript, "S704": crossSiteScript, "S202": pathTraversal,
		"S303": weakHash, "S324": weakHash, "S304": weakCipher, "S305": weakCipher, "S505": weakCipher,
		"S323": unverifiedPeer, "S501": unverifiedPeer, "S201": debugServer,
	}
}

type ruffDiagnostic struct {
	Code, Filename, Message string
	Location                struct{ Row int }
	End                     struct{ Row int } `json:"end_location"`
	// WaiverRow is the line on which a noqa would count.
	WaiverRow int `json:"noqa_row"`
}

// waived asks that the rule be named: a bare noqa is nearly always meant for a matter of style.
func (d ruffDiagnostic) waived(lines []string) bool {
	if d.WaiverRow < 1 || d.WaiverRow > len(lines) {
		return false
	}
	_, rules, _ := strings.Cut(strings.ToUpper(lines[d.WaiverRow-1]), "NOQA:")
	return wordCounts(rules)[d.Code] > 0
}

// ruff ignores the project's own settings, which may turn any rule off.
func ruff(ctx context.Context, p *survey.Project, files []string) (hits []hit, err error) {
	kinds, lines := ruffKinds(), map[string][]string{}
	var unread []string
	err = invocation{
		tool: survey.Ruff,
		args: []string{
			"check", "--isolated", "--ignore-noqa", "--no-cache", "--no-fix", "--exit-zero", "--target-version=py314", "--output-format=json",
			"--select=" + strings.Join(slices.Sorted(maps.Keys(kinds)), ","),
		},
		read: func(stdout []byte, _ string) error {
			var diagnostics []ruffDiagnostic
			if err := json.Unmarshal(stdout, &diagnostics); err != nil {
				return fmt.Errorf("its report cannot be read: %w", err)
			}
			for _, d := range diagnostics {
				file := projectPath(p, d.Filename)
				if lines[file] == nil {
					lines[file] = linesOf(p, file)
				}
				if kinds[d.Code] == "" {
					unread = append(unread, file)
				} else if constant := strings.Contains(d.Message, "seems safe"); !constant && !d.waived(lines[file]) {
					hits = append(hits, hit{kinds[d.Code], d.Code, file, d.Location.Row, d.End.Row})
				}
			}
			return nil
		},
	}.over(ctx, p, files)
	if err == nil && len(unread) > 0 {
		err = gap{"ruff could not parse " + firstFew(unread), "mend its syntax or encoding, or exclude it"}
	}
	return hits, err
}
