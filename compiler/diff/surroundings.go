package diff

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
)

func (s subject) repos() {
	// The first takes all work outside a fan-out, so the two are compared whatever their names.
	was, now := s.was.Repo, s.now.Repo
	first := s.named(strings.TrimSuffix("repo."+now.Name, "."))
	first.text("name", was.Name, now.Name, Neutral)
	first.repo(was, now)
	match(s.was.Repos[1:], s.now.Repos[1:], func(repo *compiler.Repo) string { return repo.Name }, func(name string, was, now **compiler.Repo) {
		switch repo := s.named("repo." + name); {
		case now == nil:
			repo.removed(Stronger, (*was).Path)
		case was == nil:
			repo.report(Weaker, "added", "", (*now).Path, "agents may read it, and a fan-out may change it")
		default:
			repo.repo(*was, *now)
		}
	})
}

func (s subject) repo(was, now *compiler.Repo) {
	s.text("description", was.Description, now.Description, toldTo(len(s.now.Repos) > 1))
	s.text("path", path.Clean(was.Path), path.Clean(now.Path), Unclear)
	s.text("base", was.Base, now.Base, Unclear)
	s.meaning("setup", was.Setup.Meaning(), now.Setup.Meaning(), Unclear)
	s.meaning("test", was.Test.Meaning(), now.Test.Meaning(), optional(was.Test != nil, now.Test != nil, Stronger))
	s.meaning("test_report", was.TestReport.Meaning(), now.TestReport.Meaning(), Unclear)
	s.meaning("start", was.Start.Meaning(), now.Start.Meaning(), Unclear)
	s.argv("container", was.Container.Argv(), now.Container.Argv(), optional(was.Container != nil, now.Container != nil, Unclear))
	s.argv("ignore", was.Ignore, now.Ignore, Unclear)
	s.list("copy", was.Copy, now.Copy, Weaker, Stronger)
	s.flag("squash", was.Squash, now.Squash, Neutral)
	s.text("commit_message", string(was.CommitMessage), string(now.CommitMessage), Neutral)
	s.text("commit_style", was.CommitStyle, now.CommitStyle, Unclear)
	s.text("branch_name", string(was.BranchName), string(now.BranchName), Neutral)
	s.text("deliver", string(was.Delivery.Mode), string(now.Delivery.Mode), Unclear)
	s.text("remote", was.Delivery.Remote, now.Delivery.Remote, Unclear)
	s.text("forge", was.Delivery.Forge, now.Delivery.Forge, Unclear)
	s.text("api_url", was.Delivery.APIURL, now.Delivery.APIURL, Unclear)
	s.text("project", was.Delivery.Project, now.Delivery.Project, Unclear)
	s.part("survey").survey(was.Survey, now.Survey)
}

// argv compares lists whose order counts.
func (s subject) argv(aspect string, was, now []string, changed Direction) {
	quoted := func(words []string) string { return strings.Trim(fmt.Sprintf("%q", words), "[]") }
	s.text(aspect, quoted(was), quoted(now), changed)
}

func (s subject) survey(was, now compiler.Survey) {
	s.paths("exclude", was.Exclude, now.Exclude, Weaker)
	s.flag("offline", was.Offline, now.Offline, Weaker)
	for _, name := range keysOf(was.Domains, now.Domains) {
		domain, was, now := s.part(name), was.Domains[name], now.Domains[name]
		domain.argv("run", was.Run, now.Run, Unclear)
		domain.paths("exclude", was.Exclude, now.Exclude, Weaker)
		if was.Waiver != "" && now.Waiver != "" {
			domain.text("waive", was.Waiver, now.Waiver, Neutral)
		} else {
			domain.text("waive", was.Waiver, now.Waiver, optional(was.Waiver != "", now.Waiver != "", Weaker))
		}
	}
}

// locks does not count one as lost that has moved from the project to a shared policy.
func (s subject) locks() {
	stillOwn := slices.DeleteFunc(slices.Clone(s.was.Locks), func(lock string) bool {
		_, shared := slices.BinarySearch(s.now.Locks, lock+compiler.BySharedPolicy)
		_, own := slices.BinarySearch(s.now.Locks, lock)
		return shared && !own
	})
	s.list("on", stillOwn, s.now.Locks, Stronger, Weaker)
	s.list("open", s.was.LeftOpen, s.now.LeftOpen, Weaker, Stronger)
}

func (s subject) sandbox() {
	s, was, now := s.named("sandbox"), s.was.Sandbox, s.now.Sandbox
	s.flag("enabled", !was.Disabled, !now.Disabled, Stronger)
	s.list("pass_env", was.PassEnv, now.PassEnv, Weaker, Stronger)
	s.list("allow_read", was.AllowRead, now.AllowRead, Weaker, Stronger)
}

func (s subject) hooks() {
	match(s.was.Hooks, s.now.Hooks, func(hook compiler.Hook) string { return hook.Name }, func(name string, was, now *compiler.Hook) {
		hook := s.named("hook." + name)
		if was != nil && now != nil {
			hook.meaning("command", was.Command.Meaning(), now.Command.Meaning(), Unclear)
			number(hook, "timeout", was.Timeout, now.Timeout, Neutral)
		} else if was == nil {
			hook.report(Neutral, "added", "", now.Command.String(), "it runs outside the sandbox")
		}
		hook.events(cmp.Or(was, &compiler.Hook{}).On, cmp.Or(now, &compiler.Hook{}).On)
	})
	match(s.was.Notifiers, s.now.Notifiers, func(n compiler.Notifier) string { return n.Name }, func(name string, was, now *compiler.Notifier) {
		switch notifier := s.named("notify." + name); {
		case now == nil:
			notifier.removed(Weaker, was.Command.String()+was.WebhookEnv)
		case was == nil:
			notifier.added(Neutral, now.Command.String()+now.WebhookEnv)
		default:
			notifier.meaning("command", was.Command.Meaning(), now.Command.Meaning(), Unclear)
			notifier.text("webhook_env", was.WebhookEnv, now.WebhookEnv, Unclear)
			notifier.list("on", was.On, now.On, Stronger, Weaker)
		}
	})
}

func (s subject) events(was, now []compiler.HookEvent) {
	for _, event := range was {
		if !slices.Contains(now, event) {
			s.report(Weaker, "on", string(event), "", "")
		}
	}
	for _, event := range now {
		switch {
		case slices.Contains(was, event):
		case event == compiler.OnRecall:
			s.report(Unclear, "on", "", string(event), "what it prints goes to every agent")
		default:
			s.report(Stronger, "on", "", string(event), "")
		}
	}
}
