package containers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/stdlib/survey/internal/source"
	"github.com/conductor/conductor/stdlib/survey/internal/yamldoc"
)

// stack is a compose file.
type stack struct {
	file *source.File
	yamldoc.Node
}

// isMain reports whether compose reads the file unasked. Any other may be laid over one,
// and its paths then start from that one's folder.
func (s stack) isMain() bool {
	return slices.Contains([]string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}, s.file.Name())
}

func (c *checker) compose(files []*source.File) (stacks []stack) {
	// Which files go together is not written down, so a name may come from any.
	declared, includes := map[string]bool{"networks default": true}, false
	for _, file := range files {
		root, err := yamldoc.Parse(file.Text)
		if err != nil {
			c.report(runtime.High, file, err.Line, "It cannot be read: %v", err)
			continue
		}
		stacks, includes = append(stacks, stack{file, root}), includes || root.Get("include").Present()
		for _, section := range []string{"services", "volumes", "networks", "secrets", "configs"} {
			for name, entry := range root.Get(section).Fields() {
				declared[section+" "+name] = true
				declared["source "+name] = declared["source "+name] || section == "services" && hasSource(entry)
			}
		}
	}
	for _, s := range stacks {
		for name, service := range s.Get("services").Fields() {
			if !includes {
				c.references(s, name, service, declared)
			}
			c.build(s, name, service.Get("build"))
			for _, entry := range append(service.Get("env_file").Items(), service.Get("env_file")) {
				if file := entry.Text(); isPlain(file) && s.isMain() && !c.mayExist(path.Join(s.file.Dir, file)) {
					c.report(runtime.Medium, s.file, entry.Line, "The service %s reads %s, which does not exist.", name, file)
				}
			}
		}
	}
	return stacks
}

func hasSource(service yamldoc.Node) bool {
	return slices.ContainsFunc([]string{"image", "build", "extends", "provider"}, func(key string) bool { return service.Get(key).Present() })
}

// isPlain reports whether a text is a name or a relative path as it stands.
func isPlain(text string) bool {
	return text != "" && !strings.ContainsAny(text, "$:~\\") && !path.IsAbs(text)
}

func (c *checker) references(s stack, name string, service yamldoc.Node, declared map[string]bool) {
	if !declared["source "+name] {
		c.report(runtime.High, s.file, service.Line, "The service %s has neither an image nor a build.", name)
	}
	need := func(section, wanted string, line int) {
		if isPlain(wanted) && !declared[section+" "+wanted] {
			c.report(runtime.High, s.file, line, "The service %s needs %s, which is not among the %s.", name, wanted, section)
		}
	}
	for key, section := range map[string]string{"depends_on": "services", "networks": "networks", "secrets": "secrets", "configs": "configs"} {
		for _, item := range service.Get(key).Items() {
			need(section, cmp.Or(item.Text(), item.Get("source").Text()), item.Line)
		}
		for wanted, entry := range service.Get(key).Fields() {
			if entry.Get("required").Text() != "false" {
				need(section, wanted, entry.Line)
			}
		}
	}
	for _, volume := range service.Get("volumes").Items() {
		if from := mounted(volume); isVolumeName(from) {
			need("volumes", from, volume.Line)
		}
	}
}

// mounted returns the volume or path that a mount starts from, if it has one.
func mounted(volume yamldoc.Node) string {
	if from, _, mapped := strings.Cut(volume.Text(), ":"); mapped {
		return from
	}
	if from := volume.Get("source").Text(); volume.Get("type").Text() != "bind" || !isVolumeName(from) {
		return from
	}
	return "./" + volume.Get("source").Text()
}

// isVolumeName takes a single letter for a drive of Windows.
func isVolumeName(from string) bool {
	return isPlain(from) && len(from) > 1 && from[0] != '.' && !strings.Contains(from, "/")
}

func (c *checker) build(s stack, name string, build yamldoc.Node) {
	context := cmp.Or(build.Text(), build.Get("context").Text(), ".")
	dockerfile := cmp.Or(build.Get("dockerfile").Text(), "Dockerfile")
	if !build.Present() || !s.isMain() || !isPlain(context) || !isPlain(dockerfile) || build.Get("dockerfile_inline").Present() {
		return
	}
	context = path.Join(s.file.Dir, context)
	dockerfile = path.Join(context, dockerfile)
	if !c.mayExist(dockerfile) {
		c.report(runtime.High, s.file, build.Line, "The service %s is built from %s, which does not exist.", name, dockerfile)
	}
	c.contexts[dockerfile] = append(c.contexts[dockerfile], context)
	if target, file := build.Get("target"), c.tree.File(dockerfile); file != nil && isPlain(target.Text()) &&
		!slices.Contains(stagesOf(instructionsOf(file.Text)), strings.ToLower(target.Text())) {
		c.report(runtime.High, s.file, target.Line, "The service %s builds the stage %s, which %s does not have.", name, target.Text(), dockerfile)
	}
}
