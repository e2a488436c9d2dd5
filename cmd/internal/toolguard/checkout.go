package toolguard

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/stdlib/shellscan"
)

// checkout is a work tree as the script would find it, at the command being judged.
type checkout struct {
	ctx context.Context
	dir string
	// branch is "" for a detached HEAD, and may be shellscan.Unknown.
	branch string
	// stored reads the configuration on disk, and set has what the script has added.
	stored func() []setting
	set    []setting
	// madeFrom maps each branch that the script has made to its starting point.
	madeFrom map[string]string
}

type setting struct{ key, value string }

func (j *judge) checkout(dir string) *checkout {
	own := ""
	if shellscan.Known(dir) {
		own, _ = repositoryOf(dir)
	} else {
		dir = j.cwd // for its aliases
	}
	if found := j.checkouts[own]; found != nil {
		return found
	}
	c := &checkout{ctx: j.ctx, dir: dir, branch: shellscan.Unknown, madeFrom: map[string]string{}}
	if own != "" {
		head, isBranch := strings.CutPrefix(strings.TrimSpace(readSmall(filepath.Join(own, "HEAD"))), "ref: refs/heads/")
		if c.branch = head; !isBranch {
			c.branch = ""
		} else if head == ".invalid" { // the refs are in a reftable
			c.branch = c.ask("branch", "--show-current")
		}
	}
	c.stored = sync.OnceValue(func() (settings []setting) {
		for _, entry := range git.Fields(c.ask("config", "--list", "-z")) {
			key, value, _ := strings.Cut(entry, "\n")
			settings = append(settings, setting{key, value})
		}
		return settings
	})
	j.checkouts[own] = c
	return c
}

// ask returns "" if git fails.
func (c *checkout) ask(args ...string) string {
	command := exec.CommandContext(c.ctx, "git", args...)
	command.Dir = c.dir
	out, _ := command.Output()
	return strings.TrimSpace(string(out))
}

// gitCall is one git command, past git's own options.
type gitCall struct {
	*checkout
	shellscan.Command
	// inline has the settings of -c and of the environment.
	inline []setting
}

// values returns every value of a key, the one that wins last.
func (c gitCall) values(key string) (values []string) {
	for _, setting := range slices.Concat(c.stored(), c.set, c.inline) {
		if strings.EqualFold(setting.key, key) {
			values = append(values, setting.value)
		}
	}
	return values
}

func (c gitCall) value(key string) string {
	values := append([]string{""}, c.values(key)...)
	return values[len(values)-1]
}

// named returns the branch that a word stands for. One that is not known, as in
// $(git branch --show-current), is most likely the current one.
func (c *checkout) named(word string) string {
	if word == "HEAD" || word == "@" || word == shellscan.Unknown {
		return c.branch
	}
	return word
}

// follow takes note of a checkout or a switch.
func (c gitCall) follow(options shellscan.Options, hasPaths bool) {
	switch made, target := options.Value("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"), options.Operand(0); {
	case made != "":
		c.madeFrom[made], c.branch = c.named(append(options.Operands, "HEAD")[0]), made
	case options.Has("--detach", "-d"):
		c.branch = ""
	case target == "-" || !shellscan.Known(target):
		c.branch = shellscan.Unknown
	case !hasPaths && len(options.Operands) == 1:
		c.branch = target
	}
}
