package web

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/machine"
)

// A longer line goes on in further rows, so that no part of a change is hidden.
const rowsOfAPage, bytesOfARow, filesListed = 1000, 1000, 300

// Diff is one page of a change, with the totals of all.
type Diff struct {
	Page  int   `json:"page"`
	Pages int   `json:"pages"`
	Rows  []Row `json:"rows,omitempty"`
	// Files has the first of FileCount.
	Files     []File `json:"files,omitempty"`
	FileCount int    `json:"file_count"`
	Added     int    `json:"added"`
	Removed   int    `json:"removed"`
}

// File is one that changed, and the page on which it starts.
type File struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Page    int    `json:"page"`
}

// Row is a line of a diff. Old and New are its numbers, where it has them.
type Row struct {
	Kind RowKind `json:"kind"`
	Old  int     `json:"old,omitempty"`
	New  int     `json:"new,omitempty"`
	Text string  `json:"text"`
}

// RowKind says what a Row is.
type RowKind string

const (
	fileRow    RowKind = "file"
	noteRow    RowKind = "note"
	addedRow   RowKind = "added"
	removedRow RowKind = "removed"
	sameRow    RowKind = "same"
)

// differ makes the diffs of a run. It holds nothing that the run changes.
type differ struct {
	place machine.Place
	repos []*compiler.Repo
}

func (r *run) differ() differ { return differ{r.snapshot.Place, r.snapshot.Plan.Repos} }

// diff returns the pages from first up to end, and at least one. Secrets are masked.
func (d differ) diff(ctx context.Context, change view.Change, first, end int) ([]Diff, error) {
	parser := diffParser{first: first, end: end}
	for _, commit := range []string{change.From, change.To} {
		if len(commit) < 40 || strings.Trim(commit, "0123456789abcdef") != "" {
			return parser.pages(), fmt.Errorf("%q is not the id of a commit", commit)
		}
	}
	repo, err := git.Find(ctx, d.place.DirOf(change.Repo))
	if err != nil {
		return parser.pages(), err
	}
	patch, sink := io.Pipe()
	go func() {
		masked := local.Secrets(d.place, d.repos).Writer(sink)
		err := repo.Exec(ctx, git.Call{Stdout: masked, Args: []string{
			"diff-tree", "-r", "-p", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--ignore-submodules=none", change.From, change.To,
		}})
		sink.CloseWithError(errors.Join(err, masked.Close()))
	}()
	err = parser.read(patch)
	return parser.pages(), err
}

// diffParser counts all of a patch, and keeps only the rows of some pages.
type diffParser struct {
	first, end int
	totals     Diff
	kept       []Row
	rows       int
	// before and after number the next line. The latest row's kind is that of the rest of a long line.
	before, after int
	inHunk        bool
	latest        RowKind
}

func (p *diffParser) read(patch io.Reader) error {
	pieces := bufio.NewScanner(patch)
	pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size := bytes.IndexByte(data[:min(len(data), bytesOfARow)], '\n') + 1
		if size == 0 && (atEOF || len(data) >= bytesOfARow+utf8.UTFMax) {
			size = nextRune(data, bytesOfARow)
		}
		if size == 0 {
			return 0, nil, nil
		}
		return size, data[:size], nil
	})
	for starts := true; pieces.Scan(); {
		text, ends := strings.CutSuffix(pieces.Text(), "\n")
		if starts {
			p.line(text)
		} else if text != "" {
			p.add(Row{Kind: p.latest, Text: text})
		}
		starts = ends
	}
	return pieces.Err()
}

func (p *diffParser) line(text string) {
	file := &File{}
	if p.totals.FileCount > 0 && p.totals.FileCount <= filesListed {
		file = &p.totals.Files[p.totals.FileCount-1]
	}
	switch mark, rest := text[:min(1, len(text))], text[min(1, len(text)):]; {
	case strings.HasPrefix(text, "diff --git "):
		p.file(strings.TrimPrefix(text, "diff --git "))
	case mark == "@":
		p.hunk(text)
	case !p.inHunk:
		if word, _, _ := strings.Cut(text, " "); word != "index" && word != "---" && word != "+++" && text != "new file mode 100644" {
			p.add(Row{Kind: noteRow, Text: text})
		}
	case mark == "+":
		p.add(Row{Kind: addedRow, New: p.after, Text: rest})
		p.after, p.totals.Added, file.Added = p.after+1, p.totals.Added+1, file.Added+1
	case mark == "-":
		p.add(Row{Kind: removedRow, Old: p.before, Text: rest})
		p.before, p.totals.Removed, file.Removed = p.before+1, p.totals.Removed+1, file.Removed+1
	case mark == " ":
		p.add(Row{Kind: sameRow, Old: p.before, New: p.after, Text: rest})
		p.before, p.after = p.before+1, p.after+1
	default: // such as a remark on the last line's end, or a masked line of a key
		p.add(Row{Kind: noteRow, Text: text})
	}
}

// file takes the two names of a file, which differ only if it was renamed.
func (p *diffParser) file(names string) {
	if half := len(names) / 2; len(names)%2 == 1 && names[:half] == names[half+1:] {
		names = names[:half]
	} else if strings.Count(names, " ") == 1 {
		names = strings.Replace(names, " ", " → ", 1)
	}
	if p.totals.FileCount++; p.totals.FileCount <= filesListed {
		p.totals.Files = append(p.totals.Files, File{Path: names, Page: p.rows / rowsOfAPage})
	}
	p.inHunk = false
	p.add(Row{Kind: fileRow, Text: names})
}

// hunk takes a line such as "@@ -3,7 +3,8 @@ func main() {".
func (p *diffParser) hunk(text string) {
	startAfter := func(sign string) int {
		_, rest, _ := strings.Cut(text, sign)
		start, _ := strconv.Atoi(rest[:max(0, strings.IndexAny(rest, ", "))]) // git wrote it
		return start
	}
	p.before, p.after, p.inHunk = startAfter("-"), startAfter("+"), true
	p.add(Row{Kind: noteRow, Text: text})
}

func (p *diffParser) add(row Row) {
	if page := p.rows / rowsOfAPage; p.first <= page && page < p.end {
		p.kept = append(p.kept, row)
	}
	p.rows, p.latest = p.rows+1, row.Kind
}

func (p *diffParser) pages() (pages []Diff) {
	for at := 0; at == 0 || at < len(p.kept); at += rowsOfAPage {
		page := p.totals
		page.Page, page.Pages, page.Rows = p.first+len(pages), (p.rows+rowsOfAPage-1)/rowsOfAPage, p.kept[at:min(len(p.kept), at+rowsOfAPage)]
		pages = append(pages, page)
	}
	return pages
}
