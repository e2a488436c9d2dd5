package journal_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/machine"
)

// notes tell the events of a test apart. Some look like parts of a record.
var notes = []string{"first", "two\nlines, \x00 and <é>", `x","hash":"0"}`, "last"}

func noted(notes ...string) (events []machine.Event) {
	for _, note := range notes {
		events = append(events, machine.Event{Type: machine.Answered, Note: note, Findings: []int{12}})
	}
	return events
}

func written(tb testing.TB, events ...machine.Event) []byte {
	tb.Helper()
	file := &disk{}
	j, _, err := open(file)
	if err == nil {
		err = j.Append(events...)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return file.stored
}

// open returns the notes that the file holds.
func open(file *disk) (j *journal.Journal, notes []string, err error) {
	file.offset, file.dead = 0, false
	j, err = journal.Open(file, func(e machine.Event) error {
		notes = append(notes, e.Note)
		return nil
	})
	return j, notes, err
}

// sealed makes a journal of record bodies, with hashes worked out as documented.
func sealed(bodies ...string) []byte {
	var data []byte
	hash := ""
	for _, body := range bodies {
		hash = fmt.Sprintf("%x", sha256.Sum256([]byte(hash+body)))
		data = fmt.Appendf(data, "%s,\"hash\":%q}\n", body, hash)
	}
	return data
}

// recovers checks that data opens with these notes, and keeps what is then added.
func recovers(t *testing.T, what string, data []byte, want []string) {
	t.Helper()
	file := diskWith(data)
	j, got, err := open(file)
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s: got %q and the error %v, want %q", what, got, err, want)
	}
	if err := j.Append(noted("added")...); err != nil {
		t.Fatal(err)
	}
	want = append(slices.Clone(want), "added")
	if _, got, err = open(diskWith(file.stored)); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s, after an append: got %q and the error %v, want %q", what, got, err, want)
	}
}

// refuses checks that data is refused at this line, and left as it is.
func refuses(t *testing.T, what string, data []byte, line int, reason string) {
	t.Helper()
	file := diskWith(data)
	_, _, opening := open(file)
	for _, err := range []error{opening, journal.Read(bytes.NewReader(data), func(machine.Event) error { return nil })} {
		if damage, ok := errors.AsType[*journal.DamageError](err); !ok || damage.Line != line || !strings.Contains(err.Error(), reason) {
			t.Fatalf("%s: got the error %v, want damage at line %d with %q", what, err, line, reason)
		}
	}
	if !bytes.Equal(file.cached, data) {
		t.Fatalf("%s: the damaged file was changed", what)
	}
}

