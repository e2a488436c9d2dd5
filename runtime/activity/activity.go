// Package activity tells what a running node is doing. It reads the node's log, which
// has no secrets left in it, so any process can ask.
package activity

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
	"github.com/conductor/conductor/runtime/worker"
)

const (
	// tailSize is how much of the end of a log is read.
	tailSize = 16 << 10
	// lookBack is how many lines may follow a tool call before it is old news.
	lookBack = 30
	longest  = 300
)

// Action is the latest that a job has done.
type Action struct {
	// Text is one line, or "" if the job has printed nothing. It is as an agent or a
	// program wrote it, control characters included.
	Text string
	// At is when the job last printed, or else when it started.
	At time.Time
}

// Latest returns the action of a running node of the run with this id. Its cost does
// not grow with the log.
func Latest(runs *store.Store, id string, node *machine.Node) Action {
	tail, at := readTail(worker.LogPath(runs.LogDir(id), node.ID, node.Attempts))
	if at.Before(node.Since) {
		at = node.Since
	}
	return Action{Text: shorten(withoutWorktrees(In(tail, node.Work.CallsModel()), runs.WorktreeRoot(id))), At: at}
}

// readTail leaves out a first line that it has only the end of, unless there is no other.
func readTail(path string) (tail string, written time.Time) {
	file, err := os.Open(path)
	if err != nil { // most commands print nothing
		return "", written
	}
	defer file.Close() //nolint:errcheck // it is only read
	info, err := file.Stat()
	if err != nil {
		return "", written
	}
	from := max(0, info.Size()-tailSize)
	data, _ := io.ReadAll(io.NewSectionReader(file, from, tailSize)) // a part will do
	tail = string(data)
	if _, rest, _ := strings.Cut(tail, "\n"); from > 0 && rest != "" {
		tail = rest
	}
	return tail, info.ModTime()
}

// In finds the latest action in a log: its last line that is for people to read. In an
// agent's log a recent tool call, which follows "> ", comes first.
func In(log string, ofAgent bool) (action string) {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range slices.Backward(lines) {
		if action != "" && len(lines)-i > lookBack {
			break
		} else if call, ok := strings.CutPrefix(line, "> "); ok && ofAgent {
			return strings.TrimSpace(call)
		}
		line = strings.TrimSpace(line)
		if action == "" && strings.ContainsFunc(line, isReadable) && !strings.HasPrefix(line, `{"`) {
			action = strings.TrimPrefix(line, "── ") // the heading of a check
		}
	}
	return action
}

func isReadable(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// withoutWorktrees makes paths relative to the worktree that they lie in. That is one
// folder below the root, which for another repository has a longer name.
func withoutWorktrees(text, root string) string {
	const separator = string(filepath.Separator)
	pieces := strings.Split(text, root)
	for i, piece := range pieces[1:] {
		end := strings.IndexFunc(piece+" ", func(r rune) bool { return strings.ContainsRune(` "';`, r) })
		if parts := strings.SplitN(piece[:end], separator, 3); len(parts) == 3 {
			pieces[i+1] = parts[2] + piece[end:]
		} else {
			pieces[i+1] = "." + piece[end:]
		}
	}
	return strings.Join(pieces, "")
}

func shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}
