package source

import "strings"

// block is a compound statement that encloses the one being read.
type block struct {
	indent int
	// guarded marks what is expected to fail, or is only for a type checker.
	guarded bool
}

func (f *File) parsePython(t *tokens) {
	f.lex(t, span{0, len(f.Text)})
	var blocks []block
	decorated := false
	for i, next := range t.list {
		starts := next.lineStart && next.parent < 0 && !oneOf(t.code(i), ")", "]", "}")
		if starts {
			indent := next.offset - strings.LastIndexByte(f.Text[:next.offset], '\n') - 1
			for len(blocks) > 0 && blocks[len(blocks)-1].indent >= indent {
				blocks = blocks[:len(blocks)-1]
			}
			_, end := t.line(i)
			guarded := len(blocks) > 0 && blocks[len(blocks)-1].guarded || oneOf(t.code(i), "try", "except") ||
				t.code(i) == "if" && t.holds(i, end, "TYPE_CHECKING") && t.code(i+1) != "not" ||
				t.code(i) == "with" && t.holds(i, end, "suppress", "raises", "assertRaises")
			blocks = append(blocks, block{indent, guarded})
			if indent == 0 && !decorated {
				f.pythonFunction(t, i)
			}
			decorated = t.code(i) == "@"
		}
		if next.kind != word {
			continue
		}
		switch next.text {
		case "import", "from":
			if next.parent < 0 && len(blocks) > 0 && (starts || oneOf(t.code(i-1), ":", ";")) {
				f.pythonImport(t, i, Import{Offset: next.offset, Optional: blocks[len(blocks)-1].guarded, Deferred: len(blocks) > 1 || !starts})
			}
		case "environ", "getenv":
			f.pythonVariable(t, i, len(blocks) > 0 && blocks[len(blocks)-1].guarded)
		case "import_module", "__import__", "iter_modules", "walk_packages", "spec_from_file_location":
			f.Loader = true
		case "globals", "modules":
			f.Reflective = f.Reflective || t.code(i+1) == "(" || t.spell(i+1, "[", "__name__")
		}
	}
}

func (f *File) pythonFunction(t *tokens, i int) {
	if t.code(i) == "async" {
		i++
	}
	if name := t.at(i + 1); t.code(i) == "def" && name.kind == word && !strings.HasSuffix(name.text, "__") {
		f.Functions = append(f.Functions, Function{name.text, name.offset, name.text[0] != '_'})
	}
}

func (f *File) pythonImport(t *tokens, i int, common Import) {
	from := t.code(i) == "from"
	var name strings.Builder
	var names []string
	for i++; ; i++ {
		next := t.at(i)
		ended := next.kind >= literal || next.text == ";" || next.text == ":" || next.lineStart && next.parent < 0
		switch {
		case ended || next.text == ",":
			if name.Len() > 0 {
				names = append(names, name.String())
			}
			name.Reset()
		case next.text == "import":
			common.Path = name.String()
			name.Reset()
		case next.text == "as":
			i++
		case next.text != "(" && next.text != ")":
			name.WriteString(next.text)
		}
		if ended {
			break
		}
	}
	if from && common.Path != "" {
		common.Names = names
		f.Imports = append(f.Imports, common)
	} else if !from {
		for _, common.Path = range names {
			f.Imports = append(f.Imports, common)
		}
	}
}

func (f *File) pythonVariable(t *tokens, i int, guarded bool) {
	start := i
	if t.spell(i-2, "os", ".") {
		start -= 2
	} else if t.code(i-1) == "." {
		return // such as a WSGI request's
	}
	name := i + 2
	if t.code(i+1) == "." {
		name += 2
	}
	switch call := t.code(name - 2); {
	case t.code(start-1) == "in" && t.at(start-2).kind == literal:
		f.addVariable(t, start-2, Optional)
	case !t.argument(name):
	case call == "setdefault":
		f.addVariable(t, name, Assigned)
	case t.code(name+1) == "," && t.code(name+2) != ")", guarded:
		f.addVariable(t, name, Optional)
	case t.code(name-1) == "[" && t.code(name+2) == "=":
		f.addVariable(t, name, Assigned)
	case t.code(name-1) == "[":
		f.addVariable(t, name, Required)
	case call == "get" || call == "getenv":
		f.addVariable(t, name, t.useOf(start, name+2))
	}
}
