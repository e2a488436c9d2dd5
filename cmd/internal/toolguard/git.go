package toolguard

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/stdlib/shellscan"
)

// harmlessVerbs are git's own, so no alias can replace them and none is looked up.
const harmlessVerbs = " add am apply archive bisect blame cat-file check-ignore clean clone commit describe diff diff-tree for-each-ref format-patch gc grep help init log" +
	" ls-files ls-remote ls-tree merge-base merge-tree mv reflog remote restore rev-list rev-parse revert rm shortlog show show-ref stash status symbolic-ref tag version worktree "

func (j *judge) git(command shellscan.Command) {
	global, args := shellscan.Leading(command.Args[1:], "-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
	if len(args) == 0 || strings.Contains(harmlessVerbs, " "+args[0]+" ") || slices.Contains(args, "--help") {
		return
	}
	for _, dir := range global.Values("-C") {
		command.Dir = command.Path(dir)
	}
	if gitDir := cmp.Or(global.Value("--git-dir"), command.Vars["GIT_DIR"]); gitDir != "" {
		command.Dir = command.Path(gitDir)
	}
	if p := j.nearest(command.Dir, j.cwd); p != nil {
		j.gitVerb(p, gitCall{j.checkout(command.Dir), command, inlineSettings(global, command.Vars)}, args, 0)
	}
}

func inlineSettings(global shellscan.Options, vars map[string]string) (settings []setting) {
	for i := 0; vars["GIT_CONFIG_KEY_"+strconv.Itoa(i)] != ""; i++ {
		settings = append(settings, setting{vars["GIT_CONFIG_KEY_"+strconv.Itoa(i)], vars["GIT_CONFIG_VALUE_"+strconv.Itoa(i)]})
	}
	for _, option := range global.Given {
		if key, value, hasValue := strings.Cut(option.Value, "="); option.Name == "--config-env" {
			settings = append(settings, setting{key, vars[value]})
		} else if option.Name == "-c" && hasValue {
			settings = append(settings, setting{key, value})
		} else if option.Name == "-c" {
			settings = append(settings, setting{key, "true"})
		}
	}
	return settings
}

func (j *judge) gitVerb(p *project, call gitCall, args []string, aliasDepth int) {
	verb, rest := args[0], args[1:]
	switch options := shellscan.Parse(rest, "-m", "--message", "-F", "--file", "-s", "--strategy", "-X", "--strategy-option", "--depth"); verb {
	case "push", "send-pack":
		j.push(p, call, rest)
	case "merge":
		if !options.Has("--abort", "--quit") {
			j.merge(p, call, options.Operands)
		}
	case "pull":
		j.merge(p, call, options.Operands[min(1, len(options.Operands)):])
	case "rebase", "cherry-pick", "reset":
		if hasPaths := slices.Contains(rest, "--"); !hasPaths {
			j.move(p, call, call.branch, options.Operands...)
		}
	case "fetch":
		for _, refspec := range options.Operands {
			if source, target, ok := strings.Cut(refspec, ":"); ok && !strings.HasPrefix(target, "refs/remotes/") {
				j.move(p, call, target, source)
			}
		}
	case "branch", "update-ref":
		if len(options.Operands) > 1 && !options.Has("-d", "-D", "--list") {
			j.move(p, call, options.Operand(0), options.Operand(1))
			call.madeFrom[options.Operand(0)] = call.named(options.Operand(1))
		}
	case "checkout", "switch":
		options = shellscan.Parse(rest, "-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
		if reset := options.Value("-B", "-C", "--force-create"); reset != "" {
			j.move(p, call, reset, cmp.Or(options.Operand(0), "HEAD"))
		}
		info, err := os.Stat(call.Path(options.Operand(0)))
		call.follow(options, verb == "checkout" && (slices.Contains(rest, "--") || options.Operand(0) == "." || err == nil && !info.IsDir()))
	case "config":
		if words := slices.DeleteFunc(options.Operands, func(word string) bool { return word == "set" }); len(words) == 2 {
			call.set = append(call.set, setting{words[0], words[1]})
		}
	case "submodule":
		if _, command := shellscan.Leading(rest[slices.Index(rest, "foreach")+1:]); slices.Contains(rest, "foreach") {
			j.scanner.Script(strings.Join(command, " "), shellscan.Unknown)
		}
	default:
		j.alias(p, call, args, aliasDepth)
	}
}

func (j *judge) alias(p *project, call gitCall, args []string, depth int) {
	const mostNested = 8
	alias := call.value("alias." + args[0])
	if script, isShell := strings.CutPrefix(alias, "!"); isShell {
		j.scanner.Script(script+` "$@"`, call.Dir, args[1:]...)
		return
	}
	_, expanded := shellscan.Leading(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(alias)), "-c")
	if len(expanded) > 0 && depth < mostNested {
		j.gitVerb(p, call, append(expanded, args[1:]...), depth+1)
	}
}

// merge refuses any merge into the base of an unfinished run, but for one that brings
// the base up to date with its remote.
func (j *judge) merge(p *project, call gitCall, sources []string) {
	sources = slices.DeleteFunc(sources, func(source string) bool {
		return plainName(source) == call.branch && shellscan.Known(source) || source == "@{u}" || source == "@{upstream}"
	})
	switch {
	case len(sources) == 0 || !j.isPartOf(p, call.Dir):
	case shellscan.Known(call.branch):
		j.deny(noMerge, p.basedOn(call.branch))
	default:
		j.deny(noMerge, p.active())
	}
	j.move(p, call, call.branch, sources...)
}

// move refuses to put a run's work on its base, whether or not the run has finished.
func (j *judge) move(p *project, call gitCall, target string, sources ...string) {
	for _, source := range sources[:min(len(sources), 4)] {
		if j.denial != "" || target == "" {
			return
		} else if plainName(source) == target && shellscan.Known(target) {
			continue
		}
		if run := workOf(p, call, source); run != nil && (isBase(run, target) || !shellscan.Known(target)) {
			j.deny(noMerge, run)
		}
	}
}

// workOf returns the run whose work a revision or the end of a range names, or nil.
func workOf(p *project, call gitCall, revision string) *report.Status {
	if at := strings.LastIndex(revision, ".."); at >= 0 {
		revision = revision[at+2:]
	}
	revision = strings.TrimPrefix(revision, "+")
	if at := strings.IndexAny(revision, "~^"); at >= 0 {
		revision = revision[:at]
	}
	if revision == "HEAD" {
		revision = call.branch
	}
	return p.owner(cmp.Or(call.madeFrom[revision], revision))
}

// isPartOf reports whether a folder may be in one of the project's repositories.
func (j *judge) isPartOf(p *project, dir string) bool {
	if !shellscan.Known(dir) || j.projectOf(dir) == p {
		return true
	}
	run := p.active()
	return run != nil && slices.ContainsFunc(run.Results, func(result report.Result) bool { return strings.HasPrefix(dir+"/", result.RepoDir+"/") })
}
