package lang

var repoBlock = &BlockSchema{
	Type: "repo", Named: true,
	Doc: "A repository to work on. Steps outside an `each` work on the first. Without this block it is the one around the current folder.",
	Attrs: []AttrSchema{
		{Name: "description", Type: String, Doc: "What it holds. Agents are told, so that they can choose among several."},
		{Name: "path", Type: String, Doc: "The top of its checkout, from the policy's folder. The default is the repository around the current folder."},
		{Name: "base", Type: String, Doc: "The branch or commit to start from. The default is HEAD."},
		{Name: "setup", Type: Command, Doc: "Runs once in each new worktree. What it creates is never committed."},
		{Name: "test", Type: Command, Doc: "The test command, read as `repo.test`."},
		{Name: "start", Type: Command, Doc: "Starts the project's application on loopback, at the port in `$PORT`."},
		{Name: "test_report", Type: Command, Doc: "Runs the tests for built-in checks: it prints `go test -json`, or writes JUnit XML to `$CONDUCTOR_REPORT`. The default is worked out from the project."},
		{Name: "container", Type: Strings, Doc: "A `run` command of docker, podman or compose that ends with an image or a service. The set-up, the tests and the gates' commands run in it."},
		{Name: "ignore", Type: Strings, Doc: "Patterns, as in .gitignore, for by-products that the repository does not ignore itself."},
		{Name: "copy", Type: Strings, Doc: "Ignored files or folders of the checkout, such as `.env`, to copy into each worktree before `setup`. They are never committed."},
		{Name: "squash", Type: Bool, Doc: "Deliver one commit, made by `git commit` with the repository's hooks and the user's signing, in place of the checkpoints."},
		{Name: "commit_message", Type: String, Doc: "The subject of the engine's commits, with `{step}`, `{summary}`, `{item}` and `{issue}`. The default is `{step}: {summary}`."},
		{Name: "commit_style", Type: String, Doc: "How agents are to word their own commits."},
		{Name: "deliver", Type: String, Choices: []string{"auto", "branch", "pull_request"}, Doc: "`pull_request`, `branch`, or `auto`, the default: a pull request if the remote has a forge and there is a token for it."},
		{Name: "branch_name", Type: String, Doc: "The name of a pushed branch, with `{run}`, `{name}` and `{issue}`. It must have `{run}` and `{name}`, or `{issue}` and `{name}`. The default is `conductor/{run}/{name}`."},
		{Name: "remote", Type: String, Doc: "The remote to push to. The default is `origin`."},
		{Name: "forge", Type: String, Choices: []string{"github", "gitlab"}, Doc: "`github` or `gitlab`, where the remote's host does not tell."},
		{Name: "api_url", Type: String, Doc: "The base of the forge's API, where the remote's host does not tell."},
		{Name: "project", Type: String, Doc: "The repository's path on the forge, such as `acme/app`, where the remote does not tell."},
	},
	Blocks: []*BlockSchema{surveyBlock},
}

var sandboxBlock = &BlockSchema{
	Type: "sandbox",
	Doc:  "Exceptions to the confinement of agents and of the commands that run their code.",
	Attrs: []AttrSchema{
		{Name: "enabled", Type: Bool, Doc: "Set it to false to detect changes outside the worktree without preventing them."},
		{Name: "pass_env", Type: Strings, Doc: "Environment variables to pass on, although they hold credentials."},
		{Name: "allow_read", Type: Strings, Doc: "Paths to leave readable, although they hold credentials. `~/` is the home folder."},
	},
}
