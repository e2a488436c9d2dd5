package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Snapshot is the state of what an agent must not change.
type Snapshot struct {
	states map[subject]string
	// checkouts has the user's checkout, and then its submodules.
	checkouts []checkoutFiles
}

// subject is one thing that is watched. Its kind begins the reason for a change.
type subject struct{ path, kind string }

// Change is one difference between two snapshots. Who made it is not known.
type Change struct {
	// Path is an absolute path, or the full name of a ref.
	Path string
	// Reason is a clause such as "a git hook was added". It holds no content.
	Reason string
}

// Observe records the checkout's files (but ignored ones), HEAD and index, git's
// config, hooks and info, the refs that start with none of ownRefPrefixes, and
// all that ObserveSettings does. A bare repository has "" for checkout. It writes
// nothing and reads no file of the checkout, so it runs none of git's filters.
func Observe(ctx context.Context, commonDir, checkout string, ownRefPrefixes []string) (Snapshot, error) {
	s := ObserveSettings()
	git := inRepository(commonDir)
	var checkouts []checkoutFiles
	var listing errgroup.Group
	if checkout != "" {
		git = gitCall{dir: checkout}
		listing.Go(func() (err error) {
			checkouts, err = listCheckout(ctx, checkout)
			return err
		})
	}
	branch, err := s.addRefs(ctx, git, ownRefPrefixes)
	if checkout != "" {
		err = errors.Join(err, s.addHead(ctx, git, branch))
	}
	err = errors.Join(err, s.addConfig(ctx, git),
		s.addFolder(filepath.Join(commonDir, "hooks"), "a git hook"),
		s.addFolder(filepath.Join(commonDir, "info"), "a file in git's info folder"), listing.Wait())
	if err != nil {
		return Snapshot{}, fmt.Errorf("observe %s: %w", cmp.Or(checkout, commonDir), err)
	}
	s.checkouts = checkouts
	return s, nil
}

// ObserveSettings records what a mount cannot protect: which of git's global
// config files, the shell's start-up files and the notes for all agents exist, and
// where they lead if they are links. It starts no program, and a person's usual work does not show in it.
func ObserveSettings() Snapshot {
	s := Snapshot{states: map[subject]string{}}
	for _, path := range expand(slices.Concat(globalGitConfig, startupFiles, []string{"$CLAUDE_CONFIG_DIR/CLAUDE.md"})...) {
		// An empty file may be the sandbox's own reservation.
		if info, err := os.Stat(path); err == nil && (info.IsDir() || info.Size() > 0) {
			s.states[subject{path, "a settings file of the user's"}] = resolve(path)
		}
	}
	return s
}

// Changes lists what differs in a later snapshot, sorted by path.
func (s Snapshot) Changes(after Snapshot) (changes []Change) {
	if !slices.EqualFunc(s.checkouts, after.checkouts, checkoutFiles.equal) {
		s, after = s.fileByFile(), after.fileByFile()
	}
	for it, was := range s.states {
		if now, kept := after.states[it]; !kept {
			changes = append(changes, Change{it.path, it.kind + " was removed"})
		} else if now != was {
			changes = append(changes, Change{it.path, it.kind + " was changed"})
		}
	}
	for it := range after.states {
		if _, known := s.states[it]; !known {
			changes = append(changes, Change{it.path, it.kind + " was added"})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	return changes
}

// fileByFile gives each file a state of its own, which is worth its cost once one has changed.
func (s Snapshot) fileByFile() Snapshot {
	states := maps.Clone(s.states)
	for _, checkout := range s.checkouts {
		checkout.addTo(states)
	}
	return Snapshot{states: states}
}

// addRefs returns the branch that is checked out, if there is one and it has a commit.
func (s Snapshot) addRefs(ctx context.Context, git gitCall, ownPrefixes []string) (branch string, err error) {
	output, err := git.output(ctx, "for-each-ref", "--format=%(HEAD)%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)")
	ignored := append([]string{"refs/prefetch/"}, ownPrefixes...) // git maintenance writes there on a timer
	for line := range strings.Lines(output) {
		name, target, _ := strings.Cut(line[1:], " ")
		if line[0] == '*' {
			branch = strings.TrimPrefix(name, "refs/heads/") + "\n"
		}
		switch {
		case slices.ContainsFunc(ignored, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		case strings.HasPrefix(name, "refs/remotes/"):
			s.states[subject{name, "by a push or a fetch, a remote-tracking ref"}] = target
		default:
			s.states[subject{name, "a ref"}] = target
		}
	}
	return branch, err
}

func (s Snapshot) addHead(ctx context.Context, git gitCall, head string) (err error) {
	if head == "" {
		head, err = git.output(ctx, "branch", "--show-current")
	}
	if err == nil && head == "" {
		head, err = git.output(ctx, "rev-parse", "HEAD")
	}
	s.states[subject{git.dir, "the checkout's HEAD"}] = head
	return err
}

func (s Snapshot) addConfig(ctx context.Context, git gitCall) error {
	output, err := git.output(ctx, "config", "--list", "--show-origin", "-z")
	for pair := range slices.Chunk(records(output), 2) {
		path, inFile := strings.CutPrefix(pair[0], "file:")
		if !inFile || len(pair) < 2 {
			continue
		}
		key, value, _ := strings.Cut(pair[1], "\n")
		if strings.HasPrefix(key, "lfs.") && (strings.HasSuffix(key, ".access") || key == "lfs.repositoryformatversion") {
			continue // Git LFS notes these as it works
		}
		file := subject{relativeTo(git.dir, path), "git config"}
		s.states[file] = digest([]byte(s.states[file] + pair[1]))
		if hooks := expandHome(value); key == "core.hookspath" && hooks != "" {
			err = errors.Join(err, s.addFolder(relativeTo(git.dir, hooks), "a git hook"))
		}
	}
	return err
}

// addFolder goes by content, since tools install the same hooks again and again.
func (s Snapshot) addFolder(folder, kind string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // no folder, so nothing in it to record
	}
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "refs" { // git gc writes info/refs
			return err
		}
		path := filepath.Join(folder, name)
		state, _ := os.Readlink(path)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(path) // becoming unreadable is a change too
			state += info.Mode().String() + digest(content)
		}
		s.states[subject{path, kind}] = state
		return nil
	})
}
