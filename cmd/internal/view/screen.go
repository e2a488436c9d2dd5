package view

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"
)

const (
	eraseBelow = "\x1b[J"
	noWrap     = "\x1b[?7l"
	wrap       = "\x1b[?7h"
)

// screen keeps a board below the lines that scroll by.
//
// The cursor rests on an empty line above the board. So the board is erased without
// counting its lines, which a resize may have rewrapped. No mode of the terminal stays
// changed between writes, so there is nothing to restore, however the process ends.
type screen struct {
	file *os.File
	// Printer takes the lines, which show with the next board.
	*Printer
	pending bytes.Buffer
}

// shown is the board that is on the terminal.
var shown struct {
	sync.Mutex
	file  *os.File
	board string
}

// WithoutBoard takes any board off the terminal, and lets none be drawn until leave
// returns. A process that stops or exits otherwise has the shell write over its board.
func WithoutBoard(leave func()) {
	shown.Lock()
	defer shown.Unlock()
	if shown.board != "" {
		_, _ = shown.file.WriteString(eraseBelow) // as for draw
		shown.board = ""
	}
	leave()
}

var eraseOnSuspend = sync.OnceFunc(func() { onSuspend(WithoutBoard) })

func newScreen(p *Printer) *screen {
	_ = p.Flush() // as for draw
	eraseOnSuspend()
	s := &screen{file: p.file}
	s.Printer = &Printer{out: bufio.NewWriter(&s.pending), colour: p.colour}
	s.columns, _ = sizeOf(s.file)
	return s
}

func sizeOf(terminal *os.File) (columns, rows int) {
	columns, rows, err := term.GetSize(int(terminal.Fd()))
	if err != nil || columns < 1 || rows < 1 {
		return 80, 24
	}
	return columns, rows
}

func (s *screen) take() string {
	_ = s.Flush() // it goes to memory
	defer s.pending.Reset()
	return s.pending.String()
}

// keepLast drops all but the last of the lines that are not yet shown, and has a note
// say how many.
func (s *screen) keepLast(most int, note func(dropped int) span) {
	lines := slices.Collect(strings.Lines(s.take()))
	if dropped := len(lines) - most; dropped > 1 {
		s.line(note(dropped))
		lines = lines[dropped:]
	}
	_, _ = s.out.WriteString(strings.Join(lines, "")) // as for take
}

// draw replaces the board, in one write. Its rows must fit the screen. A job in the
// background has only its lines, since the rest of the screen is another program's.
func (s *screen) draw(board []row) {
	lines := s.take()
	for _, r := range board {
		s.line()
		s.write(r...)
	}
	drawn := s.take()
	shown.Lock()
	defer shown.Unlock()
	erase := "\r" + eraseBelow
	if inBackground(s.file) {
		erase, drawn, shown.board = "", "", ""
	}
	if lines == "" && drawn == shown.board {
		return
	}
	if shown.file, shown.board = s.file, drawn; drawn != "" {
		// With wrapping off, a terminal that measures a character differently loses only the end of its row.
		drawn = fmt.Sprintf("%s%s%s\r\x1b[%dA", noWrap, drawn, wrap, len(board))
	}
	_, _ = s.file.WriteString(erase + lines + drawn) // a closed terminal must not stop the run from saving
}

// Interject returns a writer for what is said while a board may be on the screen, from
// any goroutine. Each write must end a line.
func Interject(file *os.File) io.Writer {
	if !isTerminal(file) {
		return file
	}
	return interjector{file}
}

type interjector struct{ file *os.File }

func (i interjector) Write(p []byte) (int, error) {
	if _, err := i.file.WriteString(eraseBelow + string(p)); err != nil {
		return 0, err
	}
	return len(p), nil
}
