package source

import "strings"

func (f *File) parseScript(t *tokens, part span) {
	f.lex(t, part)
	var functions []Function
	isModule := false
	for i, next := range t.list {
		if next.kind != word || t.code(i-1) == "." && next.text != "env" {
			continue
		}
		switch next.text {
		case "import", "require":
			f.scriptImport(t, i)
			isModule = isModule || next.parent < 0 && t.code(i+1) != "(" || next.text == "require"
		case "export", "exports", "module":
			isModule = isModule || next.parent < 0
		case "from":
			if t.at(i+1).kind == literal && next.parent < 0 && t.inModuleClause(i) {
				f.addImport(t, i+1, false)
			}
		case "function", "const":
			if function, ok := t.scriptFunction(i); ok {
				functions = append(functions, function)
			}
		case "env":
			f.scriptVariable(t, i)
		case "URL":
			if t.code(i+1) == "(" && t.at(i+2).kind == literal && t.spell(i+3, ",", "import", ".", "meta") && IsMedia(t.at(i+2).text) {
				f.References = append(f.References, Reference{t.at(i + 2).text, t.at(i + 2).offset, Asset})
			}
		case "src", "href", "poster":
			if value := t.at(i + 2); t.code(i+1) == "=" && value.kind == literal && f.Role != Test && strings.HasPrefix(value.text, "/") && IsMedia(value.text) {
				f.References = append(f.References, Reference{value.text, value.offset, Served})
			}
		}
	}
	// A classic script's functions are global, and a component's may be used by its markup.
	if isModule && f.Language == Script {
		f.Functions = functions
	}
}

func (f *File) scriptImport(t *tokens, i int) {
	switch keyword := t.at(i); {
	case t.code(i-1) == ">": // the text of a JSX element
	case t.at(i+1).kind == literal && keyword.parent < 0 && keyword.text == "import":
		f.addImport(t, i+1, false)
	case t.code(i+1) == "(" && t.argument(i+2):
		f.addImport(t, i+2, keyword.text == "import" || keyword.parent >= 0 && t.code(int(keyword.parent)) == "{" || t.conditional(i))
	case t.spell(i+1, ".", "resolve", "(") && t.argument(i+4):
		f.Imports = append(f.Imports, Import{Path: t.at(i + 4).text, Offset: t.at(i + 4).offset, Optional: true})
	case t.code(i+1) == "(", t.spell(i+1, ".", "context"), t.spell(i+1, ".", "meta", ".", "glob"):
		f.Loader = true
	}
}

func (t *tokens) conditional(i int) bool {
	start, _ := t.line(i)
	return t.holds(start, i, "if", "else", "?", ":", "&&", "||", "=>") || t.at(i).parent >= 0 && t.code(int(t.at(i).parent)) != "("
}

// inModuleClause reports whether `from` belongs to an import or export statement.
func (t *tokens) inModuleClause(i int) bool {
	start, _ := t.line(i)
	return oneOf(t.code(i-1), "}", "*") || t.holds(start, i, "import", "export")
}

func (f *File) addImport(t *tokens, i int, deferred bool) {
	specifier := t.at(i)
	optional := t.spell(i+1, ")", ".", "catch")
	for open, depth := specifier.parent, 0; open >= 0 && depth < reach; open, depth = t.list[open].parent, depth+1 {
		optional = optional || t.code(int(open)-1) == "try"
	}
	// The author has told the compiler that the module may be absent.
	before := f.Text[max(specifier.offset-200, 0):specifier.offset]
	for range 2 {
		start := max(strings.LastIndexByte(before, '\n'), 0)
		optional = optional || containsAny(before[start:], "@ts-ignore", "@ts-expect-error", "no-unresolved")
		before = before[:start]
	}
	f.Imports = append(f.Imports, Import{Path: specifier.text, Offset: specifier.offset, Optional: optional, Deferred: deferred})
}

// scriptFunction reads `function name` or `const name = (…) =>` at the top level.
func (t *tokens) scriptFunction(i int) (Function, bool) {
	name, first := t.at(i+1), i
	if t.code(first-1) == "async" {
		first--
	}
	exported := t.code(first-1) == "export"
	statement := t.at(first).lineStart && (t.at(first-1).kind != symbol || oneOf(t.code(first-1), "", ";", "}", ")", "]")) && t.code(first-1) != "default"
	if name.kind != word || name.parent >= 0 || !exported && !statement {
		return Function{}, false
	}
	if t.code(i) == "const" {
		value := i + 3
		if t.code(value) == "async" {
			value++
		}
		arrow := value + 1
		for t.code(value) == "(" && arrow-value < reach && t.code(arrow-1) != ")" {
			arrow++
		}
		if t.code(i+2) != "=" || t.code(value) != "function" && (t.code(arrow) != "=>" || t.at(arrow).parent >= 0) {
			return Function{}, false
		}
	}
	return Function{name.text, name.offset, exported}, true
}

// scriptVariable reads what surrounds the word `env`.
func (f *File) scriptVariable(t *tokens, i int) {
	start := i - 2
	switch {
	case t.spell(i-4, "import", ".", "meta", "."):
		start = i - 4
	case !t.spell(start, "process", ".") && !t.spell(start, "Bun", "."):
		return
	}
	switch {
	case oneOf(t.code(i+1), ".", "?.") && t.at(i+2).kind == word && t.code(i+3) != "(":
		f.addVariable(t, i+2, t.useOf(start, i+3))
	case t.code(i+1) == "[" && t.argument(i+2):
		f.addVariable(t, i+2, t.useOf(start, i+4))
	case t.spell(start-2, "}", "="):
		open := t.at(start - 3).parent
		for key := start - 3; key > int(open) && open >= 0 && start-key < 5*reach; key-- {
			if t.at(key).kind == word && t.at(key).parent == open && oneOf(t.code(key-1), "{", ",") {
				use := t.laterUse(t.code(key), i)
				if t.code(key+1) == "=" || t.spell(key+1, ":", t.code(key+2), "=") {
					use = Optional
				}
				f.addVariable(t, key, use)
			}
		}
	}
}
