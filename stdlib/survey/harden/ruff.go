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
}

// runRuff ignores the project's own settings, which may turn any rule off.
func runRuff(ctx context.Context, p *survey.Project, files []string, rules ...string) (all []ruffDiagnostic, err error) {
	var unread []string
	err = invocation{
		tool: survey.Ruff,
		args: []string{"check", "--isolated", "--no-cache", "--no-fix", "--exit-zero", "--target-version=py314", "--output-format=json", "--select=" + strings.Join(rules, ",")},
		read: func(stdout []byte, _ string) error {
			var diagnostics []ruffDiagnostic
			if err := json.Unmarshal(stdout, &diagnostics); err != nil {
				return fmt.Errorf("its report cannot be read: %w", err)
			}
			for _, diagnostic := range diagnostics {
				if diagnostic.Filename = within(p, diagnostic.Filename); slices.Contains(rules, diagnostic.Code) {
					all = append(all, diagnostic)
				} else {
					unread = append(unread, diagnostic.Filename)
				}
			}
			return nil
		},
	}.over(ctx, p, files)
	if err == nil && len(unread) > 0 {
		err = gap{"ruff could not parse " + some(unread), "mend its syntax or encoding, or exclude it"}
	}
	return all, err
}

func ruff(ctx context.Context, p *survey.Project, files []string) (hits []hit, err error) {
	kinds := ruffKinds()
	diagnostics, err := runRuff(ctx, p, files, slices.Sorted(maps.Keys(kinds))...)
	for _, d := range diagnostics {
		if !strings.Contains(d.Message, "seems safe") { // the command is a constant
			hits = append(hits, hit{kinds[d.Code], d.Code, d.Filename, d.Location.Row, d.End.Row})
		}
	}
	return hits, err
}
