// Package evidence takes a run off its machine: as an archive that another
// machine can go on with, and as proof of which gates a commit went through.
package evidence

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime/git"
	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/report"
	"github.com/conductor/conductor/runtime/store"
)

const manifestFile = "evidence.json"

// packFile names the git pack of a repository. The first has the name "".
func packFile(repo string) string { return strings.TrimSuffix("commits."+repo, ".") + ".pack" }

const version = 1

// Manifest sums an archive up for people and other programs. Verify relies on
// the journal alone.
type Manifest struct {
	FormatVersion int    `json:"format_version"`
	PolicyHash    string `json:"policy_hash"`
	// Refs has, for each repository, the refs that hold the run's work and their
	// commits. The first repository has the name "".
	Refs map[string]map[string]string `json:"refs"`
	Run  *report.Status               `json:"run"`
}

// PolicyHash identifies a policy's sources.
func PolicyHash(sources *lang.Sources) string {
	encoded, _ := json.Marshal(sources) // strings always encode
	return fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))
}

// Write makes an archive: a zip of the manifest, the journal and a git pack for
// each repository.
func Write(w io.Writer, manifest Manifest, journal io.Reader, pack func(repo string, w io.Writer) error) error {
	manifest.FormatVersion = version
	archive := zip.NewWriter(w)
	add := func(name string, write func(io.Writer) error) error {
		entry, err := archive.Create(name)
		if err == nil {
			err = write(entry)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", name, err)
		}
		return nil
	}
	err := errors.Join(
		add(manifestFile, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")
			return encoder.Encode(manifest)
		}),
		add(store.JournalFile, func(w io.Writer) error { _, err := io.Copy(w, journal); return err }))
	for _, repo := range slices.Sorted(maps.Keys(manifest.Refs)) {
		err = errors.Join(err, add(packFile(repo), func(w io.Writer) error { return pack(repo, w) }))
	}
	return errors.Join(err, archive.Close())
}

// Archive is an exported run whose journal has been replayed and accepted.
type Archive struct {
	State  *machine.State
	Events []machine.Event
	Refs   map[string]map[string]string

	files *zip.ReadCloser
}

// maxText bounds what is unpacked into memory.
const maxText = 1 << 30

// Open reads an archive. The caller closes it.
func Open(path string, compile machine.Compile) (*Archive, error) {
	files, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not an exported run: %w", path, err)
	}
	archive := &Archive{files: files}
	if err := archive.read(compile); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is refused: %w", path, err), files.Close())
	}
	return archive, nil
}

func (a *Archive) read(compile machine.Compile) error {
	var manifest struct {
		FormatVersion int                          `json:"format_version"`
		Refs          map[string]map[string]string `json:"refs"`
	}
	if err := a.withFile(manifestFile, func(r io.Reader) error { return json.NewDecoder(io.LimitReader(r, maxText)).Decode(&manifest) }); err != nil {
		return err
	}
	if manifest.FormatVersion != version {
		return fmt.Errorf("it has format version %d, and this conductor reads version %d", manifest.FormatVersion, version)
	}
	a.Refs = manifest.Refs
	err := a.withFile(store.JournalFile, func(r io.Reader) (err error) {
		a.State, err = store.Replay(io.LimitReader(r, maxText), compile, func(event machine.Event, _ *machine.State) { a.Events = append(a.Events, event) })
		return err
	})
	if err != nil {
		return err
	}
	return a.checkNames()
}

var (
	plainName = lazy.Regexp(`^\w[\w-]*$`)
	objectID  = lazy.Regexp(`^[0-9a-f]{40}([0-9a-f]{24})?$`)
	refTail   = lazy.Regexp(`^\w+/[\w.-]+$`)
)

// checkNames keeps an archive from naming files or refs that are not its run's.
func (a *Archive) checkNames() error {
	id := a.State.ID
	name, own := strings.CutPrefix(a.State.Branch, git.RunBranches(id))
	if !plainName().MatchString(id) || !own || !plainName().MatchString(name) {
		return fmt.Errorf("%q and %q are not the id and branch of a run", id, a.State.Branch)
	}
	for _, refs := range a.Refs {
		for ref, commit := range refs {
			if tail, own := strings.CutPrefix(ref, git.RunRefs(id)); !own || !refTail().MatchString(tail) || !objectID().MatchString(commit) {
				return fmt.Errorf("%q is not a ref of run %s", ref, id)
			}
		}
	}
	for line := range a.State.Lines() {
		_, base := a.State.Pin.BaseOf(line.Repo.Name)
		if line.HasBranch() && !objectID().MatchString(line.Tip.Commit) || !objectID().MatchString(base.Commit) {
			return errors.New("its commits are not named by their ids")
		}
	}
	return nil
}

// WithPack hands a repository's git pack to use.
func (a *Archive) WithPack(repo string, use func(io.Reader) error) error {
	return a.withFile(packFile(repo), use)
}

func (a *Archive) withFile(name string, use func(io.Reader) error) error {
	file, err := a.files.Open(name)
	if err == nil {
		err = errors.Join(use(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Close closes the archive's file.
func (a *Archive) Close() error { return a.files.Close() }
