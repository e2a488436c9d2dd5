package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/lang"
	"github.com/conductor/conductor/runtime/secret"
	"github.com/conductor/conductor/stdlib"
)

// projectNotes are the files at a repository's top that may add to the intent.
var projectNotes = []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md"}

// layers finds what stands around the project's own policy, and gives the resolver
// whatever of it is on no disk.
func (l Location) layers(files resolver) (layers lang.Layers, err error) {
	home, _ := os.UserHomeDir() // without one, only the variables say where things are
	global := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "conductor")
	if l.Trial == nil && filepath.IsAbs(global) && !sameFolder(global, l.Dir) {
		names, err := filesIn(l.Files, global, isPolicyFile)
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return layers, fmt.Errorf("read the global policy: %w", err)
		}
		for _, name := range names {
			layers.Global = append(layers.Global, filepath.ToSlash(filepath.Join(global, name)))
		}
	}
	if err := l.readSurroundings(files, home); err != nil {
		return layers, err
	}
	if files.texts[lang.GlobalNotesFile] != "" {
		layers.Notes = append(layers.Notes, lang.GlobalNotesFile)
	}
	for _, name := range projectNotes {
		path := filepath.Join(l.Enclosing, name)
		text, err := readNotes(files, path)
		if err != nil {
			return layers, err
		}
		if name, err := filepath.Rel(l.Dir, path); err == nil && !compiler.IntentIn(text).Empty() {
			layers.Notes = append(layers.Notes, filepath.ToSlash(name))
		}
	}
	if !compiler.IntentIn(files.texts[lang.TaskFile]).Empty() {
		layers.Notes = append(layers.Notes, lang.TaskFile)
	}
	return layers, nil
}

// readSurroundings gathers what the policy takes from the task and the machine.
func (l Location) readSurroundings(files resolver, home string) error {
	if l.Like != nil {
		for _, name := range []string{lang.InstalledFile, lang.GlobalNotesFile, lang.TaskFile} {
			files.texts[name] = l.Like.Files[name]
		}
	}
	if l.Like == nil || files.texts[lang.InstalledFile] == "" {
		files.texts[lang.InstalledFile] = strings.Join(stdlib.Installed(), "\n") + "\n"
	}
	path := filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "CLAUDE.md")
	if files.texts[lang.TaskFile] += l.Task; l.Like != nil || !filepath.IsAbs(path) {
		return nil
	}
	text, err := readNotes(files, path)
	if lists := intentLists(text); lists != "" {
		files.texts[lang.GlobalNotesFile] = secret.New(os.Environ()).String(lists)
	}
	return err
}

// intentLists returns only the intent of a person's own notes. The rest is private, and
// what is pinned goes to every vendor's agents, and into saved plans and exports.
func intentLists(notes string) string {
	var text strings.Builder
	section := func(heading string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "## %s\n- %s\n\n", heading, strings.Join(items, "\n- "))
		}
	}
	intent := compiler.IntentIn(notes)
	var tradeOffs, boundaries, limits []string
	for _, tradeOff := range intent.TradeOffs {
		tradeOffs = append(tradeOffs, tradeOff.Decision)
	}
	for _, boundary := range intent.Delegation.HumanInLoop {
		boundaries = append(boundaries, boundary.Name)
	}
	for _, limit := range intent.HardLimits {
		limits = append(limits, limit.Text)
	}
	section("Objectives", intent.Objectives)
	section("Trade-offs", tradeOffs)
	section("Human in the loop", boundaries)
	section("Hard limits", limits)
	return strings.TrimSpace(text.String())
}

// readNotes returns "" for a file that is not there. One that cannot be read is an
// error, since it may hold hard limits.
func readNotes(files resolver, path string) (string, error) {
	if kind, err := files.at.Type(path); err != nil || !kind.IsRegular() {
		return "", nil //nolint:nilerr // there are no notes
	}
	data, err := files.ReadFile(path)
	text := ""
	if err == nil {
		text, err = lang.DecodeText(data)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s, which may add to the intent: %w", path, err)
	}
	return text, nil
}

// seatable lists the kinds of executor that a project with no policy may choose among:
// those installed, unless the user has made that choice for all projects, or locked it.
func (l Location) seatable(files resolver, layers lang.Layers) []string {
	var global strings.Builder
	for _, name := range layers.Global {
		data, _ := files.ReadFile(name) // the loader reports what is wrong with it
		text, _ := lang.DecodeText(data)
		global.WriteString(text)
	}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(global.String(), word) })
	}
	installed := strings.Fields(files.texts[lang.InstalledFile])
	if mentions(`"`+lang.DefaultExecutor+`"`, stdlib.OtherVendors) || mentions("locked", "hard_limits", "import") && l.seatsAreLocked(files, layers, installed) {
		return nil
	}
	return installed
}

// seatsAreLocked tries the seats as a file of the project's, since a lock trusts what is detected.
func (l Location) seatsAreLocked(files resolver, layers lang.Layers, installed []string) bool {
	files.texts = maps.Clone(files.texts)
	files.texts[lang.MainFile] = l.starter(l.Std, installed).Text
	policy, diags := layers.Load([]string{lang.MainFile}, files)
	_, diags = compiler.Compile(policy, diags, stdlib.Catalog())
	return slices.ContainsFunc(diags, func(diag *hcl.Diagnostic) bool { return diag.Subject != nil && diag.Subject.Filename == lang.MainFile })
}
