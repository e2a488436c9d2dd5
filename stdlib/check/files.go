package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/git"
)

const maxTextBytes = 16 << 20

// literal keeps git from reading a path as a pattern.
func literal(path string) string { return ":(literal)" + path }

// changedPaths lists the paths that differ between two commits in one of the given
// ways, which are letters of git's --diff-filter.
func changedPaths(ctx context.Context, bench runtime.Workbench, from, to, ways string) ([]string, error) {
	listing, err := bench.Git(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", "--diff-filter="+ways, from, to)
	return git.Fields(listing), err
}

// readFile reads a file of the worktree, and follows no link out of it.
func readFile(bench runtime.Workbench, name string) ([]byte, error) {
	file, err := os.OpenInRoot(bench.Dir(), name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it does not exist")
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxTextBytes+1))
	if len(data) > maxTextBytes {
		return nil, fmt.Errorf("it is over %d MiB", maxTextBytes>>20)
	}
	return data, err
}

func readText(bench runtime.Workbench, name string) (string, error) {
	data, err := readFile(bench, name)
	if err != nil {
		return "", err
	}
	return lang.DecodeText(data)
}

// asText makes what it can of a file in an older encoding.
func asText(data []byte) string {
	if text, err := lang.DecodeText(data); err == nil {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(string(data), "?"), "\r\n", "\n")
}

// textAt returns a file as it is at a commit, or "" if there is none.
func textAt(ctx context.Context, bench runtime.Workbench, commit, name string) (string, error) {
	found, err := blobAt(ctx, bench, commit, name)
	if found == nil || found.size > maxTextBytes {
		return "", err
	}
	data, err := found.read(ctx, bench)
	return asText(data), err
}

// blob is a file or a symbolic link in a commit.
type blob struct {
	mode, object string
	size         int
}

// blobAt returns nil if the commit has none of that name.
func blobAt(ctx context.Context, bench runtime.Workbench, commit, name string) (*blob, error) {
	listing, err := bench.Git(ctx, "ls-tree", "--long", commit, "--", literal(name))
	var found blob
	var kind string
	if n, _ := fmt.Sscan(listing, &found.mode, &kind, &found.object, &found.size); n < 4 || kind != "blob" {
		return nil, err
	}
	return &found, nil
}

// read puts back the last line end, which a golden file needs, and which in UTF-16 is
// half of a character.
func (b *blob) read(ctx context.Context, bench runtime.Workbench) ([]byte, error) {
	data, err := bench.Git(ctx, "cat-file", "blob", b.object)
	if len(data) < b.size {
		data += "\n"
	}
	return []byte(data), err
}
