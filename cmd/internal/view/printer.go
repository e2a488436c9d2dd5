// Package view shows plans, runs and diagnostics to people, and as JSON.
package view

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fatih/color"
	"golang.org/x/term"
)

// Printer writes text for people. All that it is given stays text: control
// characters from a task, a policy or an agent are shown and never obeyed.
type Printer struct {
	out    *bufio.Writer
	file   *os.File
	colour bool
	// terminal is set when lines can be redrawn.
	terminal bool
	// columns, unless it is 0, is where hanging breaks lines.
	columns int
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// NewPrinter uses colour on a terminal, unless NO_COLOR is set.
func NewPrinter(file *os.File, noColour bool) *Printer {
	terminal := isTerminal(file)
	return &Printer{out: bufio.NewWriter(file), file: file, terminal: terminal, colour: terminal && !noColour && os.Getenv("NO_COLOR") == ""}
}

// Flush writes out what has been printed.
func (p *Printer) Flush() error { return p.out.Flush() }

// JSON prints one document on one line.
func JSON[T any](p *Printer, document T) error {
	encoder := json.NewEncoder(escaping{p.out})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// escaping takes whole JSON documents, and escapes what their encoder leaves as it
// is and a terminal would obey.
type escaping struct{ out *bufio.Writer }

func (e escaping) Write(document []byte) (int, error) {
	written := 0
	for i, b := range document {
		if b < utf8.RuneSelf-1 || !utf8.RuneStart(b) {
			continue
		}
		if r, size := utf8.DecodeRune(document[i:]); steersTerminal(r) {
			fmt.Fprintf(e.out, `%s\u%04x`, document[written:i], r)
			written = i + size
		}
	}
	_, err := e.out.Write(document[written:])
	return len(document), err
}

// span is text in one style. The style color.Reset is plain.
type span struct {
	text  string
	style color.Attribute
}

func plain(text string) span  { return span{text, color.Reset} }
func bold(text string) span   { return span{text, color.Bold} }
func faint(text string) span  { return span{text, color.Faint} }
func red(text string) span    { return span{text, color.FgRed} }
func green(text string) span  { return span{text, color.FgGreen} }
func yellow(text string) span { return span{text, color.FgYellow} }
func cyan(text string) span   { return span{text, color.FgCyan} }

func (p *Printer) write(spans ...span) {
	for _, s := range spans {
		text := harmless(s.text)
		if p.colour && s.style != color.Reset && text != "" {
			painter := color.New(s.style)
			painter.EnableColor()
			text = painter.Sprint(text)
		}
		_, _ = p.out.WriteString(text) // Flush reports a failure
	}
}

func (p *Printer) line(spans ...span) {
	p.write(spans...)
	fmt.Fprintln(p.out)
}

// Textf prints a plain line.
func (p *Printer) Textf(format string, args ...any) { p.block("", plain(fmt.Sprintf(format, args...))) }

// Warnf prints something that the user should not miss.
func (p *Printer) Warnf(format string, args ...any) {
	p.block("", yellow(fmt.Sprintf(format, args...)))
}

// Ask prints a question and leaves the cursor after it.
func (p *Printer) Ask(question string) {
	p.write(bold(question), plain(" Only \"yes\" goes on: "))
}

// Question prints a question that takes any answer.
func (p *Printer) Question(question string) {
	p.block("", bold(question))
	p.write(plain("> "))
}

// block prints text of several lines, each after the indent.
func (p *Printer) block(indent string, text span) {
	for line := range strings.SplitSeq(strings.TrimRight(text.text, "\n"), "\n") {
		if line = strings.TrimSuffix(line, "\r"); line == "" {
			p.line()
		} else {
			p.hanging(len(indent), row{plain(indent), span{line, text.style}})
		}
	}
}

// Copy prints a log.
func (p *Printer) Copy(log io.Reader) error {
	lines := bufio.NewReaderSize(log, 1<<16)
	for {
		line, more, err := lines.ReadLine()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if p.write(plain(string(line))); !more {
			p.line()
		}
	}
}

// table prints rows in aligned columns, and leaves out columns that are empty.
// A row of one cell is a heading, which takes no part in the alignment.
func (p *Printer) table(indent string, rows [][]span) {
	const widest = 44 // one long cell does not push all the others to the right
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(widest, width(cell.text)))
		}
	}
	laid := make([]span, 0, 2*len(widths)+2)
	for _, row := range rows {
		for len(row) > 1 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		laid, column := append(laid[:0], plain(indent)), len(indent)
		for i, cell := range row[:len(row)-1] {
			if widths[i] > 0 {
				laid, column = append(laid, cell, plain(strings.Repeat(" ", 2+max(0, widths[i]-width(cell.text))))), column+widths[i]+2
			}
		}
		p.tableRow(laid, column, row[len(row)-1])
	}
}

// steersTerminal reports whether a character could move the cursor, start a terminal
// command or reorder a line.
func steersTerminal(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r >= 0x600 && unicode.Is(unicode.Bidi_Control, r)
}

// harmless spells out each such character, and replaces bytes that are not UTF-8.
func harmless(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return steersTerminal(r) || r == utf8.RuneError }) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if steersTerminal(r) {
			safe.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
