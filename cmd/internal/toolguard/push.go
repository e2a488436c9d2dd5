package toolguard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/shellscan"
)

func (j *judge) push(p *project, call gitCall, args []string) {
	options := shellscan.Parse(args, "-o", "--push-option", "--repo", "--receive-pack", "--exec")
	// git takes any start of a long option's name that is not ambiguous.
	has := func(short, long string, least int) bool {
		return slices.ContainsFunc(options.Given, func(option shellscan.Option) bool {
			return option.Name == short || len(option.Name) >= least && strings.HasPrefix(long, option.Name)
		})
	}
	if has("-n", "--dry-run", 4) && !has("", "--no-dry-run", 7) {
		return
	}
	remote := cmp.Or(options.Operand(0), "origin")
	refspecs := options.Operands[min(1, len(options.Operands)):]
	forced, deleting := has("-f", "--force-with-lease", 5), has("-d", "--delete", 4)
	switch {
	case has("", "--mirror", 3) || len(refspecs) == 0 && call.value("remote."+remote+".mirror") == "true":
		refspecs = []string{"+*"}
	case has("", "--all", 4) || has("", "--branches", 3):
		refspecs = []string{"*"}
	case len(refspecs) == 0 && options.Has("--tags"):
		refspecs = []string{"refs/tags/all"}
	case len(refspecs) == 0:
		refspecs = call.defaultRefspecs(remote)
	}
	for _, refspec := range refspecs[:min(len(refspecs), 32)] {
		refspec, plus := strings.CutPrefix(refspec, "+")
		source, target, hasTarget := strings.Cut(refspec, ":")
		if refspec == ":" {
			source, target = "*", "*"
		} else if source = call.named(source); !hasTarget {
			target = source
		}
		j.pushRef(p, call, source, plainName(call.named(target)), forced || plus, deleting || strings.HasPrefix(refspec, ":") && refspec != ":")
	}
	if slices.ContainsFunc(options.Values("-o", "--push-option"), func(value string) bool {
		return value == "merge_request.auto_merge" || value == "merge_request.merge_when_pipeline_succeeds"
	}) {
		j.deny(noMerge, cmp.Or(p.active(), p.owner(call.branch)))
	}
}

func (c gitCall) defaultRefspecs(remote string) []string {
	if configured := c.values("remote." + remote + ".push"); len(configured) > 0 {
		return configured
	}
	switch c.value("push.default") {
	case "matching":
		return []string{":"}
	case "upstream", "tracking":
		return []string{"HEAD:" + cmp.Or(c.value("branch."+c.branch+".merge"), "HEAD")}
	}
	return []string{"HEAD"}
}

func (j *judge) pushRef(p *project, call gitCall, source, target string, forced, deleting bool) {
	if j.denial != "" {
		return
	}
	isPattern := strings.Contains(target, "*")
	if forced {
		j.deny(noForce, p.active())
	}
	if j.denial == "" && forced && isPattern {
		j.deny(noForce, p.requester(0))
	} else if j.denial == "" && (forced || deleting) {
		j.deny(noForce, p.owner(target))
	}
	if j.denial != "" {
		return
	}
	j.deny(noPushToBase, p.first(p.unfinished(), func(run *report.Status) bool {
		matches, _ := path.Match(target, strings.ReplaceAll(plainName(run.Base), "/", "-")) // git's star takes in slashes
		return !finished(run) && (isBase(run, target) || isPattern && matches || target == shellscan.Unknown)
	}))
	if j.denial == "" && plainName(source) != target {
		if run := workOf(p, call, source); run != nil && isBase(run, target) {
			j.deny(noPushToBase, run)
		}
	}
}
