package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var ignoreEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)

// writeExcludes lists what is never committed from this worktree. Git reads only
// one such file, so this one starts with the user's own.
func (t *Tree) writeExcludes(ctx context.Context, patterns []string) error {
	home, _ := os.UserHomeDir()
	configured, _ := t.pool.Repo.Run(ctx, "config", "--type=path", "core.excludesFile")
	if configured != "" && !filepath.IsAbs(configured) {
		configured = filepath.Join(t.pool.Repo.Dir, configured) // git reads it from the top of the checkout
	}
	usual := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
	own, _ := os.ReadFile(cmp.Or(configured, usual)) // most people have none

	lines := append([]string{string(own)}, patterns...)
	for _, path := range t.Local {
		lines = append(lines, "/"+ignoreEscapes.Replace(path))
	}
	return os.WriteFile(t.file("exclude"), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

// jobConfig lets an agent commit without a signer's passphrase, and turns its
// pushes away. It is a first line only: the sandbox is what withholds credentials.
const jobConfig = `[core]
	excludesFile = %s
[commit]
	gpgSign = false
[i18n]
	commitEncoding = UTF-8
[gc]
	auto = 0
[maintenance]
	auto = false
`

const noPushConfig = `[url "only-conductor-pushes:"]
	pushInsteadOf = ""
`

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (t *Tree) writeJobConfig() error {
	config := fmt.Sprintf(jobConfig, `"`+configEscapes.Replace(t.file("exclude"))+`"`)
	if err := os.WriteFile(t.file("gitconfig"), []byte(config), 0o600); err != nil {
		return err
	}
	return os.WriteFile(t.file("gitconfig-confined"), []byte(config+noPushConfig), 0o600)
}

// Env returns the variables that tell a job about its worktree. The git settings
// among them hold there alone, and not in repositories that tests make.
func (t *Tree) Env(mayPush bool) []string {
	config := t.file("gitconfig-confined")
	if mayPush {
		config = t.file("gitconfig")
	}
	given, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	return []string{
		fmt.Sprintf("CONDUCTOR_SLOT=%d", t.Slot),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", given+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=includeIf.gitdir:%s.path", given, ignoreEscapes.Replace(t.GitDir)),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", given, config),
	}
}
