package toolguard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/shellscan"
)

// forgeClient judges gh and glab.
func (j *judge) forgeClient(command shellscan.Command) {
	args := command.Args[1:]
	if _, rest := shellscan.Leading(args, "-R", "--repo"); len(rest) > 0 && rest[0] == "api" {
		options := shellscan.Parse(rest[1:], "-X", "--method", "-f", "--raw-field", "-F", "--field", "--input", "-H", "--header", "-q", "--jq", "-t", "--template", "--hostname")
		data := options.Values("-f", "--raw-field", "-F", "--field")
		if file := options.Value("--input"); file != "" {
			data = append(data, "@"+file)
		}
		j.request(command, options.Value("-X", "--method"), options.Operands, data)
		return
	}
	options := shellscan.Parse(args, "-R", "--repo", "-b", "--body", "-F", "--body-file", "-t", "--subject", "-A", "--author-email", "--match-head-commit", "--message", "--sha", "--squash-message")
	if options.Has("-h", "--help") {
		return
	}
	switch selector := options.Operand(2); options.Operand(0) + " " + options.Operand(1) {
	case "pr merge", "mr merge", "mr accept":
		if !options.Has("--disable-auto") {
			j.pullRequest(noMerge, command, selector)
		}
	case "pr review":
		if options.Has("-a", "--approve") {
			j.pullRequest(noApproval, command, selector)
		}
	case "mr approve":
		j.pullRequest(noApproval, command, selector)
	case "pr checkout", "mr checkout":
		j.checkout(command.Dir).branch = pullBranch + selector
	}
}

// pullBranch, with a selector, stands for the branch that gh pr checkout makes.
const pullBranch = "pull request "

func (j *judge) webClient(program string, command shellscan.Command) {
	methods, bodies := []string{"-X", "--request"}, []string{"-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "--json", "-F", "--form"}
	if program == "wget" {
		methods, bodies = []string{"--method"}, []string{"--post-data", "--body-data"}
	}
	options := shellscan.Parse(command.Args[1:], slices.Concat(methods, bodies, []string{"-H", "--header", "-o", "--url"})...)
	j.request(command, options.Value(methods...), append(options.Operands, options.Values("--url")...), options.Values(bodies...))
	j.write(command, false, options.Values("-o")...)
}

var (
	pullEndpoint  = lazy.Regexp(`/(?:pulls|merge_requests)/([^/]+)/(merge|approve|reviews)(?:/[^/]+/events)?/?$`)
	refEndpoint   = lazy.Regexp(`repos/.+/(?:merges|git/refs/heads/(.+))$`)
	mergeMutation = lazy.Regexp(`\b(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest|mergeBranch|mergeRequestAccept)\s*\(`)
	approval      = lazy.Regexp(`(?i)event\W+APPROVE\b`)
)

// request judges a call to the REST or GraphQL API of GitHub or GitLab.
func (j *judge) request(command shellscan.Command, method string, urls, data []string) {
	if strings.EqualFold(method, "GET") || method == "" && len(data) == 0 {
		return
	}
	for _, field := range data[:min(len(data), 8)] {
		if _, file, ok := strings.Cut(field, "@"); ok && file == "-" {
			data = append(data, command.Stdin)
		} else if ok {
			data = append(data, j.scanner.Contents(command.Path(file)))
		}
	}
	body := strings.Join(data, "\n")
	for _, url := range urls {
		url, query, _ := strings.Cut(url, "?")
		pull, ref := pullEndpoint().FindStringSubmatch(url), refEndpoint().FindStringSubmatch(url)
		switch isGraph := strings.HasSuffix(url, "graphql"); {
		case pull != nil && pull[2] == "merge":
			j.pullRequest(noMerge, command, pull[1])
		case pull != nil && (pull[2] == "approve" || approval().MatchString(body+"\n"+query)):
			j.pullRequest(noApproval, command, pull[1])
		case isGraph && mergeMutation().MatchString(body), ref != nil && ref[1] == "":
			j.pullRequest(noMerge, command, shellscan.Unknown)
		case isGraph && strings.Contains(body, "mutation") && approval().MatchString(body):
			j.pullRequest(noApproval, command, shellscan.Unknown)
		case ref != nil:
			if p := j.nearest(command.Dir, j.cwd); p != nil {
				j.pushRef(p, gitCall{checkout: j.checkout(command.Dir)}, ref[1], ref[1], strings.Contains(body, "force"), strings.EqualFold(method, "DELETE"))
			}
		}
	}
}

// pullRequest refuses an act on any pull request while a run is unfinished, and after
// that on one that is, or may be, a run's. The selector is a number, a URL or a branch.
func (j *judge) pullRequest(refusal string, command shellscan.Command, selector string) {
	p := j.nearest(command.Dir, j.cwd)
	if p == nil {
		return
	} else if j.deny(refusal, p.active()); j.denial != "" {
		return
	}
	selector = strings.TrimPrefix(cmp.Or(selector, j.checkout(command.Dir).branch), pullBranch)
	for _, marker := range []string{"/pull/", "/merge_requests/"} {
		if _, after, isURL := strings.Cut(selector, marker); isURL {
			selector, _, _ = strings.Cut(after, "/")
		}
	}
	if number, err := strconv.Atoi(strings.TrimLeft(selector, "#!")); err == nil || !shellscan.Known(selector) {
		j.deny(refusal, p.requester(number))
	} else {
		j.deny(refusal, p.owner(selector[strings.IndexByte(selector, ':')+1:]))
	}
}
