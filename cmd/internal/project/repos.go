package project

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/runtime/git"
)

// CheckFolders is CheckRepos without asking git. It passes over a folder that is
// missing or in no repository, since a policy may be checked far from where it runs.
func (p *Policy) CheckFolders() error {
	repos := make([]*git.Repo, len(p.Plan.Repos))
	for i, planned := range p.Plan.Repos {
		dir, err := filepath.EvalSymlinks(p.DirOf(planned))
		if err != nil {
			continue
		}
		top := enclosing(dir)
		gitDir := filepath.Join(top, ".git")
		if _, err := os.Lstat(gitDir); err == nil {
			repos[i] = &git.Repo{Dir: top, CommonDir: gitDir}
		}
	}
	return p.CheckRepos(repos)
}

// CheckRepos refuses repo blocks that do not each name a whole repository of their
// own. Repos holds the one around each block's folder, or nil if that is not known.
func (p *Policy) CheckRepos(repos []*git.Repo) error {
	const advice = "Give the repository one repo block, and go to a folder in the command, as in test = \"cd %s && …\""
	names := map[string]string{}
	for i, planned := range p.Plan.Repos {
		repo := repos[i]
		if repo == nil {
			continue
		}
		if dir := p.DirOf(planned); planned.Path != "" && !sameFolder(dir, repo.Dir) {
			return fmt.Errorf("repo %q has the path %q, which is not the top of a git repository; its commands would run in %s\n"+
				"Leave out the path, or name the top. "+advice, planned.Name, planned.Path, repo.Dir, below(repo.Dir, dir))
		}
		if first, taken := names[repo.CommonDir]; taken {
			return fmt.Errorf("repo %q and repo %q are one repository, at %s. "+advice, first, planned.Name, repo.Dir, "FOLDER")
		}
		names[repo.CommonDir] = planned.Name
	}
	return nil
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// below names a folder from the top of its repository.
func below(top, dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir) // Rel fails on what this gives for an error
	if inside, err := filepath.Rel(top, resolved); err == nil {
		return filepath.ToSlash(inside)
	}
	return "FOLDER"
}
