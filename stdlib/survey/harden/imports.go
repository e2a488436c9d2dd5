package harden

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// dialect is how a language imports from the part of its standard library where
// loading a module has no effect. To drop any other import may change behaviour.
type dialect struct {
	// statements match a whole line. Their one group is its list of names.
	statements []*regexp.Regexp
	// preamble matches what may come first in a file: comments, a docstring, and imports.
	// Beyond it, a line that looks like an import may be part of a string.
	preamble *regexp.Regexp
	// reflective matches code that can use a name without spelling it, or that would
	// mean something else with a line less.
	reflective *regexp.Regexp
	// inProse says whether a docstring or block comment is open after a line of the preamble.
	inProse func(line string, before bool) bool
}

var python = sync.OnceValue(func() dialect {
	const inert = `(?:abc|argparse|base64|collections|contextlib|copy|csv|dataclasses|datetime|decimal|enum|functools|glob|hashlib|hmac|io|itertools|json` +
		`|logging|math|operator|os|pathlib|pickle|random|re|secrets|shlex|shutil|socket|sqlite3|string|struct|subprocess|sys|tempfile|textwrap|time|typing|uuid)`
	const name = `\w+(?: as \w+)?`
	return dialect{
		statements: []*regexp.Regexp{
			regexp.MustCompile(`^import (` + inert + `(?: as \w+)?(?:, ` + inert + `)*)$`),
			regexp.MustCompile(`^from ` + inert + ` import (` + name + `(?:, ` + name + `)*)$`),
		},
		preamble:   regexp.MustCompile(`\A\x{feff}?(?:\s*#.*\n)*\s*(?s:""".*?"""\r?\n)?(?:\s*\n|#.*\n|from [\w.]+ import \([^)]*\)\s*\n|(?:import|from) [^"'\\(\n]*\n)*`),
		reflective: regexp.MustCompile(`\b(?:eval|exec|globals|locals|vars)\(|sys\.modules`),
		inProse:    func(line string, before bool) bool { return before != (strings.Count(line, `"""`)%2 == 1) },
	}
})

var javascript = sync.OnceValue(func() dialect {
	const inert = `['"](?:node:)?(?:assert|child_process|crypto|events|fs|fs/promises|http|https|net|os|path|querystring|readline|stream|url|util|zlib)['"]`
	const names = `\w+(?: as \w+)?(?:, \w+(?: as \w+)?)*`
	return dialect{
		statements: []*regexp.Regexp{
			regexp.MustCompile(`^import (?:\* as )?(\w+) from ` + inert + `;?$`),
			regexp.MustCompile(`^import \{ ?(` + names + `) ?\} from ` + inert + `;?$`),
			regexp.MustCompile(`^const (\w+) = require\(` + inert + `\);?$`),
			regexp.MustCompile(`^const \{ ?(\w+(?:, \w+)*) ?\} = require\(` + inert + `\);?$`),
		},
		preamble: regexp.MustCompile(`\A\x{feff}?(?:#!.*\n)?(?:\s*\n|//.*\n|/\*(?:[^*]|\*+[^*/])*\*+/|['"]use strict['"];?` +
			`|import [\w\s{},*$]*['"][^'"\n]*['"];?|const [\w{}, ]+ = require\(['"][^'"\n]*['"]\);?)*`),
		reflective: regexp.MustCompile(`\beval\(|@ts-expect-error|(?s:(?:require\(|import ).*use strict)`),
		inProse: func(line string, before bool) bool {
			return (before || strings.Contains(line, "/*")) && !strings.Contains(line, "*/")
		},
	}
})

// unused is a name that is imported, and spelt nowhere else in its file.
type unused struct {
	line int
	name string
}

// withoutUnused drops the unused imports that may go, and changes no other byte.
func (d dialect) withoutUnused(text string, mayGo func(name, statement string) bool) (string, []unused) {
	head := d.preamble.FindString(text)
	body := text[len(head):]
	// What follows could join the line above, or become a docstring.
	if d.reflective.MatchString(text) || body == "" || strings.ContainsAny(body[:1], "\"'`([") {
		return text, nil
	}
	var kept strings.Builder
	var dropped []unused
	counts, inProse := wordCounts(text), false
	for i, line := range strings.SplitAfter(head, "\n") {
		if inProse = d.inProse(line, inProse); inProse {
			kept.WriteString(line)
			continue
		}
		bare, _ := strings.CutPrefix(line, "\ufeff")
		kept.WriteString(line[:len(line)-len(bare)])
		statement := strings.TrimRight(bare, "\r\n")
		for _, pattern := range d.statements {
			at := pattern.FindStringSubmatchIndex(statement)
			if at == nil || statement == bare { // with no line end, the line goes on beyond the preamble
				continue
			}
			used := slices.DeleteFunc(strings.Split(statement[at[2]:at[3]], ", "), func(entry string) bool {
				name := entry[strings.LastIndexByte(entry, ' ')+1:]
				goes := counts[name] == wordCounts(statement)[name] && entry != name+" as "+name && mayGo(name, statement)
				if goes {
					dropped = append(dropped, unused{i + 1, name})
				}
				return goes
			})
			if bare = bare[:at[2]] + strings.Join(used, ", ") + bare[at[3]:]; len(used) == 0 {
				bare = ""
			}
			break
		}
		kept.WriteString(bare)
	}
	return kept.String() + body, dropped
}

func wordCounts(text string) map[string]int {
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }) {
		counts[word]++
	}
	return counts
}
