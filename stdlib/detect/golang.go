package detect

// In a workspace ./... stops at module boundaries, so Go is asked for the
// modules. The inner quotes carry paths with spaces through xargs.
const goWorkspaceTest = `go list -m -f '"{{.Dir}}/..."' | xargs go test`

func detectGo(project tree) (stack, bool) {
	if project.has("go.work") {
		found := stack{name: "go", test: goWorkspaceTest}
		if !project.has("go.work.sum") {
			found.ignore = []string{"/go.work.sum"}
		}
		return found, true
	}
	if !project.has("go.mod") {
		return stack{}, false
	}
	found := stack{name: "go", test: "go test ./...", start: goStart(project)}
	// An agent's sandbox may have no network to fetch modules on demand.
	if project.has("go.sum") && !project.has("vendor/modules.txt") {
		found.setup = "go mod download"
	}
	return found, true
}
