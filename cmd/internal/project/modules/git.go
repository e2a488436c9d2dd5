package modules

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/runtime/secret"
)

const (
	deadline = 5 * time.Minute
	// maxSnapshot bounds a commit's files together, since every load reads them all.
	maxSnapshot = 64 << 20
)

// fetch returns a commit's objects, by way of a bare repository that it makes in dir.
// Nothing is checked out, so no filter runs and no file has a name that the module chose.
func fetch(ctx context.Context, dir string, remote lang.Remote) ([]byte, error) {
	format := map[int]string{40: "sha1", 64: "sha256"}[len(remote.Ref)]
	if _, err := git(ctx, dir, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format, "."); err != nil {
		return nil, err
	}
	fetching := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if _, shallowErr := git(ctx, dir, nil, append(fetching, "--depth=1", "--", remote.URL, remote.Ref)...); shallowErr != nil {
		// Some servers give only what a ref names, or only whole histories.
		if _, err := git(ctx, dir, nil, append(fetching, "--", remote.URL, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")...); err != nil {
			return nil, err
		}
	}
	if commit, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", remote.Ref+"^{commit}"); err != nil {
		return nil, errors.New("the repository has no such commit. Push it, or correct the ref")
	} else if id := strings.TrimSpace(string(commit)); id != remote.Ref {
		return nil, fmt.Errorf("that is the id of a tag. Pin its commit, %s", id)
	}
	ids, err := git(ctx, dir, nil, "rev-list", "--objects", "--no-object-names", "--no-walk", remote.Ref)
	if err != nil {
		return nil, err
	}
	return git(ctx, dir, bytes.NewReader(ids), "cat-file", "--batch")
}

// lookUp returns the commit that a branch or tag, or else HEAD, means now.
func lookUp(ctx context.Context, remote lang.Remote) (string, error) {
	// An empty folder, so that no repository's settings apply.
	dir, err := os.MkdirTemp("", "conductor-")
	if err != nil {
		return "", err
	}
	defer os.Remove(dir) //nolint:errcheck // it is empty
	ref := cmp.Or(remote.Ref, "HEAD")
	listed, err := git(ctx, dir, nil, "ls-remote", "--", remote.URL, ref, ref+"^{}")
	if err != nil {
		return "", err
	}
	fields := strings.Fields(string(listed))
	for _, name := range []string{ref + "^{}", ref, "refs/tags/" + ref + "^{}", "refs/tags/" + ref, "refs/heads/" + ref} {
		if at := slices.Index(fields, name); at > 0 {
			return fields[at-1], nil
		}
	}
	return "", fmt.Errorf("the repository has no branch or tag %q", ref)
}

// git keeps the user's settings, which hold their credentials, but allows no hook, and
// no protocol that is a program.
func git(ctx context.Context, dir string, stdin io.Reader, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	site := process.Site{Dir: dir, Owner: "git", Env: append(process.Environ(),
		"GIT_DIR="+dir, "GIT_ALLOW_PROTOCOL="+strings.Join(lang.GitProtocols, ":"), "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")}
	settings := []string{
		"git", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "hook.reference-transaction.enabled=false",
	}
	stdout, stderr := &limited{}, &process.Tail{Limit: 2000}
	err := site.Run(ctx, process.Command{Argv: append(settings, args...), Stdin: stdin, Stdout: stdout, Stderr: stderr})
	switch said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n\n"); {
	case stdout.full:
		return nil, errTooLarge
	case err != nil && said != "":
		return nil, errors.New(secret.New(os.Environ()).String(withoutUsers(said)))
	}
	return stdout.data, err
}

// withoutUsers puts git's words on one line, less any login that its settings added to a URL.
func withoutUsers(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if scheme, rest, ok := strings.Cut(word, "://"); ok {
			words[i] = scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
		}
	}
	return strings.Join(words, " ")
}

var errTooLarge = fmt.Errorf("its files are over the limit of %d MiB. Give the policy a repository of its own", maxSnapshot>>20)

type limited struct {
	data []byte
	full bool
}

func (l *limited) Write(data []byte) (int, error) {
	if l.full = len(l.data)+len(data) > maxSnapshot; l.full {
		return 0, errTooLarge
	}
	l.data = append(l.data, data...)
	return len(data), nil
}
