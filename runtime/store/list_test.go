package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// only lists the one run, and requires that to take so many replays.
func (p *project) only(replays int32) report.Entry {
	p.Helper()
	p.replays.Store(0)
	entries, err := p.List()
	if err != nil || len(entries) != 1 || p.replays.Load() != replays {
		p.Fatalf("got %+v and the error %v after %d replays, want one run after %d", entries, err, p.replays.Load(), replays)
	}
	return entries[0]
}

func (p *project) summary() string { return filepath.Join(p.Dir("a"), "summary.json") }

func TestAListFollowsTheJournalAndReplaysOnlyWhatIsNew(t *testing.T) {
	p := newProject(t)
	p.waiting("a", "# Greet\nPolitely.")
	want := report.Entry{
		RunID: "a", Status: machine.Waiting, Tier: "only", Branch: "conductor/a", Title: "Greet", InitiatedAt: dawn, LastUpdated: dawn,
		Phase: "work", Nodes: 3, NodesDone: 1, Waiting: []report.Need{{Node: "approval.ship", Kind: machine.ForApproval, Message: "Ship it?"}},
	}
	if got := p.only(0); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	run := p.resume("a")
	if got := p.only(0); got.Status != machine.Running {
		t.Errorf("while it is held, it is %s", got.Status)
	}
	p.must(run.Record(approval))
	p.must(run.Release()) // as if killed
	for _, replays := range []int32{1, 0} {
		if got := p.only(replays); got.Status != machine.Stopped || got.Waiting != nil {
			t.Errorf("after a crash: %+v", got)
		}
	}
	p.must(run.Stage(machine.Event{Type: machine.Cancelled}))
	p.must(run.Close())
	if got := p.only(0); got.Status != machine.Stopped {
		t.Errorf("an event that was never stored made it %s", got.Status)
	}
}

func TestAListNamesDamageAtAnyByteDespiteItsSummary(t *testing.T) {
	p := newProject(t)
	data := p.waiting("a", "Task")
	before, err := os.Stat(p.journal("a"))
	p.must(err)
	for at := 0; at < len(data); at += 7 {
		flipped := bytes.Clone(data)
		flipped[at] ^= 1
		p.write(p.journal("a"), flipped)
		p.must(os.Chtimes(p.journal("a"), before.ModTime(), before.ModTime()))
		if entries, _ := p.List(); !strings.Contains(entries[0].Error, "is refused: line") || entries[0].Status != "" {
			t.Fatalf("with byte %d changed: %+v", at, entries[0])
		}
	}
	p.write(p.journal("a"), data)
	if got := p.only(0); got.Status != machine.Waiting {
		t.Errorf("once mended: %+v", got)
	}
}

func TestASummaryThatIsNotThisJournalsIsMadeAgain(t *testing.T) {
	other := newProject(t)
	other.waiting("a", "Another task")
	p := newProject(t)
	p.waiting("a", "Task")
	want, good := p.only(0), p.read(p.summary())
	for name, data := range map[string][]byte{
		"empty": nil, "torn": good[:len(good)/2], "null": []byte("null"), "another's": p.read(other.summary()),
		"edited": bytes.Replace(good, []byte(`"status":"waiting"`), []byte(`"status":"done"`), 1),
	} {
		p.write(p.summary(), data)
		if got := p.only(1); !reflect.DeepEqual(got, want) || !bytes.Equal(p.read(p.summary()), good) {
			t.Errorf("a summary that is %s gave %+v", name, got)
		}
	}
}

func TestAListNeedsToWriteNothing(t *testing.T) {
	p := newProject(t)
	p.waiting("a", "Task")
	p.must(os.Remove(p.summary()))
	p.must(os.Mkdir(p.summary(), 0o700)) // this stops even root
	p.must(os.Chmod(p.Dir("a"), 0o500))
	defer func() { p.must(os.Chmod(p.Dir("a"), 0o700)) }()
	for range 2 {
		if got := p.only(1); got.Status != machine.Waiting {
			t.Errorf("got %+v", got)
		}
	}
}
