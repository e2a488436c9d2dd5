package harden

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// reach is how far above a call its variables are followed, in lines.
	reach = 30
	// mostLines and widestLine bound what is read of a statement.
	mostLines, widestLine = 20, 500
)

// evidence is the code around a dangerous call. It is read as text, in any language.
type evidence struct {
	path string
	// above holds the lines before the call, back to the start of its function.
	above []string
	// call is its own lines, and flow adds the assignments to the variables that they name.
	call, flow string
	// fromCaller is set if one of those variables is a parameter of the function.
	fromCaller bool
}

type codePatterns struct {
	function, parameters, endOfParameters, assignment, name, literal, hole, callee, branch *regexp.Regexp
	request, cleansed, fragment, built, script, password                                   *regexp.Regexp
	// value finds a variable where SQL expects a value, by the file's extension.
	value map[string]*regexp.Regexp
}

var patterns = sync.OnceValue(func() (p codePatterns) {
	p.function = regexp.MustCompile(`^\s*(?:export |default |async )*(?:def|func|function) |^}`)
	p.assignment = regexp.MustCompile(`^\s*(?:const |let |var )?\{?([\w, ]+?)\}?(?:\s*: [\w\[\]<>| ]+?)?\s*[:+]?=[^=>]`)
	p.name = regexp.MustCompile(`(?:^|[^.\w])([A-Za-z_]\w*)`)
	p.literal = regexp.MustCompile("\"[^\"\n]*\"|'[^'\n]*'|`[^`]*`")
	p.hole = regexp.MustCompile(`\{[^{}]*\}`)
	p.request = regexp.MustCompile(`\b(?:req|request|ctx)\.(?:query|params?|body|headers|cookies|args|form|values|GET|POST|json|get_json|data|query_params|path_params)\b` +
		`|\b(?:r|req|request)\.(?:URL\.Query|FormValue|PostFormValue|PathValue|Header\.Get)\(|\blocation\.(?:hash|search)\b`)
	p.cleansed = regexp.MustCompile(`(?i)(?:escape|quote|sanitiz|urlencode|encodeURI)\w*[(.]|\b(?:int|float|number|parseInt|parseFloat|Atoi|Itoa)\(`)
	p.callee = regexp.MustCompile(`^[^"'` + "`" + `]*?[\w.]+\(`)
	p.parameters = regexp.MustCompile(`\b(?:def|function|func)\b[^(]*\((.*)|^\s*(?:async )?\w+\(([^()]*)\)[^(=;]*\{\s*$|\(([^()]*)\)[^(=]*=>|(\w+) =>|lambda ([^:]*):`)
	p.endOfParameters = regexp.MustCompile(`^\s*\).*[:{]\s*$`)
	// Each language's ways to put a variable in a string. One in capitals is a constant.
	const joined = `["'` + "`" + `]\s*\+\s*[a-z][\w.]*`
	value := func(hole string) *regexp.Regexp {
		return regexp.MustCompile(`(?:[=<>]|(?i:\blike|\bvalues ?\())\s*(?:\\?['"]%*)?(?:` + hole + `|` + joined + `)`)
	}
	p.value = map[string]*regexp.Regexp{".go": value(`%[sv]`), ".py": value(`\{(?:[a-z][\w.]*|\d?\})|%s`), "": value(`\$\{[a-z][\w.]*`)}
	// A name that says it holds SQL, or what a query builder's own object gives, unquoted.
	p.fragment = regexp.MustCompile(`(?i)sql|column|table|clause|expr|placeholder|^[^'"]*(?:["']\s*\+\s*|\{)(?:this|self)\.`)
	p.built = regexp.MustCompile(`\$\{[a-z]|\bf["'].*\{[a-z]|["'] *[+%] *\(?[a-z]|["']\.format\(|Sprintf\(`)
	p.script = regexp.MustCompile(`(?:^|/)(?:\.\w+|scripts?|tools|build|ci|hack|extra|contrib)/|(?:^|/)(?:setup|tasks|noxfile|gulpfile|build|release|fixtures)\.\w+$|\.config\.\w+$`)
	p.password = regexp.MustCompile(`(?i)passw(?:or)?d|\bpwd?\b`)
	p.branch = regexp.MustCompile(`^\s*(?:\} )?(?:if|elif|else|case)\b`)
	return p
})

