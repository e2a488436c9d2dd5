// Package journal stores a run's events: append-only, versioned, hash-chained and
// synced. Each line is
//
//	{"v":1,"seq":N,"event":{…},"hash":"HEX"}
//
// where HEX is the SHA-256 of the previous line's HEX followed by all of this
// line before `,"hash":`.
package journal

import (
	"errors"
	"fmt"
	"io"

	"github.com/conductor/conductor/runtime/machine"
)

// Version is the format of the records that this program writes.
const Version = 1

// File is what a journal needs of a file. Writes go to its end.
type File interface {
	io.ReadWriter
	Truncate(size int64) error
	Sync() error
}

// Journal appends to a file that it has read to the end.
type Journal struct {
	file  File
	chain chain
	// size covers the records that are known to be stored, and unsynced those after them.
	size, unsynced int64
	// broken is the first failed write or sync. After one, the file no longer matches what
	// the caller knows, so nothing more may be added until it has been read again.
	broken error
}

// Open passes each event in the file to visit, repairs a torn tail, and returns
// a journal that appends after them. Other damage is a *DamageError.
func Open(file File, visit func(machine.Event) error) (*Journal, error) {
	end, err := read(file, ending{}, visit)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, chain: end.chain, size: end.size}
	if end.torn {
		err = file.Truncate(end.size)
	}
	if err == nil && end.unterminated {
		err = j.write([]byte("\n"))
	}
	// Even with nothing to repair: the last writer may have died before its sync,
	// and what follows must not depend on records that a power cut could take.
	if err == nil {
		err = j.sync()
	}
	if err != nil {
		return nil, fmt.Errorf("repair the end of the journal: %w", err)
	}
	return j, nil
}

// Read passes each event to visit. It ignores a torn tail, which is also what a
// journal looks like while it is being written.
func Read(r io.Reader, visit func(machine.Event) error) error {
	_, err := read(r, ending{}, visit)
	return err
}

// Head stands for all of a journal's records, through their chain of hashes.
type Head struct {
	Records int
	Hash    string
}

// HeadOf checks every hash, and decodes nothing. Journals with one head give the same events.
func HeadOf(r io.Reader) (Head, error) {
	end, err := read(r, ending{}, nil)
	return end.chain.head(), err
}

func (c chain) head() Head { return Head{c.seq, c.hash} }

// Head is that of the events read and written so far.
func (j *Journal) Head() Head { return j.chain.head() }

// Append stores events with one write and one sync. After an error, the journal
// must be opened again, and may then hold any first few of the events since the
// last sync.
func (j *Journal) Append(events ...machine.Event) error {
	if j.Write(events...) == nil && j.unsynced > 0 {
		j.fail(j.sync())
	}
	return j.broken
}

// Write is Append without the sync. The events then outlive this process, but not
// a power cut before the next Append.
func (j *Journal) Write(events ...machine.Event) error {
	if j.broken == nil && len(events) > 0 {
		j.fail(j.encode(events))
	}
	return j.broken
}

func (j *Journal) fail(err error) {
	if err != nil {
		j.broken = fmt.Errorf("write the journal: %w", err)
	}
}

func (j *Journal) encode(events []machine.Event) error {
	records, next, err := (&Cursor{ending{chain: j.chain}}).Encode(events)
	if err != nil {
		return err
	}
	j.chain = next.end.chain
	return j.write(records)
}

// write adds data, or else takes back the part that was written.
func (j *Journal) write(data []byte) error {
	n, err := j.file.Write(data)
	if err == nil && n < len(data) {
		err = io.ErrShortWrite
	}
	if err != nil {
		return errors.Join(err, j.file.Truncate(j.size+j.unsynced))
	}
	j.unsynced += int64(n)
	return nil
}

// sync stores what was written, or else takes it back. After a failed sync the
// system may go on showing bytes that it will never store, and no later sync says
// so. Records added after them would follow a hole.
func (j *Journal) sync() error {
	if err := j.file.Sync(); err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size, j.unsynced = j.size+j.unsynced, 0
	return nil
}
