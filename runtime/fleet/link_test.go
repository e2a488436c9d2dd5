package fleet

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/relay"
)

func TestShallowCloneTakesAMergeOfWhatForkedBeforeTheBase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sh := func(script string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", `git() { command git -c user.name=A -c user.email=a@example.com "$@"; };`+script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	linkAt := func(clone string) *link {
		repo, err := git.Find(t.Context(), filepath.Join(dir, clone))
		if err != nil {
			t.Fatal(err)
		}
		return &link{client: &Client{Engine: &local.Engine{}}, remotes: map[string]git.Remote{"": {Repo: repo, Name: "origin"}}}
	}
	base, merge, _ := strings.Cut(sh(`git init -q full; cd full
		git commit -q --allow-empty -m first; git commit -q --allow-empty -m base
		git clone -q --depth 1 "file://$PWD" ../shallow
		side=$(git commit-tree -p HEAD^ -m side HEAD^{tree})
		git rev-parse HEAD; git commit-tree -p HEAD -p $side -m merge HEAD^{tree}`), "\n")

	pack, err := linkAt("full").pack(t.Context(), "", "refs/conductor/edit", merge, machine.Rev{Commit: base})
	if err == nil {
		err = linkAt("shallow").unpack(t.Context(), &relay.Parcel{Packs: []relay.Pack{pack}})
	}
	if err != nil {
		t.Fatal(err)
	}
	if commits := sh("git -C shallow rev-list --count refs/conductor/edit"); commits != "4" {
		t.Errorf("the merge has %s commits, want 4", commits)
	}
}
