package survey

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/lang/lazy"
	"github.com/conductor/conductor/runtime"
)

var (
	escapes = lazy.Regexp(`\x1b\[[0-9;]*[A-Za-z]|\r`)
	// placed matches "path:line:column: text" and TypeScript's "path(line,column): text".
	placed = lazy.Regexp(`(?m)^[ \t]*(\S[^:(\n]*)(?::(\d+)(?::\d+)?|\((\d+),\d+\))(?::| -) *(\D.*)$`)
	// mentioned matches a place anywhere in a line, as in a stack trace.
	mentioned = lazy.Regexp(`((?:file://)?[^\s:"'()\[\]]+\.\w+)(?::|\(|", line | \()(\d+)`)
	complaint = lazy.Regexp(`(?im)^.*(error\b|exception\b|panic|fatal|failed).*$`)
)

// Plain takes the colours out of a program's output.
func Plain(output string) string { return escapes().ReplaceAllString(output, "") }

// LastLines returns as much of the end of a program's output as a message should hold.
func LastLines(output string) string {
	const mostLines, mostBytes = 20, 2000
	lines := strings.Split(strings.TrimSpace(output), "\n")
	end := strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	return strings.ToValidUTF8(end[max(0, len(end)-mostBytes):], "")
}

// Complaint returns the line of a failed program's output that best says what is wrong.
func Complaint(output string) string {
	output = strings.TrimSpace(output)
	line := output[strings.LastIndexByte(output, '\n')+1:]
	for _, found := range complaint().FindAllString(output, 20) {
		if strings.Contains(found, ": ") && found[0] != ' ' && !isTraceback(output) {
			line = found
			break
		}
	}
	return strings.ToValidUTF8(line[:min(len(line), 200)], "")
}

// isTraceback reports output of Python's, which puts the fault last.
func isTraceback(output string) bool { return strings.Contains(output, "(most recent call last)") }

// Diagnostics returns a blocking finding for each line of output that starts with a
// place in the project, from the folder dir, and is no mere warning.
func (p *Project) Diagnostics(dir, output string) []runtime.Finding {
	return p.placedIn(dir, output, runtime.High, func(text string) (string, bool) {
		kind := strings.ToLower(text)
		return text, text != "" && !strings.HasPrefix(kind, "warning") && !strings.HasPrefix(kind, "note:")
	})
}

// Warnings returns, as advice, the warnings that Diagnostics leaves out.
func (p *Project) Warnings(dir, output string) []runtime.Finding {
	return p.placedIn(dir, output, runtime.Medium, func(text string) (string, bool) { return strings.CutPrefix(text, "warning: ") })
}

func (p *Project) placedIn(dir, output string, severity runtime.Severity, message func(string) (string, bool)) (findings []runtime.Finding) {
	for _, match := range placed().FindAllStringSubmatch(output, -1) {
		text, wanted := message(strings.TrimSpace(match[4]))
		if file, ok := p.Locate(dir, match[1]); ok && wanted {
			line, _ := strconv.Atoi(match[2] + match[3])
			findings = append(findings, runtime.Finding{Severity: severity, Path: file, Line: line, Message: text})
		}
	}
	return findings
}

// Blame returns the innermost place in the project that a stack trace, or any other
// output of a program in the folder dir, mentions. It may find none.
func (p *Project) Blame(dir, output string) (file string, line int) {
	matches := mentioned().FindAllStringSubmatch(output, -1)
	if isTraceback(output) {
		slices.Reverse(matches)
	}
	for _, match := range matches {
		if file, ok := p.Locate(dir, match[1]); ok {
			line, _ = strconv.Atoi(match[2])
			return file, line
		}
	}
	return "", 0
}

// Locate finds the file that a program in the folder dir means by a path. The program
// may have gone on to a folder beneath, as the build of a workspace does.
func (p *Project) Locate(dir, name string) (string, bool) {
	if inside, ok := strings.CutPrefix(strings.TrimPrefix(name, "file://"), p.Dir+"/"); ok {
		return path.Clean(inside), p.Has(path.Clean(inside))
	}
	if file := path.Join(dir, name); path.IsAbs(name) || p.Has(file) {
		return file, !path.IsAbs(name)
	}
	byName, _ := Shared(p, "files by name", func() (map[string][]string, error) {
		byName := map[string][]string{}
		for _, file := range p.Files {
			byName[path.Base(file)] = append(byName[path.Base(file)], file)
		}
		return byName, nil
	})
	fitting := slices.DeleteFunc(slices.Clone(byName[path.Base(name)]), func(file string) bool { return !strings.HasSuffix(file, "/"+path.Clean(name)) })
	if len(fitting) != 1 {
		return "", false
	}
	return fitting[0], true
}
