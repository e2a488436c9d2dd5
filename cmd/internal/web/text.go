package web

import (
	"io"
	"os"
	"unicode/utf8"

	"github.com/conductor/conductor/cmd/internal/view"
	"github.com/conductor/conductor/runtime/worker"
)

// textPage is how many bytes of a prompt or a transcript the page shows at once.
const textPage = 64 << 10

// Text is the bytes From to To of a prompt or a transcript, which has Size in all.
type Text struct {
	Text string `json:"text"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
	Size int64  `json:"size"`
	// Step is how far back the part before it starts.
	Step int64 `json:"step"`
}

const promptKind, transcriptKind = "prompt", "transcript"

func (r *run) textPath(attempt view.Attempt, kind string) string {
	pathOf := worker.LogPath
	if kind == promptKind {
		pathOf = worker.PromptPath
	}
	return pathOf(r.runs.Engine.Store.LogDir(r.id), attempt.Node, attempt.Number)
}

// text reads about length bytes. For a negative offset that is the start of a prompt,
// and the end of a transcript.
func (r *run) text(attempt view.Attempt, kind string, offset, length int64) (Text, error) {
	if _, err := r.find(attempt.Node); err != nil {
		return Text{}, err
	}
	if kind == promptKind {
		offset = max(0, offset)
	}
	file, err := os.Open(r.textPath(attempt, kind))
	if err != nil {
		return Text{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return Text{}, err
	}
	if offset < 0 || offset > size {
		offset = max(0, size-length)
	}
	data := make([]byte, min(size-offset, length+utf8.UTFMax))
	if _, err := file.ReadAt(data, offset); err != nil {
		return Text{}, err
	}
	start, end := nextRune(data, 0), nextRune(data, int(length))
	return Text{Text: string(data[start:end]), From: offset + int64(start), To: offset + int64(end), Size: size, Step: length}, nil
}

// nextRune returns the first place, from at on, where data can be cut between characters.
func nextRune(data []byte, at int) int {
	for limit := at + utf8.UTFMax - 1; at < min(limit, len(data)) && !utf8.RuneStart(data[at]); {
		at++
	}
	return min(at, len(data))
}
