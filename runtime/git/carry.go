package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/machine"
)

// What follows uses a remote to carry data, as commits that each have it in a few files.

// partSize is well inside the limit that forges set on a file.
const partSize = 32 << 20

// partName names the files of a commit. Each but the last has partSize bytes.
func partName(index int) string {
	if index == 0 {
		return "parcel"
	}
	return "parcel." + strconv.Itoa(index)
}

// Load makes a commit that holds data, and no ref. Parent may be "".
func (r *Repo) Load(ctx context.Context, parent string, data []byte) (commit string, err error) {
	const scratch = "refs/conductor/unwritten" // the reset keeps it from being made
	head := fmt.Sprintf("commit %s\nmark :1\ncommitter conductor <conductor@localhost> %d +0000\ndata 0\n", scratch, time.Now().Unix())
	if parent != "" {
		head += "from " + parent + "\n"
	}
	stream := []io.Reader{strings.NewReader(head + "deleteall\n")}
	for index := 0; index*partSize <= len(data); index++ {
		part := data[index*partSize : min(len(data), (index+1)*partSize)]
		stream = append(stream, strings.NewReader(fmt.Sprintf("M 100644 inline %s\ndata %d\n", partName(index), len(part))), bytes.NewReader(part), strings.NewReader("\n"))
	}
	stream = append(stream, strings.NewReader("\nget-mark :1\nreset "+scratch+"\n\ndone\n"))
	return r.Output(ctx, Call{Args: []string{"fast-import", "--quiet", "--done"}, Stdin: io.MultiReader(stream...)})
}

// Unload passes visit the data of each commit or ref in turn, or nil if there is no such one.
func (r *Repo) Unload(ctx context.Context, commits []string, visit func(index int, data []byte) error) error {
	if len(commits) == 0 {
		return nil
	}
	out, writer := io.Pipe()
	defer out.Close() //nolint:errcheck // closing a pipe cannot fail
	go func() {
		names := strings.Join(commits, ":"+partName(0)+"\n") + ":" + partName(0) + "\n"
		writer.CloseWithError(r.Exec(ctx, Call{Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: strings.NewReader(names), Stdout: writer}))
	}()
	answers := bufio.NewReader(out)
	for index := range commits {
		header, err := answers.ReadString('\n')
		var data []byte
		if size := 0; err == nil && !strings.HasSuffix(header, " missing\n") {
			if _, err = fmt.Sscan(header, &size); err == nil {
				data = make([]byte, size+1)
				_, err = io.ReadFull(answers, data)
				data = data[:size]
			}
		}
		for part := 1; err == nil && len(data) == part*partSize; part++ {
			whole := bytes.NewBuffer(data)
			err = r.Exec(ctx, Call{Args: []string{"cat-file", "blob", commits[index] + ":" + partName(part)}, Stdout: whole})
			if data = whole.Bytes(); len(data) == part*partSize {
				break
			}
		}
		if err == nil {
			err = visit(index, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PackSince is Pack for a clone that is known to have some commits.
func (r *Repo) PackSince(ctx context.Context, w io.Writer, known, commits []string) error {
	revisions := strings.Join(slices.Concat(commits, []string{"--not"}, known), "\n") + "\n"
	return r.Exec(ctx, Call{Args: []string{"pack-objects", "--quiet", "--revs", "--stdout"}, Stdin: strings.NewReader(revisions), Stdout: w})
}

// UnpackNext stores a pack that builds on what the clone is known to have. Unlike Unpack,
// it costs the same however many came before: it reads no refs, and keeps no small pack.
func (r *Repo) UnpackNext(ctx context.Context, pack []byte) error {
	const countAt, fewObjects = 8, 100 // where git's own fetch draws the line
	args := []string{"index-pack", "--stdin"}
	if len(pack) >= countAt+4 && binary.BigEndian.Uint32(pack[countAt:]) < fewObjects {
		args = []string{"unpack-objects", "-q"}
	}
	return r.Exec(ctx, Call{Args: args, Stdin: bytes.NewReader(pack)})
}

// RefuseLFS returns an error if a commit keeps files in Git LFS, which no pack holds.
func (r *Repo) RefuseLFS(ctx context.Context, commit string) error {
	large, err := r.usesLFS(ctx, commit)
	if large {
		return errors.New("it uses Git LFS, whose files cannot travel between workers; run it with the local engine")
	}
	return err
}

// Copy makes the refs under one prefix here the same as the remote's under another.
// With no leading +, it refuses a ref whose history was rewritten.
func (r Remote) Copy(ctx context.Context, from, to string) error {
	return r.fetch(ctx, from+"*:"+to+"*", "--prune", "--no-prune-tags")
}

// Published returns commits of this clone that are known to be on the remote's branches:
// the given one if it is a tip, and the tracking refs of the branches that are still there.
func (r Remote) Published(ctx context.Context, commit string) (published []machine.Rev, err error) {
	const heads = "refs/heads/"
	prefix := "refs/remotes/" + r.Name + "/"
	branches, err := r.List(ctx, heads+"*")
	if err != nil {
		return nil, err
	}
	tracked, err := r.Repo.Refs(ctx, prefix)
	for branch, tip := range branches {
		if tip != commit {
			tip = tracked[prefix+strings.TrimPrefix(branch, heads)]
		}
		if tip != "" {
			published = append(published, machine.Rev{Commit: tip})
		}
	}
	return published, err
}

// List maps the remote's refs that match a pattern to their commits.
func (r Remote) List(ctx context.Context, pattern string) (map[string]string, error) {
	out, err := r.run(ctx, "ls-remote", "--", r.Name, pattern)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs[ref] = commit
	}
	return refs, err
}
