package toolguard

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

// project has the runs of one repository. It goes by their state files, since a replay
// of even one journal takes longer than a hook may.
type project struct {
	*store.Store
	// ids is newest first.
	ids []string
	// openings has the start of each state file, in the order of ids.
	openings func() [][]byte
	read     map[string]*report.Status
}

func newProject(runs *store.Store) *project {
	p := &project{Store: runs, ids: runs.Folders(), read: map[string]*report.Status{}}
	if len(p.ids) == 0 {
		return nil
	}
	slices.Reverse(p.ids)
	p.openings = sync.OnceValue(func() [][]byte { return inParallel(p.ids, p.opening) })
	return p
}

// inParallel asks about each run, on every core.
func inParallel[T any](ids []string, ask func(id string) T) []T {
	answers, share := make([]T, len(ids)), max(64, len(ids)/runtime.GOMAXPROCS(0)+1)
	var readers sync.WaitGroup
	for start := 0; start < len(ids); start += share {
		readers.Go(func() {
			for i := start; i < min(start+share, len(ids)); i++ {
				answers[i] = ask(ids[i])
			}
		})
	}
	readers.Wait()
	return answers
}

// where returns the ids whose answers are wanted.
func where[T any](ids []string, answers []T, wanted func(T) bool) (kept []string) {
	for i, answer := range answers {
		if wanted(answer) {
			kept = append(kept, ids[i])
		}
	}
	return kept
}

func (p *project) stateFile(id string) string { return p.Dir(id) + "/" + store.StateFile }

// opening reads a state file as far as its results, and so spares the nodes, which are
// most of it. It is nil for a draft, and empty for a run whose state file is missing.
func (p *project) opening(id string) []byte {
	file, err := os.OpenFile(p.stateFile(id), os.O_RDONLY|syscall.O_NONBLOCK, 0) // the flag spares Go four system calls
	if err != nil {
		if _, err = os.Lstat(filepath.Join(p.Dir(id), store.JournalFile)); err != nil {
			return nil
		}
		return []byte{}
	}
	defer file.Close() //nolint:errcheck // it was only read
	text := make([]byte, 0, 3<<10)
	for {
		n, err := file.Read(text[len(text):cap(text)])
		if text = text[:len(text)+n]; err != nil || bytes.Contains(text, []byte(`"saved_refs":`)) {
			return text
		}
		text = slices.Grow(text, len(text))
	}
}

// mayBeUnfinished goes by the first status in the file, which is the run's.
func mayBeUnfinished(opening []byte) bool {
	_, status, _ := bytes.Cut(opening, []byte(`"status":"`))
	return opening != nil && !bytes.HasPrefix(status, []byte(machine.Done)) && !bytes.HasPrefix(status, []byte(machine.Ended))
}

func (p *project) unfinished() []string { return where(p.ids, p.openings(), mayBeUnfinished) }

// status falls back on the journal. If that is refused too, only the RunID is set.
func (p *project) status(id string) *report.Status {
	if p.read[id] == nil {
		status := &report.Status{}
		if data, err := os.ReadFile(p.stateFile(id)); err != nil || json.Unmarshal(data, status) != nil || status.RunID != id {
			status = p.replay(id)
		}
		p.read[id] = status
	}
	return p.read[id]
}

func (p *project) replay(id string) *report.Status {
	run, err := p.Read(id, nil)
	if err != nil {
		return &report.Status{RunID: id}
	}
	return report.Build(run.State, run.Dir, run.Driven)
}

func finished(run *report.Status) bool {
	return run.Status.Over()
}

// mostRead bounds the runs that are read in full for one question.
const mostRead = 16

func (p *project) first(ids []string, wanted func(*report.Status) bool) *report.Status {
	for _, id := range ids[:min(len(ids), mostRead)] {
		if run := p.status(id); wanted(run) {
			return run
		}
	}
	return nil
}

// active returns the newest unfinished run, or nil.
func (p *project) active() *report.Status {
	isActive := func(run *report.Status) bool { return !finished(run) }
	if mayBeUnfinished(p.opening(p.ids[0])) && isActive(p.status(p.ids[0])) { // the usual case spares the search
		return p.status(p.ids[0])
	}
	return p.first(p.unfinished(), isActive)
}

// basedOn returns an unfinished run whose base is the branch, or nil.
func (p *project) basedOn(branch string) *report.Status {
	return p.first(p.unfinished(), func(run *report.Status) bool { return !finished(run) && isBase(run, branch) })
}

func isBase(run *report.Status, branch string) bool {
	return branch != "" && plainName(run.Base) == plainName(branch)
}

// plainName takes a branch's name out of a ref, also one of the usual remotes.
func plainName(ref string) string {
	for _, prefix := range []string{"refs/", "heads/", "remotes/", "origin/", "upstream/"} {
		ref = strings.TrimPrefix(ref, prefix)
	}
	return ref
}

// withResult returns a run, finished or not, whose state file has the text and which has such a result.
func (p *project) withResult(text string, wanted func(report.Result) bool) *report.Status {
	needle := []byte(text)
	mentions := where(p.ids, p.openings(), func(opening []byte) bool { return bytes.Contains(opening, needle) })
	return p.first(mentions, func(run *report.Status) bool { return slices.ContainsFunc(run.Results, wanted) })
}

// owner returns the run whose branch, ref or commit a name is, or nil.
func (p *project) owner(name string) *report.Status {
	if _, after, ok := strings.Cut(name, "conductor/"); ok {
		if id, _, _ := strings.Cut(after, "/"); slices.Contains(p.ids, id) {
			return p.status(id)
		}
	}
	if len(name) >= 7 && strings.Trim(name, "0123456789abcdef") == "" {
		return p.withResult(`"commit":"`+name, func(result report.Result) bool {
			return result.Commit != result.BaseCommit && strings.HasPrefix(result.Commit, name)
		})
	} else if name = plainName(name); name == "" {
		return nil
	}
	return p.withResult(`"remote_branch":"`+name+`"`, func(result report.Result) bool { return result.RemoteBranch == name })
}

// requester returns the run that opened the pull request of this number or, for 0, any.
func (p *project) requester(number int) *report.Status {
	text := `"pull_request":{"number":`
	if number != 0 {
		text += strconv.Itoa(number) + ","
	}
	return p.withResult(text, func(result report.Result) bool {
		return result.PullRequest != nil && (number == 0 || result.PullRequest.Number == number)
	})
}
