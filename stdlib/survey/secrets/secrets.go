// Package secrets finds credentials in a project's files, with nothing installed.
// No finding holds any part of one.
package secrets

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	goruntime "runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/conductor/conductor/runtime"
)

// longestLine is how much of a line is looked at in one piece.
const longestLine = 1 << 20

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, longestLine) }}

// Find reads the given text files, of any size, and returns its findings in their order.
// An error says that one could not be read.
func Find(ctx context.Context, fsys fs.FS, files []string) ([]runtime.Finding, error) {
	found := make([][]runtime.Finding, len(files))
	var reading errgroup.Group
	reading.SetLimit(goruntime.GOMAXPROCS(0))
	for i, name := range files {
		reading.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				found[i], err = inFile(fsys, name)
			}
			return err
		})
	}
	err := reading.Wait()
	return slices.Concat(found...), err
}

func inFile(fsys fs.FS, name string) ([]runtime.Finding, error) {
	info, err := fs.Lstat(fsys, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, nil
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	lines := readers.Get().(*bufio.Reader)
	defer readers.Put(lines)
	lines.Reset(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if start, _ := lines.Peek(512); bytes.IndexByte(start, 0) >= 0 {
		return nil, nil
	}
	judge := newJudge(name)
	for number := 1; ; {
		line, more, err := lines.ReadLine()
		if err == io.EOF {
			return judge.findings, nil
		} else if err != nil {
			return nil, err
		}
		if judge.read(line, number); !more {
			number++
		}
	}
}
