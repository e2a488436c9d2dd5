package limit

import (
	"bufio"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"net/textproto"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/stdlib/survey"
)

// requirement matches a name, its extras and its marker.
var requirement = lazy.Regexp(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?(?:[\s(<>=!~@][^;]*)?(?:;(.*))?$`)

func canonical(name string) string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
}

// pythonDependencies follows the metadata of what is installed.
func pythonDependencies(ctx context.Context, p *survey.Project, file string) (dependencies []dependency, err error) {
	wanted, err := requirementsOf(p, file, map[string]bool{})
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	installed := distributions(ctx, p, path.Dir(file))
	var missing []string
	seen := map[string]bool{}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		parts := requirement().FindStringSubmatch(wanted[0])
		if parts == nil || seen[canonical(parts[1])+"["+parts[2]] {
			continue
		}
		name, extras, marker := parts[1], strings.Split(canonical(strings.ReplaceAll(parts[2], " ", "")), ","), parts[3]
		dir, found := installed[canonical(name)]
		if !found {
			if marker == "" { // with one, it may be for another system
				missing = append(missing, name)
			}
			continue
		}
		seen[canonical(name)+"["+parts[2]] = true
		text, _ := readText(os.DirFS(dir), "METADATA")
		metadata, _ := textproto.NewReader(bufio.NewReader(strings.NewReader(text + "\n\n"))).ReadMIMEHeader() // it returns what it could read
		dependencies = append(dependencies, dependency{cmp.Or(metadata.Get("Name"), name), pythonLicence(metadata, dir), file})
		for _, next := range metadata.Values("Requires-Dist") {
			_, extra, optional := strings.Cut(next, "extra ==")
			if !optional || slices.Contains(extras, canonical(strings.Trim(extra, ` "')`))) {
				wanted = append(wanted, next)
			}
		}
	}
	return dependencies, notInstalled(missing)
}

func pythonLicence(metadata textproto.MIMEHeader, dir string) string {
	if licence := declared(cmp.Or(metadata.Get("License-Expression"), metadata.Get("License"))); licence != "" {
		return licence
	}
	var choice []string
	for _, classifier := range metadata.Values("Classifier") {
		if strings.HasPrefix(classifier, "License ::") {
			choice = append(choice, declared(classifier[strings.LastIndex(classifier, "::")+2:]))
		}
	}
	if choice = slices.DeleteFunc(choice, func(id string) bool { return id == "" }); len(choice) > 0 {
		return strings.Join(choice, " OR ")
	}
	return inFolder(dir)
}

func requirementsOf(p *survey.Project, file string, read map[string]bool) (wanted []string, err error) {
	text, err := readText(p.FS, file)
	if read[file] = true; err != nil {
		return nil, err
	}
	if path.Ext(file) == ".toml" {
		var manifest struct {
			Project struct{ Dependencies []string }
			Tool    struct {
				Poetry struct{ Dependencies map[string]any }
			}
		}
		err := toml.Unmarshal([]byte(text), &manifest)
		for _, name := range slices.Sorted(maps.Keys(manifest.Tool.Poetry.Dependencies)) {
			if _, plain := manifest.Tool.Poetry.Dependencies[name].(string); !plain {
				name += "; perhaps" // a table may make it optional
			}
			wanted = append(wanted, name)
		}
		return append(slices.DeleteFunc(wanted, func(name string) bool { return name == "python" }), manifest.Project.Dependencies...), err
	}
	for line := range strings.SplitSeq(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if other, includes := strings.CutPrefix(line, "-r "); !includes {
			wanted = append(wanted, line)
		} else if other = path.Join(path.Dir(file), strings.TrimSpace(other)); !read[other] {
			more, err := requirementsOf(p, other, read)
			if wanted = append(wanted, more...); err != nil {
				return wanted, err
			}
		}
	}
	return wanted, nil
}

// distributions finds the metadata folders of the project's environment, or with
// none, those of python3.
func distributions(ctx context.Context, p *survey.Project, folder string) map[string]string {
	var sites []string
	for _, place := range []string{folder, "."} {
		for _, layout := range []string{"*venv/lib/*/site-packages", "*venv/Lib/site-packages"} {
			found, _ := fs.Glob(os.DirFS(filepath.Join(p.Dir, place)), layout) // the pattern is well formed
			for _, site := range found {
				sites = append(sites, filepath.Join(p.Dir, place, site))
			}
		}
	}
	var listing strings.Builder
	if sites == nil && p.Run(ctx, []string{"python3", "-c", `import sys; print("\n".join(sys.path))`}, nil, &listing, nil) == nil {
		sites = strings.Split(strings.ReplaceAll(listing.String(), "\r", ""), "\n")
	}
	installed := map[string]string{}
	for _, site := range slices.Backward(sites) {
		entries, _ := os.ReadDir(site) // the search path also names what is not there
		for _, entry := range entries {
			if name, _, _ := strings.Cut(entry.Name(), "-"); strings.HasSuffix(entry.Name(), ".dist-info") {
				installed[canonical(name)] = filepath.Join(site, entry.Name())
			}
		}
	}
	return installed
}
