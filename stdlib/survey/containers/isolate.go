package containers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
	"github.com/conductor/conductor/stdlib/survey/internal/yamldoc"
)

// The engine is outside any sandbox, so a service may have only the keys that keep it
// within its container. Those that would clash with the user's own containers are dropped.
const (
	keptKeys = "image build command entrypoint environment env_file depends_on healthcheck volumes networks expose user working_dir hostname " +
		"init tty stdin_open read_only tmpfs profiles platform links shm_size ulimits mem_limit cpus cap_drop stop_signal stop_grace_period"
	droppedKeys = "ports container_name restart labels logging develop deploy pull_policy"
	buildKeys   = "context dockerfile dockerfile_inline args target"
)

type fields map[string]json.RawMessage

// isolate returns a compose file that shares no name, port or volume with anything else
// on the engine, or says what reaches out of the project.
func (s stack) isolate(tree *source.Tree) ([]byte, error) {
	if s.Get("include").Present() {
		return nil, fmt.Errorf("%s includes other files", s.file.Path)
	}
	document := map[string]map[string]fields{"services": {}, "volumes": {}, "networks": {}}
	for _, section := range []string{"volumes", "networks"} {
		for name := range s.Get(section).Fields() {
			document[section][name] = fields{}
		}
	}
	for name, service := range s.Get("services").Fields() {
		if outside := reachesOut(tree, service); outside != "" {
			return nil, fmt.Errorf("the service %s uses %s, which may reach beyond its container", name, outside)
		}
		kept := fields{}
		for key, value := range service.Fields() {
			// Given an image, a build would replace the user's own of that name.
			if data, ok := value.JSON(); ok && among(keptKeys, key) && (key != "image" || !service.Get("build").Present()) {
				kept[key] = data
			}
		}
		document["services"][name] = kept
	}
	return json.Marshal(document)
}

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func reachesOut(tree *source.Tree, service yamldoc.Node) string {
	for key := range service.Fields() {
		if !among(keptKeys, key) && !among(droppedKeys, key) && !strings.HasPrefix(key, "x-") {
			return key
		}
	}
	build := service.Get("build")
	for key := range build.Fields() {
		if !among(buildKeys, key) {
			return key
		}
	}
	context := cmp.Or(build.Text(), build.Get("context").Text(), ".")
	paths := []string{context, context + "/" + cmp.Or(build.Get("dockerfile").Text(), ".")}
	for _, entry := range append(service.Get("env_file").Items(), service.Get("env_file")) {
		paths = append(paths, cmp.Or(entry.Text(), entry.Get("path").Text(), "."))
	}
	for _, volume := range service.Get("volumes").Items() {
		if from := mounted(volume); from == "" && strings.Contains(volume.Text(), "$") {
			return volume.Text()
		} else if from != "" && !isVolumeName(from) {
			paths = append(paths, from)
		}
	}
	for _, name := range paths {
		if !isPlain(name) || !tree.Has(path.Clean(name)) || tree.Untracked(path.Clean(name)) {
			return name
		}
	}
	return ""
}
