package confine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/lang/lazy"
)

const configTimeout = 30 * time.Second

// configFile is one file of git's settings, without what it includes.
type configFile struct {
	path     string
	content  []byte
	settings []setting
}

// setting has a key as git lists it: in lower case, but for the subsection.
type setting struct{ key, value string }

// configCache saves starting git for a file that has not changed.
type configCache struct {
	mu    sync.Mutex
	files map[string]configFile
}

// load returns every config file that git may read for a worktree, for the
// user's checkout or for its submodules, whatever the conditions of includes.
func (c *configCache) load(commonDir, gitDir string) (files []configFile, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files == nil {
		c.files = map[string]configFile{}
	}
	paths := slices.Concat(
		[]string{filepath.Join(commonDir, "config"), filepath.Join(commonDir, "config.worktree"), filepath.Join(gitDir, "config.worktree")},
		submoduleConfigs(filepath.Join(commonDir, submodules)), expand(globalGitConfig...))
	seen := map[string]bool{}
	for i := 0; i < len(paths); i++ {
		path := paths[i]
		content, err := os.ReadFile(path)
		if err != nil || seen[resolve(path)] { // what this process cannot read, a confined one cannot either
			continue
		}
		seen[resolve(path)] = true
		file := c.files[path]
		if file.path == "" || !bytes.Equal(file.content, content) {
			if file, err = parseConfig(path, content); err != nil {
				return nil, err
			}
			c.files[path] = file
		}
		files = append(files, file)
		paths = append(paths, file.includes()...)
	}
	return files, nil
}

// submoduleConfigs searches a modules folder, where names may have slashes.
func submoduleConfigs(folder string) (paths []string) {
	if exists(filepath.Join(folder, "HEAD")) {
		return append(submoduleConfigs(filepath.Join(folder, submodules)), filepath.Join(folder, "config"))
	}
	entries, _ := os.ReadDir(folder) // most repositories have none
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, submoduleConfigs(filepath.Join(folder, entry.Name()))...)
		}
	}
	return paths
}

func parseConfig(path string, content []byte) (configFile, error) {
	file := configFile{path: path, content: content}
	if len(content) == 0 {
		return file, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), configTimeout)
	defer cancel()
	output, err := gitCall{dir: "/", stdin: bytes.NewReader(content)}.output(ctx, "config", "--file", "-", "--no-includes", "--list", "-z")
	if err != nil {
		return file, fmt.Errorf("read %s: %w", path, err)
	}
	for _, record := range records(output) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		file.settings = append(file.settings, setting{key, value})
	}
	return file, nil
}

// is reports whether the key has this section and name, in any subsection.
func (s setting) is(section, name string) bool {
	key := strings.ToLower(s.key)
	return strings.HasPrefix(key, section+".") && strings.HasSuffix(key, "."+name)
}

func (f configFile) includes() (paths []string) {
	for _, s := range f.settings {
		if s.is("include", "path") || s.is("includeif", "path") {
			paths = append(paths, relativeTo(filepath.Dir(f.path), expandHome(s.value)))
		}
	}
	return paths
}

func (f configFile) hookFolders() (paths []string) {
	for _, s := range f.settings {
		if (s.is("core", "hookspath") || s.is("init", "templatedir")) && s.value != os.DevNull {
			paths = append(paths, expandHome(s.value))
		}
	}
	return paths
}

var storeHelper = lazy.Regexp(`^store\s+--file[= ]\s*["']?([^"']+)`)

func (f configFile) credentialFiles() (paths []string) {
	for _, s := range f.settings {
		if match := storeHelper().FindStringSubmatch(s.value); match != nil && s.is("credential", "helper") {
			paths = append(paths, expandHome(match[1]))
		} else if s.is("http", "cookiefile") && s.value != os.DevNull {
			paths = append(paths, expandHome(s.value))
		}
	}
	return paths
}

var (
	urlLogin  = lazy.Regexp(`(?i)(https?://)[^/\s]+@`)
	secretKey = lazy.Regexp(`(?i)(\.extraheader|token|password|pass|secret|api-?key)$`)
)

// scrubbed returns the setting without any credential that it holds.
func (s setting) scrubbed() setting {
	switch {
	case secretKey().MatchString(s.key), s.is("credential", "helper") && strings.Contains(s.value, "password="):
		s.value = ""
	case s.is("http", "proxy"): // the network must keep working
		return s
	}
	return setting{urlLogin().ReplaceAllString(s.key, "$1"), urlLogin().ReplaceAllString(s.value, "$1")}
}

// withoutSecrets returns the text of a file with the same settings but no
// credentials, and whether there were any.
func (f configFile) withoutSecrets() (text string, scrubbed bool) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var out strings.Builder
	for _, original := range f.settings {
		s := original.scrubbed()
		scrubbed = scrubbed || s != original
		last := strings.LastIndex(s.key, ".")
		if last < 0 {
			continue
		}
		if section, subsection, found := strings.Cut(s.key[:last], "."); found {
			fmt.Fprintf(&out, "[%s \"%s\"]\n", section, escape.Replace(subsection))
		} else {
			fmt.Fprintf(&out, "[%s]\n", section)
		}
		fmt.Fprintf(&out, "\t%s = \"%s\"\n", s.key[last+1:], escape.Replace(s.value))
	}
	return out.String(), scrubbed
}
