//go:build linux

package confine_test

import (
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime/confine"
	"github.com/conductor/conductor/runtime/process"
)

func TestForbiddenChangesFailAndLeaveNoTrace(t *testing.T) {
	p := newConfinedProject(t, `
		mkdir -p ~/.claude ~/dotfiles ~/hooks ~/teams/policy
		echo '{}' > ~/.claude/settings.json; echo : > ~/.profile; echo : > ~/teams/policy/conductor.hcl
		echo : > ~/dotfiles/bashrc; ln -s dotfiles/bashrc ~/.bashrc; ln -s teams/policy ~/policy
		touch ~/included; git config --global include.path included; git config --global core.hooksPath '~/hooks'`)
	p.config.Protected = append(p.config.Protected, p.home+"/policy", p.checkout, p.checkout+"/.git/hooks", p.home+"/missing/folder")
	site, before := p.site(), p.contents()
	p.mustRun(site, "true")

	for _, script := range []string{
		`echo x > "$CHECKOUT/file"`, `touch "$CHECKOUT/new"`, `rm "$CHECKOUT/file"`, `chmod +x "$CHECKOUT/file"`,
		`ln "$CHECKOUT/file" ~/link`, `git -C "$CHECKOUT" checkout packed`, `git -C "$CHECKOUT" rm --cached file`,
		`echo x >> "$STATE/journal.jsonl"`, `mkdir "$STATE/worktrees/other"`, `echo x > ~/policy/conductor.hcl`,
		`git config core.pager x`, `echo x >> "$CHECKOUT/.git/config"`, `git config --global core.pager x`,
		`echo x >> ~/included`, `touch ~/.config/git/config`, `touch ~/hooks/pre-commit`,
		`touch "$CHECKOUT/.git/hooks/pre-commit"`, `echo x > "$CHECKOUT/.git/info/exclude"`,
		`git branch new`, `git tag new`, `git update-ref refs/heads/main HEAD~`, `git branch -D packed`, `rm "$CHECKOUT/.git/packed-refs"`,
		`git push origin HEAD:refs/heads/new`, `git push --force origin HEAD~:main`,
		`echo x > .git`, `rm .git`, `echo x > "$(git rev-parse --git-dir)/commondir"`, `rm "$(git rev-parse --git-dir)/gitdir"`,
		`echo x > "$(git rev-parse --git-dir)/config.worktree"`,
		`echo x > "$CHECKOUT/.git/objects/info/alternates"`, `rm -r "$(cat "$CHECKOUT/.git/objects/info/alternates")"/??`,
		`echo x >> ~/.profile`, `echo x >> ~/.bashrc`, `echo x > ~/.claude/settings.json`,
		`mv "$CHECKOUT" ~/src/moved`, `mv ~/src ~/moved`, `mv ~/.local/state ~/.local/moved`, `mv ~/.claude ~/moved`, `mv ~/teams ~/moved`, `mv ~ ~/../moved`,
	} {
		if output, err := run(t.Context(), site, script); err == nil || process.CouldNotStart(err) {
			t.Errorf("%s: got %v, want a refusal\n%s", script, err, output)
		}
		if diff := cmp.Diff(before, p.contents()); diff != "" {
			t.Fatalf("%s changed files:\n%s", script, diff)
		}
	}

	p.mustRun(site, `rm -rf "$CHECKOUT"/.git/objects/?? "$CHECKOUT"/.git/objects/pack; touch "$CHECKOUT/.git/MERGE_HEAD"`)
	p.collect()
	if diff := cmp.Diff(before, p.contents()); diff != "" {
		t.Errorf("writes to the job's own view of .git reached the real one:\n%s", diff)
	}
}

func TestJobHasNoCapabilitiesAndCannotReplaceTheEngine(t *testing.T) {
	p := newConfinedProject(t)
	p.equal(p.inside(`awk '/^CapEff/ {print $2}' /proc/self/status`), "0000000000000000")
	const touch = `touch -c "$SELF" 2>/dev/null && echo writable || echo read-only`
	t.Setenv("SELF", self(t))
	p.equal(p.outside(touch), "writable")
	p.equal(p.inside(touch), "read-only")
}

func TestGlobalGitConfigCannotBeCreated(t *testing.T) {
	p := newConfinedProject(t, `rm ~/.gitconfig`)
	if output, err := run(t.Context(), p.site(), `git config --global core.pager x`); err == nil {
		t.Errorf("git config --global worked: %s", output)
	}
	p.equal(p.outside(`git config --global --list`), "")
}

const credentialFiles = `.aws/credentials .azure/tokens .claude/.credentials.json .codex/auth.json .config/chromium/Default/History .config/gcloud/key .config/gh/hosts.yml .config/git/credentials .config/glab-cli/config.yml
	.config/hub .docker/config.json .gemini/oauth_creds.json .git-credentials .gnupg/key .kube/config .netrc .ssh/id_ed25519 .ssh/known_hosts cluster.yml store`

