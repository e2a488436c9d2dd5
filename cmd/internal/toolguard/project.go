package toolguard

import (
	"bytes"
	"encoding/json"
	"io"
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
	// unfinished lists the runs whose state files do not say that they are over.
	unfinished func() []string
	read       map[string]*report.Status
}

func newProject(runs *store.Store) *project {
	p := &project{Store: runs, ids: runs.Folders(), read: map[string]*report.Status{}}
	if len(p.ids) == 0 {
		return nil
	}
	slices.Reverse(p.ids)
	p.unfinished = sync.OnceValue(func() []string { return p.filter(p.mayBeUnfinished) })
	return p
}

// filter asks about each run, on every core.
func (p *project) filter(wanted func(id string) bool) []string {
	kept := slices.Clone(p.ids)
	var readers sync.WaitGroup
	for share := range slices.Chunk(kept, max(64, len(kept)/runtime.GOMAXPROCS(0)+1)) {
		readers.Go(func() {
			for i, id := range share {
				if !wanted(id) {
					share[i] = ""
				}
			}
		})
	}
	readers.Wait()
	return slices.DeleteFunc(kept, func(id string) bool { return id == "" })
}

func (p *project) stateFile(id string) string { return p.Dir(id) + "/" + store.StateFile }

// open does not block, which spares Go four system calls for each file.
func (p *project) open(id string) (*os.File, error) {
	return os.OpenFile(p.stateFile(id), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// mayBeUnfinished reads only the start of the state file, where the run's status is.
func (p *project) mayBeUnfinished(id string) bool {
	file, err := p.open(id)
	if err != nil {
		_, err = os.Lstat(filepath.Join(p.Dir(id), store.JournalFile))
		return err == nil
	}
	defer file.Close() //nolint:errcheck // it was only read
	var head [96]byte
	_, _ = io.ReadFull(file, head[:]) // a short file shows neither status
	return !bytes.Contains(head[:], []byte(`"status":"`+machine.Done)) && !bytes.Contains(head[:], []byte(`"status":"`+machine.Ended))
}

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
	return run.Status == machine.Done || run.Status == machine.Ended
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
	if p.mayBeUnfinished(p.ids[0]) && isActive(p.status(p.ids[0])) { // the usual case spares the search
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
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	mentions := p.filter(func(id string) bool {
		file, err := p.open(id)
		if err != nil {
			return false
		}
		defer file.Close() //nolint:errcheck // it was only read
		buffer, _ := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		buffer.Reset()
		_, _ = buffer.ReadFrom(file) // what was read is enough to search
		return bytes.Contains(buffer.Bytes(), []byte(text))
	})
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
