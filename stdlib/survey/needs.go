package survey

import (
	"context"
	"fmt"

	"github.com/conductor/conductor/runtime"
)

// Needs lists what the domains need for the project as the user has it, but for those
// that the policy waives or replaces.
func Needs(ctx context.Context, request runtime.NeedsRequest, domains []Domain) (needs []runtime.Need, err error) {
	p, err := Folder{Dir: request.Dir, Repo: request.Repo}.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	for _, domain := range domains {
		if !p.RunsBuiltin(domain.Name) {
			continue
		}
		var own []runtime.Need
		if domain.Needs != nil {
			for _, tool := range domain.Needs(p) {
				own = append(own, tool.Need())
			}
		}
		if domain.OtherNeeds != nil {
			own = append(own, domain.OtherNeeds(p)...)
		}
		for _, need := range own {
			need.Waiver = fmt.Sprintf(`in the repo block's survey block, domain %q { waive = "REASON" }`, domain.Name)
			needs = append(needs, need)
		}
	}
	return needs, nil
}

// CommandNeeds is what a domain needs for a project in a language that it does not know.
// The setting is one that would do in the domain's block.
func CommandNeeds(domain, setting string) []runtime.Need {
	return []runtime.Need{{
		Name: "a command for " + domain, Remedy: fmt.Sprintf(`in the repo block's survey block, domain %q { run = "COMMAND" }`, domain),
		Block: fmt.Sprintf("domain %q { %s }", domain, setting),
	}}
}
