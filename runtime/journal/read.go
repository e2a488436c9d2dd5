package journal

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/conductor/conductor/runtime/machine"
)

const hashField = `,"hash":"`

// DamageError names the first line of a journal that cannot be accepted.
type DamageError struct {
	Line int
	Err  error
}

func (e *DamageError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *DamageError) Unwrap() error { return e.Err }

// chain is the position after some number of records.
type chain struct {
	seq  int
	hash string
}

func (c chain) extend(body []byte) chain {
	hash := sha256.New()
	hash.Write([]byte(c.hash))
	hash.Write(body)
	return chain{c.seq + 1, hex.EncodeToString(hash.Sum(nil))}
}

// opening is how the next record begins.
func (c chain) opening() []byte {
	return fmt.Appendf(nil, `{"v":%d,"seq":%d,"event":`, Version, c.seq+1)
}

// closing is how the last record ends.
func (c chain) closing() string { return hashField + c.hash + `"}` }

// ending describes the end of what was read.
type ending struct {
	chain chain
	// size covers the whole records.
	size int64
	// torn is set when part of a record or zeros follow them, and unterminated when the
	// last one lacks only its line end.
	torn, unterminated bool
}

// scanner splits a journal into lines. It is reused, since the first line of each
// journal holds a whole policy.
type scanner struct {
	lines *bufio.Reader
	long  []byte
}

var scanners = sync.Pool{New: func() any { return &scanner{lines: bufio.NewReaderSize(nil, 1<<16)} }}

// next returns a line with its end, if it has one. It holds until the next call.
func (s *scanner) next() ([]byte, error) {
	line, err := s.lines.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		s.long = append(s.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = s.lines.ReadSlice('\n')
			s.long = append(s.long, line...)
		}
		line = s.long
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	return line, nil
}

// read takes in the records that follow end. With a nil visit, it checks only their hashes.
func read(r io.Reader, end ending, visit func(machine.Event) error) (ending, error) {
	lines := scanners.Get().(*scanner)
	defer scanners.Put(lines)
	lines.lines.Reset(r)
	for {
		line, err := lines.next()
		if len(line) == 0 {
			return end, err
		}
		text, terminated := bytes.CutSuffix(line, []byte("\n"))
		zeros := 0
		if !terminated { // a power cut can leave zeros where the last write was to go
			text = bytes.TrimRight(text, "\x00")
			zeros = len(line) - len(text)
			if end.chain.isCutShort(text) {
				if zeros > 0 && end.chain.seq == 0 {
					return end, &DamageError{Line: 1, Err: errors.New("it ends in zeros, and no record is left")}
				}
				end.torn = true
				return end, nil
			}
		}
		next, err := end.chain.take(text, visit)
		if err != nil {
			return end, &DamageError{Line: end.chain.seq + 1, Err: err}
		}
		end = ending{chain: next, size: end.size + int64(len(line)-zeros), torn: zeros > 0, unterminated: !terminated}
		if !terminated { // anything that a writer adds from here on is the rest of this line
			return end, nil
		}
	}
}

// isCutShort reports whether text could be the start of the next record, and is
// not all of it. A crash leaves no wrong byte, so anything else is damage.
func (c chain) isCutShort(text []byte) bool {
	opening := c.opening()
	if !bytes.HasPrefix(text, opening) {
		return bytes.HasPrefix(opening, text)
	}
	return errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

var errNoRecord = errors.New("it is not a journal record")

// take checks the next record, and passes its event to visit, which may be nil.
func (c chain) take(line []byte, visit func(machine.Event) error) (chain, error) {
	if visit == nil {
		return c.link(line)
	}
	event, err := c.decode(line)
	if err != nil {
		return c, err
	}
	next, err := c.link(line)
	if err != nil {
		return c, err
	}
	return next, visit(event)
}

func (c chain) decode(line []byte) (machine.Event, error) {
	var record struct {
		Version int           `json:"v"`
		Seq     int           `json:"seq"`
		Event   machine.Event `json:"event"`
	}
	err := json.Unmarshal(line, &record)
	switch {
	case record.Version > Version:
		return record.Event, fmt.Errorf("it has format version %d, and this conductor reads up to %d; upgrade conductor", record.Version, Version)
	case err != nil || record.Version < 1:
		return record.Event, errNoRecord
	case record.Seq != c.seq+1:
		return record.Event, fmt.Errorf("it is record %d, so records were removed or reordered", record.Seq)
	}
	return record.Event, nil
}

func (c chain) link(line []byte) (chain, error) {
	at := bytes.LastIndex(line, []byte(hashField))
	if at < 0 {
		return c, errNoRecord
	}
	next := c.extend(line[:at])
	if string(line[at:]) != next.closing() {
		return c, errors.New("its hash does not match, so the journal was edited or damaged")
	}
	return next, nil
}
