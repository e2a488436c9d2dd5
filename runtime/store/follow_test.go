package store_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/store"
)

// watcher counts the events that a follower passes on, and its fresh starts.
type watcher struct {
	*project
	follower       *store.Follower
	visits, starts int
}

// watch follows the run "a".
func (p *project) watch() *watcher {
	w := &watcher{project: p}
	w.follower = p.Follow("a", func(event machine.Event, _ *machine.State) {
		if w.visits++; event.Type == machine.RunStarted {
			w.visits, w.starts = 1, w.starts+1
		}
	})
	return w
}

func (w *watcher) expect(status machine.Status, changed bool, starts int) *store.Snapshot {
	w.Helper()
	run, gotChanged, err := w.follower.Poll()
	w.must(err)
	if got := run.Status(run.Driven); got != status || gotChanged != changed || w.starts != starts || w.visits != run.Events {
		w.Fatalf("it is %s, changed %t, after %d starts and %d visits for %d events; want %s, %t and %d starts",
			got, gotChanged, w.starts, w.visits, run.Events, status, changed, starts)
	}
	return run
}

func TestAFollowerSeesEachEventOnceAndWhoDrives(t *testing.T) {
	p := newProject(t)
	w := p.watch()
	if _, _, err := w.follower.Poll(); !errors.Is(err, store.ErrGone) {
		t.Fatalf("before the run began: %v", err)
	}
	run := p.begin("a", "Task")
	w.expect(machine.Running, true, 1)
	w.expect(machine.Running, false, 1)
	p.work(run)
	w.expect(machine.Running, true, 1)
	p.release(run)
	w.expect(machine.Waiting, true, 1)
	run = p.resume("a")
	p.must(run.Record(approval))
	p.work(run)
	w.expect(machine.Done, true, 1)
	p.must(run.Delete())
	p.release(run)
	if _, _, err := w.follower.Poll(); !errors.Is(err, store.ErrGone) {
		t.Fatalf("after a reset: %v", err)
	}
}

func TestAFollowerReadsAJournalThatGrowsByteByByte(t *testing.T) {
	p := newProject(t)
	data := p.waiting("a", "Task")
	first := bytes.IndexByte(data, '\n')
	p.write(p.journal("a"), data[:first])
	file, err := os.OpenFile(p.journal("a"), os.O_WRONLY|os.O_APPEND, 0)
	p.must(err)
	w := p.watch()
	for size := first; size < len(data); size++ {
		run, _, err := w.follower.Poll()
		p.must(err)
		if want := bytes.Count(data[:size+1], []byte("\n")); run.Events != want || w.visits != want || w.starts != 1 {
			t.Fatalf("%d bytes gave %d events, %d visits and %d starts; want %d events", size, run.Events, w.visits, w.starts, want)
		}
		_, err = file.Write(data[size : size+1])
		p.must(err)
	}
	p.must(file.Close())
	w.expect(machine.Waiting, false, 1)
}

func TestAFollowerGoesOnAfterAResumeRepairsTheTail(t *testing.T) {
	for name, tear := range map[string]func([]byte) []byte{
		"half a record": func(data []byte) []byte { return append(data, `{"v":1,"seq":6,"event":{"type":"canc`...) },
		"zeros":         func(data []byte) []byte { return append(data, make([]byte, 5000)...) },
		"no line end":   func(data []byte) []byte { return append(data[:len(data)-1], 0, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			torn := tear(p.waiting("a", "Task"))
			p.write(p.journal("a"), torn)
			w := p.watch()
			w.expect(machine.Waiting, true, 1)
			w.expect(machine.Waiting, false, 1)
			if !bytes.Equal(p.read(p.journal("a")), torn) {
				t.Fatal("the follower changed the journal")
			}
			run := p.resume("a")
			p.must(run.Record(approval))
			p.work(run)
			p.release(run)
			w.expect(machine.Done, true, 1)
		})
	}
}

func TestAFollowerStartsAgainOnlyIfItsEventsAreGone(t *testing.T) {
	p := newProject(t)
	data, other := p.waiting("a", "Task"), p.waiting("b", "Another and longer task")
	replace := func(with []byte) {
		p.write(p.journal("a")+".new", with)
		p.must(os.Rename(p.journal("a")+".new", p.journal("a")))
	}
	w := p.watch()
	w.expect(machine.Waiting, true, 1)
	replace(data)
	w.expect(machine.Waiting, false, 1)

	p.write(p.journal("a"), bytes.Join(slices.Collect(bytes.Lines(data))[:2], nil))
	w.expect(machine.Stopped, true, 2)
	p.write(p.journal("a"), other)
	if run := w.expect(machine.Waiting, true, 3); run.ID != "b" {
		t.Fatalf("it still shows run %s", run.ID)
	}

	replace(bytes.Replace(other, []byte(`"seq":3`), []byte(`"seq":4`), 1))
	for range 2 {
		if _, _, err := w.follower.Poll(); err == nil || !strings.Contains(err.Error(), "is refused: line 3") {
			t.Fatalf("damage to what it had read gave: %v", err)
		}
	}
	replace(other)
	w.expect(machine.Waiting, true, 4)
}
