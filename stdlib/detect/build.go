package detect

import (
	"encoding/json"
	"io/fs"
	"strings"
)

// NodeBuild is how the package at a project's root is built.
type NodeBuild struct {
	// Command is empty if the package has no build script that ends.
	Command string
	// Members builds every package of a workspace, and is empty for any other project.
	Members string
	// Transpiled is set if its .js files may hold syntax that Node does not know.
	Transpiled bool
}

// Build inspects a project's package.json.
func Build(project fs.FS) (build NodeBuild) {
	root := tree{project}
	text := root.read("package.json")
	var manifest packageJSON
	if json.Unmarshal([]byte(text), &manifest) != nil {
		return build
	}
	manager := chooseNodeManager(root, manifest.PackageManager)
	if script := manifest.Scripts["build"]; script != "" && !manifest.Scripts.watches(script) {
		build.Command = command(manager.run, "build")
	}
	if manifest.Workspaces != nil || root.has("pnpm-workspace.yaml") {
		build.Members = manager.buildMembers
	}
	for _, name := range []string{"babel", "react", "solid-js", "vue", "flow-bin", "vite", "webpack", "parcel", "esbuild", "expo"} {
		build.Transpiled = build.Transpiled || strings.Contains(text, name)
	}
	return build
}