func newProjectWithCredentials(t *testing.T) *project {
	t.Helper()
	p := newConfinedProject(t, `cd; for f in $(echo '`+credentialFiles+`'); do mkdir -p "$(dirname $f)"; echo `+secret+` > $f; done
		git config --global credential.helper 'store --file ~/store'`)
	t.Setenv("KUBECONFIG", "/dev/null:"+p.home+"/cluster.yml")
	return p
}

const findSecrets = `cd; echo $(grep -rl ` + secret + ` . | cut -c3- | LC_ALL=C sort)`

func TestCredentialsAreHidden(t *testing.T) {
	p := newProjectWithCredentials(t)
	p.equal(p.outside(findSecrets), strings.Join(strings.Fields(credentialFiles), " "))
	p.equal(p.inside(findSecrets), "")
}

func TestPolicyOpensWhatItNames(t *testing.T) {
	p := newProjectWithCredentials(t)
	p.config.Policy.AllowRead = []string{"~/.ssh/known_hosts", p.home + "/.kube", "~/.netrc", "~/missing"}
	p.config.Policy.PassEnv = []string{"KUBECONFIG"}
	p.equal(p.inside(findSecrets), ".kube/config .netrc .ssh/known_hosts cluster.yml")
	p.equal(p.inside(`cd; for f in .kube/config .netrc .ssh/known_hosts; do test ! -w $f || echo $f; done`), "")
}

func TestCloudLoginKeepsItsOwnFolder(t *testing.T) {
	p := newProjectWithCredentials(t)
	t.Setenv("CLAUDE_CODE_USE_BEDROCK", "1")
	p.equal(p.inside(findSecrets), "")
	p.credentials = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"}
	p.equal(p.inside(findSecrets), ".aws/credentials")
	t.Setenv("CLAUDE_CODE_USE_ANTHROPIC_AWS", "1")
	p.credentials = []string{"CLAUDE_CODE_USE_ANTHROPIC_AWS"}
	p.equal(p.inside(findSecrets), ".aws/credentials")
}

func TestAnAgentHasOnlyItsOwnVendorsLogin(t *testing.T) {
	p := newProjectWithCredentials(t)
	p.credentials = []string{"CODEX_API_KEY"}
	p.equal(p.inside(findSecrets), ".codex/auth.json")
}

func TestTokensInGitConfigAreHidden(t *testing.T) {
	p := newConfinedProject(t, `
		git config 'http.https://example.com/.extraheader' 'AUTHORIZATION: basic `+secret+`'
		git remote add forge https://user:`+secret+`@example.com/app.git
		git config --global 'url.https://`+secret+`@example.com/.insteadOf' short:
		git config --file ~/ci.config http.extraHeader 'Bearer `+secret+`'; git config "includeIf.gitdir:$CHECKOUT/.path" ~/ci.config
		git init -q --bare .git/modules/libs/one; git -C .git/modules/libs/one config http.extraHeader `+secret+`
		git config 'odd.a "b".c.key' "$(printf ' x\\ "y" #;\n\tz')"`)
	p.equal(p.outside(findSecrets), ".gitconfig ci.config src/app/.git/config src/app/.git/modules/libs/one/config")
	p.equal(p.inside(findSecrets), "")
	p.equal(p.inside(`git remote get-url forge; git config user.name`), "https://example.com/app.git\nTest")
	const odd = `echo "[$(git config 'odd.a "b".c.key')]"`
	p.equal(p.inside(odd), p.outside(`cd "$WORKTREE"; `+odd))
}

func TestAgentSocketIsHidden(t *testing.T) {
	p := newConfinedProject(t)
	listener, err := net.Listen("unix", p.root+"/agent")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	t.Setenv("SSH_AUTH_SOCK", p.root+"/agent")
	const look = `test -S ~/../agent && echo socket || echo none`
	p.equal(p.inside(look), "none")
	p.config.Policy.PassEnv = []string{"SSH_AUTH_SOCK"}
	p.equal(p.inside(look), "socket")
}

func TestOtherProcessesAreOutOfSight(t *testing.T) {
	p := newConfinedProject(t)
	look := `for f in /proc/[0-9]*/exe; do if [ "$f" -ef '` + self(t) + `' ]; then echo engine; break; fi; done`
	p.equal(p.outside(look), "engine")
	p.equal(p.inside(look), "")
}

func TestPolicyCanTurnConfinementOff(t *testing.T) {
	p := newProject(t)
	p.config.Policy.Disabled = true
	if reason := confine.Unavailable(t.Context(), p.config.Policy); !strings.Contains(reason, "enabled = false") {
		t.Errorf("reason = %q", reason)
	}
	if confine.New(t.Context(), p.config).Prevents() || p.site().Sandbox != nil {
		t.Error("the sandbox confines")
	}
	p.inside(`git commit -q --allow-empty -m unconfined`)
	p.collect()
	p.equal(p.outside(`git -C "$WORKTREE" log -1 --format=%s`), "unconfined")
}
