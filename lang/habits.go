package lang

// The words here come from Terraform and from CI systems. No measure of spelling leads
// from them to conductor's.

// otherWordsFor returns what a foreign name may stand for, likeliest first. Whichever
// of them the block at hand has is meant.
func otherWordsFor(name string) []string {
	switch name {
	case "stage":
		return []string{"phase"}
	case "job", "task":
		return []string{"step"}
	case "pipeline":
		return []string{"workflow"}
	case "repository":
		return []string{"repo"}
	case "var":
		return []string{"variable"}
	case "command", "cmd", "script", "run":
		return []string{"run", "command"}
	case "depends_on", "needs":
		return []string{"after", "requires"}
	case "outputs", "output":
		return []string{"produces"}
	case "inputs":
		return []string{"requires"}
	case "value":
		return []string{"default"}
	case "instructions", "system_prompt":
		return []string{"prompt"}
	}
	return nil
}

const (
	importAdvice   = `Write import "PATH" {}, as in import "std/sdlc" {}.`
	variableAdvice = `To set a variable, write override "variable" %q { default = … }.`
)

// meansImport reports a word with which other languages bring in a file.
func meansImport(name string) bool {
	near, _ := Nearest(name, directives)
	return near == "import" || name == "module" || name == "include"
}

// adviceOn says what takes the place of a block or attribute that has no like here.
func adviceOn(name string) string {
	switch name {
	case "terraform", "conductor":
		return "A policy needs no such header. Remove it."
	case "provider":
		return `What starts an agent is an executor, as in executor "NAME" { kind = "claude" }.`
	case "resource", "data":
		return `A block starts with its own type, as in agent "NAME" { … }.`
	case "output":
		return `What a step hands on is an artifact, as in artifact "NAME" { type = string }.`
	case "count", "for_each", "dynamic", "matrix":
		return `To repeat steps, put them in each "NAME" { items = … }.`
	}
	return ""
}
