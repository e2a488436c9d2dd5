package compiler

import (
	"cmp"
	"io/fs"
	"net/netip"
	"net/url"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
)

const defaultRemote = "origin"

func (s scope) resolveRepos() {
	blocks := s.policy.Root.All("repo")
	if len(blocks) == 0 {
		blocks = []*lang.Block{{}}
	}
	for _, block := range blocks {
		s.plan.Repos = append(s.plan.Repos, s.repo(block))
	}
	s.plan.Repo = s.plan.Repos[0]
}

func (s scope) repo(block *lang.Block) *Repo {
	repo := &Repo{
		Name:          block.Name,
		Description:   s.str(block.Attr("description")),
		Path:          s.str(block.Attr("path")),
		Base:          s.str(block.Attr("base")),
		Setup:         s.command(block, "setup"),
		Test:          s.command(block, "test"),
		Start:         s.command(block, "start"),
		TestReport:    s.command(block, "test_report"),
		Container:     s.container(block.Attr("container")),
		Ignore:        s.strs(block.Attr("ignore")),
		Copy:          s.strs(block.Attr("copy")),
		Squash:        s.flag(block.Attr("squash")),
		CommitMessage: s.commitMessage(block.Attr("commit_message")),
		BranchName:    s.branchName(block.Attr("branch_name")),
		CommitStyle:   s.str(block.Attr("commit_style")),
		Delivery:      s.delivery(block),
		Survey:        s.survey(block.Find("survey", "")),
	}
	for _, path := range repo.Copy {
		if !fs.ValidPath(path) || path == "." {
			s.errorf(elementRange(block.Attr("copy"), path), "Invalid value", "%q is not inside the repository. Write a path from its root, such as \"config/.env\".", path)
		}
	}
	return repo
}

// field returns repo.name or repo.test, and false if there is no test command.
func (r *Repo) field(name string) (cty.Value, bool) {
	switch {
	case name == "name":
		return cty.StringVal(r.Name), true
	case r.Test == nil:
		return cty.NilVal, false
	}
	return r.Test.run.checked.Value, true
}

func (s scope) delivery(block *lang.Block) Delivery {
	delivery := Delivery{
		Mode:    cmp.Or(DeliveryMode(s.choice(block.Attr("deliver"))), DeliverAuto),
		Remote:  s.strWhere(block.Attr("remote"), validRefName, `the name of a git remote, such as "origin"`),
		Project: s.strWhere(block.Attr("project"), validProject, `a path on the forge, such as "acme/app"`),
		APIURL: s.strWhere(block.Attr("api_url"), validAPIURL,
			"an https URL with no user, query or fragment. A token is sent to it, so http is only for localhost and loopback addresses"),
	}
	if delivery.Remote == "" {
		delivery.Remote = defaultRemote
	}
	delivery.Forge = s.choice(block.Attr("forge"))
	return delivery
}

var projectPath = lazy.Regexp(`^[\w.-]+(/[\w.-]+)+$`)

func validProject(path string) bool { return projectPath().MatchString(path) && fs.ValidPath(path) }

func validAPIURL(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || strings.ContainsAny(text, "?#") {
		return false
	}
	address, err := netip.ParseAddr(parsed.Hostname())
	loopback := err == nil && address.IsLoopback() || parsed.Hostname() == "localhost"
	return parsed.Scheme == "https" || parsed.Scheme == "http" && loopback
}
