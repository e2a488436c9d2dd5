package dispatch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/executor/claude"
	"github.com/conductor/conductor/stdlib/executor/internal/agentcli"
)

// subagentTool gives a subagent what an agent has under `apply`: its own tools, in its
// own worktree, with no questions. Claude Code would start it in the user's checkout.
func (d Desk) subagentTool(event Event, self string) (Response, error) {
	t := d.heldBy(event.AgentID)
	if t == nil || t.stage() == closing {
		return deny("conductor has no work for you: your step is over, or you were started without a ticket. Stop now."), nil
	}
	_ = os.Remove(t.path(messageFile)) // if it had ended, it has been made to go on
	subject := cmp.Or(event.Input.text("command"), event.Input.text("file_path"), event.Input.text("pattern"), event.Input.text("url"))
	t.note("> " + event.Tool + " " + agentcli.Clip(subject))
	switch tool := event.Tool; {
	case tool == "ToolSearch":
	case !slices.Contains(t.Tools, tool):
		return deny("%s has only these tools: %s.", t.Node, strings.Join(t.Tools, ", ")), nil
	case tool == "Bash":
		script := event.Input.text("command")
		if command := agentcli.ForbiddenIn(script); command != "" {
			return deny("No agent may run `%s`: only conductor pushes, and only a person merges or approves. Stop now; the run waits for a person.", command),
				t.fail(agentcli.Forbidden(command).Error())
		}
		// The script's second copy never runs. It is there for the user's deny rules to match.
		wrapped := fmt.Sprintf("exec %s dispatch shell -- %s %s\nexit 126\n%s", process.ShellWord(self), t.ID, process.ShellWord(script), script)
		return allow(event.Input.with("command", wrapped)), nil
	case claude.Edits(tool):
		if path := cmp.Or(event.Input.text("file_path"), event.Input.text("notebook_path")); !isInside(t.Site.Dir, path) {
			return deny("%s is outside your working tree. Give an absolute path inside %s.", path, t.Site.Dir), nil
		}
		return allow(nil), nil
	case tool == "Read":
		return t.reading(event.Input.text("file_path")), nil
	case tool == "Glob" || tool == "Grep":
		if pattern := event.Input.text("pattern"); tool == "Glob" && filepath.IsAbs(pattern) {
			return t.reading(pattern), nil
		}
		path := event.Input.text("path")
		if within := filepath.Join(t.Site.Dir, path); !filepath.IsAbs(path) && isInside(t.Site.Dir, within) {
			return allow(event.Input.with("path", within)), nil
		}
		return t.reading(path), nil
	}
	return Response{}, nil
}

// reading refuses the checkout, since a judge would take it for the work. For a path
// that is neither there nor the run's, the user's own permissions decide.
func (t *ticket) reading(path string) Response {
	switch {
	case slices.ContainsFunc(t.Readable, func(dir string) bool { return isInside(dir, path) }):
		return allow(nil)
	case !filepath.IsAbs(path), isInside(t.Checkout, filepath.Clean(path)):
		return deny("%s is in the user's checkout, which lacks the run's work. Give an absolute path inside your working tree, %s.", path, t.Site.Dir)
	}
	return Response{}
}

// isInside follows links. A path that is not clean is outside, since ".." after a link
// leads elsewhere than it seems to.
func isInside(dir, path string) bool {
	if !filepath.IsAbs(path) || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return false
	}
	for {
		if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
			break
		}
		path = filepath.Dir(path)
	}
	realDir, dirErr := filepath.EvalSymlinks(dir)
	realPath, pathErr := filepath.EvalSymlinks(path)
	inside, err := filepath.Rel(realDir, realPath)
	return cmp.Or(dirErr, pathErr, err) == nil && filepath.IsLocal(inside)
}
