//go:build linux

package confine_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/internal/need"
	"github.com/conductor/conductor/runtime/confine"
)

const (
	commit = `echo three > file; git commit -qam third`
	// inspect prints nothing but the subject and file of a whole commit.
	inspect = `cd "$WORKTREE"; git fsck --no-dangling; git status --short; git log -1 --format=%s; git show HEAD:file`
)

func TestCommitsAreWholeAfterCollect(t *testing.T) {
	for name, setup := range map[string]string{
		"plain":   ``,
		"signing": `git config --global commit.gpgSign true; git config --global rerere.enabled true`,
		"shallow": `cd; rm -rf "$CHECKOUT"; git clone -q --depth 1 "file://$REMOTE" "$CHECKOUT"`,
		"relative alternates": `cd; rm -rf "$CHECKOUT"; git clone -q --shared "$REMOTE" "$CHECKOUT"
			echo ../../../../../remote.git/objects > "$CHECKOUT/.git/objects/info/alternates"`,
		"sha256":          `cd; rm -rf "$CHECKOUT" "$REMOTE"; export GIT_DEFAULT_HASH=sha256` + makeCheckout,
		"sparse":          `git sparse-checkout set folder`,
		"split index":     `git config core.splitIndex true`,
		"symlinked hooks": `mv .git/hooks ~/hooks; ln -s ~/hooks .git/hooks`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newConfinedProject(t, setup)
			p.equal(p.inside(`echo three > file; git status --short; git diff --name-only; git commit -qam third; git log -2 --format=%s`),
				"M file\nfile\nthird\nsecond")
			p.collect()
			p.equal(p.outside(`find "$STATE/scratch/job/objects" -type f; `+inspect), "third\nthree")
			p.equal(p.inside(inspect), "third\nthree")
		})
	}
}

func TestHistoryCanBeRewritten(t *testing.T) {
	p := newConfinedProject(t)
	output := p.inside(commit + `
		git revert --no-edit HEAD; git cherry-pick HEAD~; git commit --amend -m amended
		git rebase --force-rebase HEAD~2; git reset --hard; git status`)
	for _, word := range []string{"error", "warning", "fatal", "You are currently"} {
		if strings.Contains(output, word) {
			t.Errorf("git says %q:\n%s", word, output)
		}
	}
	p.collect()
	p.equal(p.outside(inspect), "amended\nthree")
}

func TestUserCanFetchAndCollectGarbageDuringAJob(t *testing.T) {
	p := newConfinedProject(t)
	p.inside(commit + `; echo staged > new; git add new`)
	p.equal(p.outside(`git -C "$REMOTE" branch news "$(git -C "$REMOTE" commit-tree -m news 'HEAD^{tree}')"
		cd "$CHECKOUT"; git fetch -q; git gc -q --prune=now; git fsck`), "")
	p.collect()
	p.equal(p.outside(inspect+`; git show :new`), "A  new\nthird\nthree\nstaged")
}

func TestEngineAndJobsTakeTurns(t *testing.T) {
	p := newConfinedProject(t)
	p.inside(commit + `; mkdir "$(git rev-parse --git-dir)/rebase-merge"; touch "$(git rev-parse --git-dir)/index.lock"`)
	p.collect()
	p.outside(`cd "$WORKTREE"; rm -r "$(git rev-parse --git-dir)/index.lock" "$(git rev-parse --git-dir)/rebase-merge"; git reset -q --hard HEAD~2`)
	p.collect()
	p.equal(p.outside(inspect), "first\none")
	p.equal(p.inside(inspect+`; test ! -e "$(git rev-parse --git-dir)/rebase-merge"; `+commit), "first\none")
	p.equal(p.inside(`git log -1 --format=%s; git status --short`), "first\n M file") // that commit was never collected
}

func TestPacksAndLargeCommitsAreCollected(t *testing.T) {
	p := newConfinedProject(t)
	p.inside(commit + `
		echo HEAD | git pack-objects -q --revs --local "$CHECKOUT/.git/objects/pack/pack"; git prune-packed
		for i in $(seq 120); do echo $i > $i; done; git add .; git commit -qm many`)
	p.collect()
	p.equal(p.outside(`find "$STATE/scratch/job/objects" -type f; `+inspect), "many\nthree")
}

func TestCollectRefusesAnObjectUnderAFalseName(t *testing.T) {
	p := newConfinedProject(t)
	p.inside(commit + `
		path() { git rev-parse --git-path "objects/$(echo $1 | sed 's,..,&/,')"; }
		mv -f "$(path $(echo other | git hash-object -w --stdin))" "$(path $(git rev-parse HEAD:file))"`)
	err := confine.New(t.Context(), p.config).Collect(t.Context(), p.ws)
	if err == nil || !strings.Contains(err.Error(), "does not match its name") {
		t.Errorf("Collect = %v", err)
	}
	p.equal(p.outside(`cd "$WORKTREE"; git fsck --no-dangling; git log -1 --format=%s`), "second")
}

func TestCollectStartsNoProgramWhenNothingWasAdded(t *testing.T) {
	p := newConfinedProject(t)
	p.inside(commit)
	p.collect()
	p.inside(`git status`)
	t.Setenv("PATH", "")
	p.collect()
}

func TestLFS(t *testing.T) {
	need.Program(t, "git-lfs")
	p := newConfinedProject(t, `git lfs install; git lfs track '*.bin'; echo old > old.bin; git add .; git commit -qm lfs`)
	p.equal(p.inside(`rm -rf old.bin "$CHECKOUT/.git/lfs/objects"; git checkout -q old.bin; cat old.bin
		echo new > new.bin; git add .; git commit -qm more`), "old")
	p.collect()
	p.equal(p.outside(`cd "$WORKTREE"; git show HEAD:new.bin | grep -c sha256; rm *.bin; git checkout -q .; cat old.bin new.bin`), "1\nold\nnew")
}

func TestSubmoduleThatAJobChecksOut(t *testing.T) {
	p := newConfinedProject(t, `git config --global protocol.file.allow always; git submodule -q add "$REMOTE" lib; git commit -qm lib`)
	p.inside(`git submodule -q update --init`)
	p.collect()
	const look = `cd "$WORKTREE"; git status --short; git -C lib log -1 --format=%s`
	p.equal(p.outside(look), "second")
	p.equal(p.inside(look), "second")
}