// gather takes the numbers of a call's first and last lines.
func gather(file string, lines []string, first, last int) evidence {
	first = min(max(first, 1), len(lines))
	last = min(max(last, first), first+mostLines, len(lines))
	clip := func(lines []string) (clipped []string) {
		for _, line := range lines {
			clipped = append(clipped, line[:min(len(line), widestLine)])
		}
		return clipped
	}
	e := evidence{path: file, above: clip(lines[max(0, first-1-reach) : first-1]), call: strings.Join(clip(lines[first-1:last]), "\n")}
	e.flow = e.call
	named := variablesIn(patterns().callee.ReplaceAllString(e.call, ""))
	isNamed := func(name string) bool { return slices.Contains(named, name) }
	inParameters := false
	for i, line := range slices.Backward(append(e.above, strings.SplitN(e.call, "\n", 2)[0])) {
		// They may have a line each.
		if inParameters = inParameters && !strings.HasSuffix(line, "(") || patterns().endOfParameters.MatchString(line); inParameters {
			e.fromCaller = e.fromCaller || slices.ContainsFunc(variablesIn(line), isNamed)
		} else if lists := patterns().parameters.FindStringSubmatch(line); lists != nil && !patterns().branch.MatchString(line) {
			e.fromCaller = e.fromCaller || slices.ContainsFunc(variablesIn(strings.Join(lists[1:], " ")), isNamed)
		}
		if patterns().function.MatchString(line) {
			e.above = e.above[i:]
			break
		}
		targets := patterns().assignment.FindStringSubmatch(line)
		if targets != nil && slices.ContainsFunc(variablesIn(targets[1]), isNamed) && !patterns().cleansed.MatchString(line) {
			e.flow, named = line+"\n"+e.flow, append(named, variablesIn(line)...)
		}
	}
	return e
}

// variablesIn leaves out the words of strings, but for what is interpolated.
func variablesIn(code string) (names []string) {
	code = patterns().literal.ReplaceAllStringFunc(code, func(text string) string {
		return " " + strings.Join(patterns().hole.FindAllString(text, -1), " ") + " "
	})
	for _, match := range patterns().name.FindAllStringSubmatch(code, -1) {
		names = append(names, match[1])
	}
	return names
}

func (e evidence) cleansed() bool { return patterns().cleansed.MatchString(e.call) }

func (e evidence) fromRequest() bool { return patterns().request.MatchString(e.flow) && !e.cleansed() }

// splicesValue tells a value in SQL, which a parameter could replace, from the name
// of a table or a list of placeholders.
func (e evidence) splicesValue() bool {
	if e.cleansed() {
		return false
	}
	// To Python's drivers %s is a placeholder, unless the % operator fills it in.
	formats := !strings.HasSuffix(e.path, ".py") || strings.Contains(e.call, `" %`) || strings.Contains(e.call, `' %`)
	values := cmp.Or(patterns().value[path.Ext(e.path)], patterns().value[""]).FindAllString(e.flow, -1)
	return slices.ContainsFunc(values, func(value string) bool {
		return (formats || !strings.Contains(value, "%s")) && !patterns().fragment.MatchString(value)
	})
}

// inScript reports whether the code serves the project's own upkeep, and has no input from others.
func (e evidence) inScript() bool { return patterns().script.MatchString(e.path) }

func (e evidence) splicesCommand() bool {
	return patterns().built.MatchString(e.flow) && !e.cleansed() && e.fromCaller
}

func (e evidence) usesShell() bool {
	return strings.Contains(e.flow, `sh", "-c"`) || strings.Contains(e.flow, `"/C"`)
}

func (e evidence) unsafeYAML() bool {
	return strings.Contains(e.call, "yaml.") && (!strings.Contains(e.call, ",") || strings.Contains(e.call, "yaml.Loader") || strings.Contains(e.call, "Unsafe"))
}

func (e evidence) hashesPassword() bool { return patterns().password.MatchString(e.flow) }

// conditional reports whether the call is within a branch, and so may be behind a setting.
func (e evidence) conditional() bool {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	depth := indent(e.call)
	for _, line := range slices.Backward(e.above) {
		if strings.TrimSpace(line) == "" || indent(line) >= depth {
			continue
		} else if patterns().branch.MatchString(line) && !strings.Contains(line, "__main__") {
			return true
		}
		depth = indent(line)
	}
	return patterns().branch.MatchString(e.call)
}