func TestTheFormatIsAsDocumented(t *testing.T) {
	got := written(t, machine.Event{Type: machine.Resumed}, machine.Event{Type: machine.Cancelled, By: "pat"})
	want := sealed(
		`{"v":1,"seq":1,"event":{"type":"resumed","time":"0001-01-01T00:00:00Z"}`,
		`{"v":1,"seq":2,"event":{"type":"cancelled","time":"0001-01-01T00:00:00Z","by":"pat"}`)
	if !bytes.Equal(got, want) {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestACutAtAnyByteKeepsEveryWholeRecord(t *testing.T) {
	data := written(t, noted(notes...)...)
	for cut := range len(data) + 1 {
		whole := notes[:bytes.Count(data[:min(cut+1, len(data))], []byte("\n"))] // a record needs no line end to be whole
		recovers(t, fmt.Sprint("cut at ", cut), data[:cut], whole)
		if padded := slices.Concat(data[:cut], make([]byte, 300)); len(whole) > 0 {
			recovers(t, fmt.Sprint("zeros from ", cut), padded, whole)
		} else {
			refuses(t, fmt.Sprint("zeros from ", cut), padded, 1, "no record is left")
		}
	}
}

func TestAChangeToAnyByteIsNamed(t *testing.T) {
	data := written(t, noted(notes...)...)
	for at, was := range data {
		for _, now := range []byte{was ^ 1, was ^ 2, was ^ 0x20, was ^ 0xff, 0, '\n', ' ', '"', '}'} {
			damaged, what := slices.Clone(data), fmt.Sprintf("byte %d as %q", at, now)
			switch damaged[at] = now; {
			case now == was:
			case now == 0 && at == len(data)-1: // as a power cut could leave it
				recovers(t, what, damaged, notes)
			default:
				refuses(t, what, damaged, 1+bytes.Count(data[:at], []byte("\n")), "")
			}
		}
	}
}

func TestLinesOutOfPlaceAreNamed(t *testing.T) {
	line := bytes.SplitAfter(written(t, noted(notes...)...), []byte("\n"))
	foreign := bytes.SplitAfter(written(t, noted("another run", notes[1])...), []byte("\n"))
	const moved = "removed or reordered"
	refuses(t, "no first line", slices.Concat(line[1], line[2]), 1, moved)
	refuses(t, "a dropped line", slices.Concat(line[0], line[2], line[3]), 2, moved)
	refuses(t, "a repeated line", slices.Concat(line[0], line[1], line[1]), 3, moved)
	refuses(t, "a repeated line with no end", slices.Concat(line[0], bytes.TrimSpace(line[0])), 2, moved)
	refuses(t, "swapped lines", slices.Concat(line[0], line[2], line[1]), 2, moved)
	refuses(t, "another run's line", slices.Concat(line[0], foreign[1]), 2, "hash does not match")
	refuses(t, "a blank line", slices.Concat(line[0], []byte("\n"), line[1]), 2, "not a journal record")
	refuses(t, "another kind of file", []byte("hello"), 1, "not a journal record")
	refuses(t, "text after the end", slices.Concat(line[0], []byte("hello")), 2, "not a journal record")
}

func TestANewerVersionAsksForAnUpgrade(t *testing.T) {
	data := sealed(`{"v":1,"seq":1,"event":{}`, `{"v":2,"seq":2,"event":["another shape"]`)
	refuses(t, "version 2", data, 2, "upgrade conductor")
	refuses(t, "version 2 with no line end", bytes.TrimSpace(data), 2, "upgrade conductor")
	refuses(t, "no version", sealed(`{"seq":1,"event":{}`), 1, "not a journal record")
}

func TestAnEventThatIsRefusedIsDamageAtItsLine(t *testing.T) {
	refusal := errors.New("out of order")
	err := journal.Read(bytes.NewReader(written(t, noted(notes...)...)), func(e machine.Event) error {
		if e.Note == "last" {
			return refusal
		}
		return nil
	})
	if !errors.Is(err, refusal) || err.Error() != "line 4: out of order" {
		t.Errorf("got the error %v", err)
	}
}

func TestNothingFollowsAnEventThatCouldNotBeStored(t *testing.T) {
	file := &disk{}
	j, _, err := open(file)
	if err != nil {
		t.Fatal(err)
	}
	first := j.Append(machine.Event{Result: &machine.Result{CostUSD: new(math.NaN())}})
	if second := j.Append(noted("next")...); first == nil || second == nil || len(file.cached) > 0 {
		t.Errorf("got the errors %v and %v, and the file holds %q", first, second, file.cached)
	}
}

func TestARealFileIsRepairedInPlace(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "journal.jsonl"), written(t, noted(notes...)...)
	if err := os.WriteFile(path, whole[:len(whole)-9], 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	j, err := journal.Open(file, func(machine.Event) error { return nil })
	if err == nil {
		err = errors.Join(j.Append(noted("last")...), file.Close())
	}
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, whole) {
		t.Errorf("got the error %v and\n%swant\n%s", err, got, whole)
	}
}

func TestNoAcknowledgedAppendIsLostOnAFailingDisk(t *testing.T) {
	failures := 0
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		file, acknowledged := diskWith(written(t, noted("first")...)), []string{"first"}
		file.faults = random
		for round := range 15 {
			j, got, err := open(file)
			if _, damaged := errors.AsType[*journal.DamageError](err); damaged || err == nil && !slices.Equal(got[:min(len(got), len(acknowledged))], acknowledged) {
				t.Fatalf("seed %d, round %d: got %q and the error %v, want at least %q", seed, round, got, err, acknowledged)
			}
			if err == nil {
				acknowledged = got // the caller acts on what it reads, so that must last too
			}
			for i := 0; err == nil; i++ {
				batch := []string{fmt.Sprint(round, " ", i), "b", "c"}[:1+random.IntN(3)]
				if err = j.Append(noted(batch...)...); err == nil {
					acknowledged = append(acknowledged, batch...)
				} else if failures++; j.Append(noted("late")...) == nil {
					t.Fatalf("seed %d: an append succeeds after one has failed", seed)
				}
			}
			if random.IntN(2) == 0 {
				file.losePower(random)
			}
		}
	}
	if failures == 0 {
		t.Error("no append failed")
	}
}
