package limit

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/process"
	"github.com/conductor/conductor/stdlib/survey"
)

// goDependencies lists the modules that are linked in, on any of the usual systems.
func goDependencies(ctx context.Context, p *survey.Project, file string) (dependencies []dependency, err error) {
	if text, err := readText(p.FS, file); err != nil || !strings.Contains(text, "require") {
		return nil, err
	}
	dir := filepath.Join(p.Dir, path.Dir(file))
	var listing strings.Builder
	for _, system := range []string{"linux", "darwin", "windows"} {
		said := &process.Tail{Limit: 1 << 10}
		argv := []string{"go", "list", "-C", dir, "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"}
		if system != "linux" { // the project need not build there
			argv = append(argv, "-e")
		}
		if err := p.Run(ctx, append(argv, "./..."), []string{"GOOS=" + system, "CGO_ENABLED=1"}, &listing, said); err != nil {
			return nil, fmt.Errorf("go list: %w: %s", err, said)
		}
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(listing.String(), "\n"))) {
		name, folder, listed := strings.Cut(line, " ")
		if !listed {
			continue
		}
		licence := inFolder(cmp.Or(folder, filepath.Join(dir, "vendor", name)))
		if licence != "" || !strings.HasPrefix(folder+"/", p.Dir+"/") { // a module of the project's own needs none
			dependencies = append(dependencies, dependency{name, licence, file})
		}
	}
	return dependencies, nil
}
