package brief

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime/git"
)

// Instructions are a repository's own notes for agents, as they stand at the base
// commit. An agent's edit to them therefore steers no later agent or judge.
type Instructions struct {
	Files []Instruction
	// Omitted lists the files that did not fit in a prompt.
	Omitted []string
}

// Instruction is one file of Instructions.
type Instruction struct{ Path, Text string }

const (
	maxInstructionBytes = 96 << 10
	maxInstructionFiles = 40
)

// mention matches the way in which CLAUDE.md brings in another file.
var mention = lazy.Regexp(`(?:^|\s)@([\w./-]*\w)`)

// ReadInstructions finds every CLAUDE.md and AGENTS.md, nearest the root first,
// and the files that they bring in with @PATH.
func ReadInstructions(ctx context.Context, repo *git.Repo, commit string) (found Instructions, err error) {
	files, err := repo.Files(ctx, commit)
	if err != nil {
		return found, err
	}
	queue := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return path.Base(file) != "CLAUDE.md" && path.Base(file) != "AGENTS.md"
	})
	slices.SortStableFunc(queue, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	room := maxInstructionBytes
	for i := 0; i < len(queue); i++ {
		if len(found.Files) == maxInstructionFiles {
			found.Omitted = append(found.Omitted, queue[i:]...)
			break
		}
		raw, ok, err := repo.Read(ctx, commit, queue[i])
		if err != nil {
			return found, err
		}
		text, undecodable := lang.DecodeText([]byte(raw))
		switch {
		case !ok || slices.ContainsFunc(found.Files, func(file Instruction) bool { return file.Text == text }): // one is often a link to the other
			continue
		case undecodable != nil || len(text) > room:
			found.Omitted = append(found.Omitted, queue[i])
			continue
		}
		room -= len(text)
		found.Files = append(found.Files, Instruction{queue[i], text})
		for _, match := range mention().FindAllStringSubmatch(text, -1) {
			if target := path.Join(path.Dir(queue[i]), match[1]); slices.Contains(files, target) && !slices.Contains(queue, target) {
				queue = append(queue, target)
			}
		}
	}
	return found, nil
}

func (d *document) instructions(instructions Instructions, base string) {
	if len(instructions.Files)+len(instructions.Omitted) == 0 {
		return
	}
	d.heading("The repository's instructions")
	d.paragraph("Follow these, and not the copies in the worktree, which the run may have changed. A file in a folder is about that folder.")
	for _, file := range instructions.Files {
		d.paragraph(file.Path + ":")
		d.quote(file.Text)
	}
	d.list("Read these too where they bear on your work, with `git show "+base+":PATH`:", instructions.Omitted)
}
