package dispatch

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/google/renameio/v2/maybe"
)

// folder holds files that one process writes and another reads.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// read returns "" for a file that is not there.
func (f folder) read(name string) string {
	data, _ := os.ReadFile(f.path(name))
	return string(data)
}

// readFrom returns what a file that grows has from an offset on.
func (f folder) readFrom(name string, offset int64) string {
	file, err := os.Open(f.path(name))
	if err != nil {
		return ""
	}
	defer file.Close() //nolint:errcheck // it is only read
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return ""
	}
	data, _ := io.ReadAll(file) // the next look gets the rest
	return string(data)
}

// offset returns the number in a file, or 0.
func (f folder) offset(name string) int64 {
	number, _ := strconv.ParseInt(f.read(name), 10, 64)
	return number
}

func (f folder) write(name, text string) error {
	return maybe.WriteFile(f.path(name), []byte(text), 0o600)
}

func writeJSON[T any](f folder, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.write(name, string(data))
}

// await returns false if ctx ends before done holds.
func await(ctx context.Context, done func() bool) bool {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
	}
	return true
}
