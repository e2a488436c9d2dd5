// Package modules fetches the commits that policies import, and keeps them for use offline.
package modules

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/store"
)

// Cache has one file for each commit, in conductor's home, where agents cannot write. A
// file appears by a rename and is checked whenever it is read, so it needs no lock.
type Cache struct {
	// Offline refuses what would need a repository.
	Offline bool

	open map[lang.Remote]opened
}

type opened struct {
	snapshot *Snapshot
	err      error
}

// Open returns the commit that a remote is in. For a branch or tag, its error names the commit to pin.
func (c *Cache) Open(ctx context.Context, remote lang.Remote) (*Snapshot, error) {
	if !remote.Pinned() {
		return nil, c.unpinned(ctx, remote)
	}
	remote.Path = ""
	found, ok := c.open[remote]
	if !ok {
		if found.snapshot, found.err = c.load(ctx, remote); c.open == nil {
			c.open = map[lang.Remote]opened{}
		}
		c.open[remote] = found
	}
	return found.snapshot, found.err
}

func (c *Cache) load(ctx context.Context, remote lang.Remote) (*Snapshot, error) {
	home, err := store.Home()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(home, "modules", fmt.Sprintf("%s-%.6x", remote.Ref, sha256.Sum256([]byte(remote.URL))))
	why := "is not in the cache"
	if batch, err := os.ReadFile(path); err == nil {
		if snapshot, err := readSnapshot(batch, remote.Ref); err == nil {
			return snapshot, nil
		}
		why = "has a damaged copy in the cache"
	}
	if c.Offline {
		return nil, fmt.Errorf("commit %.12s %s. Fetch it with: conductor validate", remote.Ref, why)
	}
	snapshot, err := fetchInto(ctx, path, remote)
	if err != nil {
		return nil, fmt.Errorf("commit %.12s %s, and cannot be fetched from %s: %w", remote.Ref, why, remote.URL, err)
	}
	return snapshot, nil
}

func fetchInto(ctx context.Context, path string, remote lang.Remote) (*Snapshot, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "fetch-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // what is left is never read
	batch, err := fetch(ctx, scratch, remote)
	if err != nil {
		return nil, err
	}
	snapshot, err := readSnapshot(batch, remote.Ref)
	if err != nil {
		return nil, err
	}
	whole := filepath.Join(scratch, "snapshot")
	if err := os.WriteFile(whole, batch, 0o600); err != nil {
		return nil, err
	}
	return snapshot, os.Rename(whole, path)
}

func (c *Cache) unpinned(ctx context.Context, remote lang.Remote) error {
	const rule = "an import is pinned to a whole commit id, since a branch or a tag can move"
	if c.Offline {
		return errors.New(rule + ". To be told the commit, run: conductor validate")
	}
	commit, err := lookUp(ctx, remote)
	if err != nil {
		return fmt.Errorf("%s. End it with ?ref=COMMIT. The commit could not be looked up: %w", rule, err)
	}
	remote.Ref = commit
	return fmt.Errorf("%s. For the commit that it means now, write import %q {}", rule, remote.Import())
}
