package lang

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
)

// GitPrefix starts the names of modules and files that come from a git repository.
const GitPrefix = "git::"

const refQuery = "?ref="

// Remote is a file or folder in a git repository.
type Remote struct {
	URL string
	// Ref is as the import gives it. It is for the resolver to refuse one that is not Pinned.
	Ref string
	// Path is empty for the top of the repository.
	Path string
}

// RemoteOf reads the name of a source.
func RemoteOf(name string) (remote Remote, ok bool) {
	if name, ok = strings.CutPrefix(name, GitPrefix); ok {
		remote.URL, name, _ = strings.Cut(name, refQuery)
		remote.Ref, remote.Path, _ = strings.Cut(name, "//")
	}
	return remote, ok
}

// Name is the remote's name among the sources.
func (r Remote) Name() string { return GitPrefix + r.URL + refQuery + r.Ref + "//" + r.Path }

// Import is how a policy imports it.
func (r Remote) Import() string {
	return GitPrefix + strings.TrimSuffix(r.URL+"//"+r.Path, "//") + refQuery + r.Ref
}

// Pinned reports whether Ref is a whole commit id.
func (r Remote) Pinned() bool {
	return (len(r.Ref) == 40 || len(r.Ref) == 64) && strings.Trim(r.Ref, "0123456789abcdef") == ""
}

// GitProtocols are those that an import may use. The others run programs of their own.
var GitProtocols = []string{"https", "ssh", "http", "git", "file"}

// isURL reports whether an import is of a repository, and not of a path.
func isURL(source string) bool {
	return strings.HasPrefix(source, GitPrefix) || strings.HasPrefix(source, "git@") && strings.Contains(source, ":") || strings.Contains(source, "://")
}

var errCredentials = errors.New("the policy's text is stored with every run, so a URL cannot hold a user, a password or any parameter but ref. " +
	"Leave them to git: use a credential helper, url.BASE.insteadOf, or SSH")

// parseImport reads [git::]URL[//PATH]?ref=COMMIT. Its errors quote nothing.
func parseImport(source string) (remote Remote, err error) {
	address, query, _ := strings.Cut(strings.TrimPrefix(source, GitPrefix), "?")
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme { // as in git@host:path
		scheme, rest = "ssh", address
	}
	remote.Ref, _ = strings.CutPrefix(query, "ref=")
	user, _, hasUser := strings.Cut(rest, "@")
	hasUser = hasUser && (!strings.Contains(user, "/") || strings.Contains(user, ":"))
	if hasUser && (scheme != "ssh" || strings.Contains(user, ":")) || strings.ContainsAny(remote.Ref, "&=") {
		return remote, errCredentials
	}
	remote.URL, remote.Path, _ = strings.Cut(rest, "//")
	host, _, hasColon := strings.Cut(remote.URL, ":")
	if !slices.Contains(GitProtocols, scheme) || remote.URL == "" || strings.HasPrefix(rest, "-") || strings.Contains(remote.URL, "@-") ||
		!hasScheme && (!hasColon || strings.Contains(host, "/") || strings.Contains(address, "::")) ||
		strings.ContainsFunc(source, unicode.IsControl) || strings.Contains(remote.Ref, "//") {
		return remote, fmt.Errorf("write a repository as \"git::https://HOST/REPO.git//FOLDER?ref=COMMIT\". Its protocol is one of %s", strings.Join(GitProtocols, ", "))
	}
	if hasScheme {
		remote.URL = scheme + "://" + remote.URL
	}
	return remote.within(path.Clean(remote.Path))
}

func (r Remote) within(target string) (Remote, error) {
	if !fs.ValidPath(target) {
		return r, errors.New("a module cannot reach outside its repository. Name a path inside it")
	}
	if r.Path = target; target == "." {
		r.Path = ""
	}
	return r, nil
}

// Named lists the sources that the file called from brings in by an import, or else by a
// call such as file().
func (s *Sources) Named(from, target string, isImport bool) []string {
	if isImport {
		name, _ := importName(from, target) // nothing is pinned under a wrong name
		return s.Modules[name]
	}
	name, err := relativeTo(from, target)
	if _, pinned := s.Files[name]; err != nil || !pinned {
		return nil
	}
	return []string{name}
}

// importName names the module that the file called from means by source.
func importName(from, source string) (string, error) {
	switch {
	case strings.HasPrefix(source, StdPrefix):
		return source, nil
	case !isURL(source):
		return relativeTo(from, source)
	}
	remote, err := parseImport(source)
	if outer, nested := RemoteOf(from); err == nil && nested && remote.isLocal() && !outer.isLocal() {
		err = errors.New("a module from a server cannot import a repository on this machine. Name that by its server's URL")
	}
	return remote.Name(), err
}

func (r Remote) isLocal() bool { return strings.HasPrefix(r.URL, "file://") }

// relativeTo names the file that the file called from means by target.
func relativeTo(from, target string) (string, error) {
	if slashed := filepath.ToSlash(target); slashed != target {
		return "", fmt.Errorf("only Windows takes a backslash for a separator, and a policy means the same everywhere. Write %q", slashed)
	}
	if remote, ok := RemoteOf(from); ok {
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(remote.Path), target)
		}
		remote, err := remote.within(target)
		return remote.Name(), err
	}
	if filepath.IsAbs(target) {
		return target, nil
	}
	name := path.Join(path.Dir(from), target)
	if strings.HasPrefix(from, StdPrefix) {
		return name, nil
	}
	return LocalName(name), nil
}

// LocalName keeps a project's file from passing for a source of another kind.
func LocalName(name string) string {
	if !OnDisk(name) {
		return "./" + name
	}
	return name
}

// concealCredentials keeps the diagnostics of a refused policy from quoting an import that
// may hold a password. It works on the text, since a file may not have been parsed.
func (l *loader) concealCredentials() {
	for _, diag := range l.unreadable {
		if diag.Subject == nil {
			continue
		}
		text := l.sources.Files[diag.Subject.Filename]
		start := strings.LastIndexByte(text[:min(len(text), diag.Subject.Start.Byte)], '\n') + 1
		for part := range strings.SplitSeq(firstLine(text[start:min(len(text), start+maxImportLine)]), `"`) {
			if _, err := parseImport(part); isURL(part) && errors.Is(err, errCredentials) {
				l.conceal(hcl.Range{Filename: diag.Subject.Filename, Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: start + len(part)}})
			}
			start += len(part) + 1
		}
	}
}

const maxImportLine = 4096
