package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/conductor/conductor/runtime/machine"
)

// Cursor reads a journal that another process may be writing. Its zero value stands
// before the first record.
type Cursor struct{ end ending }

// Head is that of the records passed so far.
func (c *Cursor) Head() Head { return c.end.chain.head() }

// Advance passes the events after the cursor to visit. It stops before a torn tail or
// damage, and looks there again the next time.
func (c *Cursor) Advance(file io.ReaderAt, visit func(machine.Event) error) (err error) {
	if c.end.unterminated {
		if !hasAt(file, c.end.size, "\n") {
			return nil
		}
		c.end.size, c.end.unterminated = c.end.size+1, false
	}
	c.end, err = read(io.NewSectionReader(file, c.end.size, math.MaxInt64), c.end, visit)
	return err
}

// SeemsIn reports whether the last record passed still ends where it did, which takes
// one small read. A writer takes records back when a write or sync fails.
func (c *Cursor) SeemsIn(file io.ReaderAt) bool {
	closing := c.end.chain.closing() + "\n"
	at := c.end.size - int64(len(closing))
	if c.end.unterminated {
		at++
	}
	return hasAt(file, at, closing)
}

// IsIn reports whether the file still begins with all the records passed. It hashes them again.
func (c *Cursor) IsIn(file io.ReaderAt) bool {
	size := c.end.size
	if c.end.unterminated { // only a line end or a zero may follow
		size++
	}
	end, err := read(io.NewSectionReader(file, 0, size), ending{}, nil)
	return err == nil && end.chain == c.end.chain
}

func hasAt(file io.ReaderAt, offset int64, text string) bool {
	found := make([]byte, len(text))
	n, _ := file.ReadAt(found, offset) // what cannot be read is not there
	return string(found[:n]) == text
}

// Offset counts the bytes of the records passed so far.
func (c *Cursor) Offset() int64 { return c.end.size }

// Encode returns the records that events would have at the cursor, and a cursor after them.
func (c *Cursor) Encode(events []machine.Event) ([]byte, Cursor, error) {
	var lines bytes.Buffer
	chain := c.end.chain
	for _, event := range events {
		encoded, err := json.Marshal(event)
		if err != nil {
			return nil, *c, fmt.Errorf("encode a %s event: %w", event.Type, err)
		}
		body := append(chain.opening(), encoded...)
		chain = chain.extend(body)
		lines.Write(body)
		lines.WriteString(chain.closing() + "\n")
	}
	return lines.Bytes(), Cursor{ending{chain: chain, size: c.end.size + int64(lines.Len())}}, nil
}
