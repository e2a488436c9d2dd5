package toolguard

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/store"
)

// AfterTool answers PostToolUse and PostToolUseFailure. It goes by what changed on disk
// while the tool ran, so it does not matter how that was written.
func (g *Guard) AfterTool(ctx context.Context, event Event) *Reply {
	var notes []string
	if file := cmp.Or(event.Input.File, event.Input.Notebook); file != "" {
		if !filepath.IsAbs(file) {
			file = filepath.Join(event.Dir, file)
		}
		if runs, names := g.store("").Around(file); len(names) == 3 && names[0] == "runs" && isRecord(names[2]) && event.Tool != "Read" {
			notes = append(notes, g.check(ctx, runs, names[1]))
		}
	} else if p := g.nearest(event.Dir); p != nil {
		took := 10 * time.Minute
		if event.Milliseconds != nil {
			took = time.Duration(*event.Milliseconds) * time.Millisecond
		}
		since := time.Now().Add(-took - 30*time.Second) // other hooks may have come between
		changed := where(p.ids, inParallel(p.ids, p.PartedAt), since.Before)
		for _, id := range changed[:min(len(changed), mostRead)] {
			notes = append(notes, g.check(ctx, p.Store, id))
		}
	}
	text := strings.TrimSpace(strings.Join(notes, ""))
	if text == "" {
		return nil
	}
	return &Reply{Output{Event: cmp.Or(event.Name, "PostToolUse"), Context: text}}
}

// check returns a paragraph for the model, or "" if the run's records are sound.
func (g *Guard) check(ctx context.Context, runs *store.Store, id string) string {
	fault, err := g.Engine(runs).RestoreStateFile(ctx, id)
	if err == nil && fault == "" {
		return ""
	} else if err != nil {
		return fmt.Sprintf("The records of conductor run %s are damaged, and cannot be restored. What is wrong, as data: %s\n"+
			"Do not try to repair them. Stop work on this run and tell the user; its commits are safe under refs/conductor/%[1]s/.\n\n", id, quoted(err.Error()))
	}
	return fmt.Sprintf("The state file of conductor run %s was wrong, and has been written afresh from the journal. What was wrong, as data: %s\n"+
		"It is only a view, so editing it moves nothing forward. Read the run with `conductor status --json --run %[1]s`, and move it on with conductor's own commands. "+
		"If it waits for a person, tell the user.\n\n", id, quoted(fault))
}
