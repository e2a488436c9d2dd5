// Package toolguard answers Claude Code's hooks: it tells a session of unfinished runs,
// refuses the tool calls that are a person's to make, and undoes writes to a run's state
// file. Hooks fail open, so nothing else relies on it.
package toolguard

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
)

// Event is what Claude Code gives a hook.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	// AgentID is empty outside a subagent.
	AgentID string `json:"agent_id"`
	Dir     string `json:"cwd"`
	Tool    string `json:"tool_name"`
	Input   Input  `json:"tool_input"`
	// Milliseconds is how long the tool took. It is nil before the tool has run.
	Milliseconds *float64 `json:"duration_ms"`
}

// Input has the arguments that matter here, of all tools.
type Input struct {
	Command  string `json:"command"`
	File     string `json:"file_path"`
	Notebook string `json:"notebook_path"`
}

// Reply is what a hook prints.
type Reply struct {
	Output Output `json:"hookSpecificOutput"`
}

// Output has either a decision and its reason, or text for the model.
type Output struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// Guard answers one event. Each answer is nil where there is nothing to say.
type Guard struct {
	// Home is store.Home.
	Home    string
	Compile machine.Compile
	// Engine is asked for only where a state file is in doubt.
	Engine func(*store.Store) *local.Engine
	// SessionDir is where the session began, if that is known.
	SessionDir string
	// Conducted is the id of the run whose steps the session is dispatching, if any.
	Conducted string

	projects map[string]*project
}

// Handler is one of the Guard's methods.
type Handler func(*Guard, context.Context, Event) *Reply

// projectOf returns the project around a folder, or nil if it has no runs.
func (g *Guard) projectOf(dir string) *project {
	if !filepath.IsAbs(dir) {
		return nil
	}
	runs, _ := g.store("").Around(dir) // a run's worktree belongs to the run, whatever its repository
	if runs == nil {
		_, common := repositoryOf(dir)
		runs = g.store(common)
	}
	key := runs.Dir("")
	if _, seen := g.projects[key]; !seen {
		if g.projects == nil {
			g.projects = map[string]*project{}
		}
		g.projects[key] = newProject(runs)
	}
	return g.projects[key]
}

func (g *Guard) store(identity string) *store.Store { return store.New(g.Home, identity, g.Compile) }

// nearest returns the first project with runs around the folders, or else the session's.
func (g *Guard) nearest(dirs ...string) *project {
	for _, dir := range append(dirs, g.SessionDir) {
		if found := g.projectOf(dir); found != nil {
			return found
		}
	}
	return nil
}

// repositoryOf returns git's folders for the work tree around dir, and for its
// repository, or "" for both. Reading them spares every tool call a start of git.
func repositoryOf(dir string) (own, common string) {
	follow := func(file, prefix string) (string, bool) {
		text, ok := strings.CutPrefix(strings.TrimSpace(readSmall(file)), prefix)
		if !filepath.IsAbs(text) {
			return filepath.Join(filepath.Dir(file), text), ok && text != ""
		}
		return text, ok
	}
	if physical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = physical
	}
	for ; ; dir = filepath.Dir(dir) {
		own = filepath.Join(dir, ".git")
		if _, err := os.Stat(own); err == nil {
			break
		} else if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
	if linked, ok := follow(own, "gitdir: "); ok {
		own = linked
	}
	common = own
	if shared, ok := follow(filepath.Join(own, "commondir"), ""); ok {
		common = shared
	}
	common, _ = filepath.EvalSymlinks(common) // one that is gone has no runs to find
	return own, common
}

// readSmall returns "" for all but a regular file of a script's size.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > 256<<10 {
		return ""
	}
	data, _ := os.ReadFile(path) // what cannot be read cannot be run
	return string(data)
}
