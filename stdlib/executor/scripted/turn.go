package scripted

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/executor/internal/program"
)

// Script holds each label's blocks in the order written.
type Script map[string][]Turn

// Labels lists those that can answer a request, the most specific first.
func Labels(request runtime.Request) []string {
	seat := strings.TrimSuffix("."+request.Member, ".")
	return []string{request.Node + seat, BareID(request.Node) + seat, request.Node, BareID(request.Node), "agent." + request.Agent, anyNode}
}

// Choose picks the nth block, from 1, of the first label that has any. The last repeats.
func (s Script) Choose(labels []string, nth int) (Turn, bool) {
	for _, label := range labels {
		if turns := s[label]; len(turns) > 0 {
			return turns[min(max(nth, 1), len(turns))-1], true
		}
	}
	return Turn{}, false
}

// BareID returns a node's id without the fan-out item that it belongs to.
func BareID(node string) string {
	if _, bare, inItem := strings.Cut(node, "]."); inItem {
		return bare
	}
	return node
}

// Err returns the failure that the block asks for, or nil.
func (t Turn) Err(now time.Time) error {
	var resetsAt time.Time
	if t.resetsIn > 0 {
		resetsAt = now.Add(t.resetsIn)
	}
	if fault := program.Fault(t.faultKind, t.failure, resetsAt); fault != nil {
		return fault
	} else if t.failure != "" {
		return errors.New(t.failure)
	}
	return nil
}

// Deleted stands, in Changes, for the content of a path that is removed.
const Deleted = "\x00deleted"

// Changes returns the content that the block's edits leave at each path, without making
// them. It is nil if the block says nothing of files.
func (t Turn) Changes() (changes map[string]string, err error) {
	all := make([]edits, 0, len(t.commits)+1)
	for _, commit := range t.commits {
		all = append(all, commit.edits)
	}
	for _, e := range append(all, t.edits) {
		if changes == nil && (e.remove != nil || e.overlay != "" || e.files != nil) {
			changes = map[string]string{}
		}
		err = errors.Join(err, e.describe(changes))
	}
	return changes, err
}

func (e edits) describe(changes map[string]string) (err error) {
	for _, name := range e.remove {
		changes[path.Clean(name)] = Deleted
	}
	if e.overlay != "" {
		overlay := os.DirFS(e.overlay)
		err = fs.WalkDir(overlay, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				var content []byte
				content, err = fs.ReadFile(overlay, name)
				changes[name] = string(content)
			}
			return err
		})
	}
	for name, content := range e.files {
		changes[path.Clean(name)] = content
	}
	return err
}
