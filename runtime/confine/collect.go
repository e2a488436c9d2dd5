package confine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
)

// unpackLimit is the number of objects from which git too keeps a pack whole.
const unpackLimit = 100

var (
	looseName = lazy.Regexp(`^[0-9a-f]{2}/([0-9a-f]{38}|[0-9a-f]{62})$`)
	packName  = lazy.Regexp(`^pack/[a-z]+-[0-9a-f]+\.pack$`)
	lfsName   = lazy.Regexp(`^objects/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{64}$`)
)

// Collect brings what jobs did with git into the repository: first their
// objects, verified and synced, then the worktree's HEAD, index and other state.
// Call it after every job, however that ended, and after a crash, before git
// looks at the worktree. It may be repeated. It starts no program if nothing was
// added, and an error leaves the work in Scratch.
func (s *Sandbox) Collect(ctx context.Context, ws Workspace) error {
	if !filepath.IsAbs(ws.Scratch) {
		return fmt.Errorf("collect the commits made in %s: the scratch folder %q is not an absolute path", ws.Dir, ws.Scratch)
	}
	// Whether this sandbox confines is not asked: the one that ran the job may have.
	ws = ws.resolved()
	defer s.lock(ws)()
	err := importObjects(ctx, s.config.CommonDir, ws.privateObjects())
	if err == nil {
		err = importLFS(filepath.Join(s.config.CommonDir, "lfs"), ws.privateLFS())
	}
	if err == nil {
		err = reclaimGitDir(ws)
	}
	if err != nil {
		return fmt.Errorf("collect the commits made in %s: %w", ws.Dir, err)
	}
	return nil
}

// storedFiles returns the regular files under store whose paths match. It leaves
// out empty ones, which a power cut makes of files that were never synced.
func storedFiles(store string, name *regexp.Regexp) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(store), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && name.MatchString(path) {
			if info, err := entry.Info(); err == nil && info.Size() > 0 {
				paths = append(paths, path)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return paths, err
}

// importObjects has git work out every object's name from its content, so that a
// job cannot pass off one object as another. It then removes what it imported
// and no more, since another job may be using the store.
func importObjects(ctx context.Context, commonDir, store string) error {
	packs, err := storedFiles(store, packName())
	if err != nil {
		return err
	}
	for _, pack := range packs {
		path := filepath.Join(store, pack)
		if err := importPack(ctx, commonDir, path, "index-pack", "--stdin"); err != nil {
			return err
		}
		stem := strings.TrimSuffix(path, ".pack")
		if err := errors.Join(os.RemoveAll(stem+".idx"), os.RemoveAll(stem+".rev"), os.Remove(path)); err != nil {
			return err
		}
	}

	loose, err := storedFiles(store, looseName())
	if err != nil || len(loose) == 0 {
		return err
	}
	if err := importLoose(ctx, commonDir, store, loose); err != nil {
		return err
	}
	for _, path := range loose {
		err = errors.Join(err, os.Remove(filepath.Join(store, path)))
	}
	return err
}

func importLoose(ctx context.Context, commonDir, store string, loose []string) (err error) {
	names := strings.ReplaceAll(strings.Join(loose, "\n"), "/", "") + "\n"
	pack, err := os.Create(filepath.Join(filepath.Dir(store), "incoming.pack"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pack.Close(), os.Remove(pack.Name())) }()

	private := inRepository(commonDir)
	private.env, private.stdin = append(private.env, "GIT_OBJECT_DIRECTORY="+store), strings.NewReader(names)
	if err := private.run(ctx, pack, "pack-objects", "--stdout", "--quiet", "--window=0"); err != nil {
		return err
	}
	receive := []string{"unpack-objects", "-q"}
	if len(loose) >= unpackLimit {
		receive = []string{"index-pack", "--stdin"}
	}
	if err := importPack(ctx, commonDir, pack.Name(), receive...); err != nil {
		return err
	}

	check := inRepository(commonDir)
	check.stdin = strings.NewReader(names)
	found, err := check.output(ctx, "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return err
	}
	for line := range strings.Lines(found) {
		if name, missing := strings.CutSuffix(line, " missing\n"); missing {
			return fmt.Errorf("object %s in %s does not match its name", name, store)
		}
	}
	return nil
}

func importPack(ctx context.Context, commonDir, path string, receive ...string) error {
	pack, err := os.Open(path)
	if err != nil {
		return err
	}
	call := inRepository(commonDir)
	call.stdin = pack
	return errors.Join(call.run(ctx, io.Discard, receive...), pack.Close())
}

func importLFS(lfs, private string) error {
	paths, err := storedFiles(private, lfsName())
	if err != nil {
		return err
	}
	for _, path := range paths {
		from, to := filepath.Join(private, path), filepath.Join(lfs, path)
		if !exists(to) {
			if err := copyVerified(from, to); err != nil {
				return err
			}
		}
		if err := os.Remove(from); err != nil {
			return err
		}
	}
	return nil
}

// copyVerified copies and syncs a file that is named after its SHA-256.
func copyVerified(from, to string) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.CreateTemp(filepath.Dir(to), "incoming-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(target.Name())) }()

	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(target, hash), source)
	if err := errors.Join(err, target.Chmod(0o644), target.Sync(), target.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != filepath.Base(to) {
		return fmt.Errorf("LFS object %s does not match its name", from)
	}
	return os.Rename(target.Name(), to)
}
