package view

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// width counts the cells of a terminal that text takes once it is harmless.
func width(text string) (cells int) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= utf8.RuneSelf-1 }) {
		return len(text)
	}
	for rest := harmless(text); rest != ""; {
		var taken int
		rest, taken = skipCharacter(rest)
		cells += taken
	}
	return cells
}

// skipCharacter passes over one character as a reader sees it. Terminals disagree on
// whether the parts of a joined emoji share their cells, so it takes the wider answer.
func skipCharacter(text string) (rest string, cells int) {
	character, rest, joined, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	for _, part := range character {
		cells += uniseg.StringWidth(string(part))
	}
	return rest, max(cells, joined)
}

// row is one line of spans.
type row []span

func (r row) width() (cells int) {
	for _, s := range r {
		cells += width(s.text)
	}
	return cells
}

// fit cuts a row to so many cells.
func (r row) fit(cells int) (fitted row) {
	for _, s := range r {
		fitted = append(fitted, span{harmless(strings.ReplaceAll(s.text, "\t", " ")), s.style})
	}
	if fitted.width() <= cells {
		return fitted
	} else if cells < 1 {
		return nil
	}
	cells-- // for the ellipsis
	for i, s := range fitted {
		for rest := s.text; rest != ""; {
			after, taken := skipCharacter(rest)
			if cells -= taken; cells < 0 {
				return append(fitted[:i], span{s.text[:len(s.text)-len(rest)] + "…", s.style})
			}
			rest = after
		}
	}
	return fitted
}

// padded is fit, and then fills the cells that are left.
func (r row) padded(cells int) row {
	r = r.fit(cells)
	return append(r, plain(strings.Repeat(" ", max(0, cells-r.width()))))
}

// fitTerminal has long lines broken to the terminal's width, if there is one, until
// undo. It is not for text that is to be copied.
func (p *Printer) fitTerminal() (undo func()) {
	if p.terminal {
		p.columns, _ = sizeOf(p.file)
	}
	return func() { p.columns = 0 }
}

// leastRoom is the narrowest column that is worth breaking text for.
const leastRoom = 24

// tableRow prints the last cell beside the others or, if it is too long for the little
// room that they leave, below them.
func (p *Printer) tableRow(others row, column int, last span) {
	if room := p.columns - column; p.columns == 0 || room >= leastRoom || width(last.text) <= room || len(others) == 1 {
		p.hanging(column, append(others, last))
		return
	}
	p.line(others[:len(others)-1]...)
	p.hanging(storyIndent, row{plain(strings.Repeat(" ", storyIndent)), last})
}

// hanging prints a row. If the printer has a width, the row is broken at spaces, and goes
// on after the indent. A word that is too long, such as a URL, is left for the terminal.
func (p *Printer) hanging(indent int, r row) {
	if p.columns-indent < leastRoom || r.width() <= p.columns {
		p.line(r...)
		return
	}
	column := 0
	for _, s := range r {
		var piece strings.Builder
		for word := range strings.SplitAfterSeq(s.text, " ") {
			if bare := strings.TrimSuffix(word, " "); bare != "" && column > indent && column+width(bare) >= p.columns {
				p.line(span{strings.TrimRight(piece.String(), " "), s.style})
				p.write(plain(strings.Repeat(" ", indent)))
				piece.Reset()
				column = indent
			}
			piece.WriteString(word)
			column += width(word)
		}
		p.write(span{piece.String(), s.style})
	}
	p.line()
}
