package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/conductor/conductor/runtime/journal"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
)

// A summary is the digest of a run as it is while no process drives it. It is kept beside
// the journal to spare lists a replay, and nothing that acts on a run reads it.

func digestOf(state *machine.State, meter *report.Meter) *report.Digest {
	return &report.Digest{Entry: report.Build(state, "", false).Entry(), Figures: meter.Figures()}
}

// sealed is the file of a summary.
type sealed struct {
	Seal    string          `json:"seal"`
	Summary json.RawMessage `json:"summary"`
}

// seal ties a summary to every byte of the records that it sums up, and to the program
// that replayed them: another might refuse them, or count otherwise.
func seal(body []byte, head journal.Head) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", program(), head.Hash, body)))
}

// program tells builds apart, even those that have no version.
var program = sync.OnceValue(func() (identity string) {
	if build, ok := debug.ReadBuildInfo(); ok {
		identity = build.Main.Version
	}
	path, _ := os.Executable() // without it, the version has to do
	if file, err := os.Stat(path); err == nil {
		identity += fmt.Sprint(" ", file.Size(), file.ModTime().UnixNano())
	}
	return identity
})

// writeSummary needs neither a sync nor success: a summary that is torn or missing is made again.
func writeSummary(dir string, head journal.Head, digest *report.Digest) {
	if body, err := json.Marshal(digest); err == nil {
		_ = os.WriteFile(filepath.Join(dir, summaryFile), fmt.Appendf(nil, "{\"seal\":%q,\"summary\":%s}\n", seal(body, head), body), 0o600)
	}
}

// readSummary returns nil unless the run has one of its journal as that now is. It hashes
// the whole journal, since a file's size and times say nothing of damage.
func readSummary(dir string) (found *report.Digest) {
	var stored sealed
	if data, err := os.ReadFile(filepath.Join(dir, summaryFile)); err != nil || json.Unmarshal(data, &stored) != nil {
		return nil
	}
	file, err := os.Open(filepath.Join(dir, JournalFile))
	if err != nil {
		return nil
	}
	defer file.Close() //nolint:errcheck // it was only read
	if head, err := journal.HeadOf(file); err != nil || stored.Seal != seal(stored.Summary, head) || json.Unmarshal(stored.Summary, &found) != nil {
		return nil
	}
	return found
}
