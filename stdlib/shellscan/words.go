package shellscan

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// substitutedFile begins the name that <(…) gives, and what the file holds follows.
const substitutedFile = Unknown + "<"

// split marks where an unquoted expansion parts a word in two.
const split = "\x00"

// Words splits a line as a shell would. It returns nil if the line holds more than words.
func Words(line string) []string {
	if len(line) > maxScript {
		return nil
	}
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil
		}
		words = append(words, word)
	}
	return (&Scanner{Visit: func(Command) {}}).start(Unknown, nil).fields(words)
}

// fields expands words as the arguments of a command.
func (sh *shell) fields(words []*syntax.Word) (fields []string) {
	for _, word := range words {
		text := sh.expand(word.Parts, false)
		if !strings.Contains(text, split) {
			fields = append(fields, text)
			continue
		}
		fields = append(fields, strings.FieldsFunc(text, func(r rune) bool { return r == 0 })...)
	}
	return fields
}

// text expands a word that stays whole.
func (sh *shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.TrimSpace(strings.ReplaceAll(sh.expand(word.Parts, false), split, " "))
}

func (sh *shell) document(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	} else if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return redirect.Hdoc.Lit() // a quoted delimiter keeps the text as it is
	}
	return sh.expand(redirect.Hdoc.Parts, true)
}

func (sh *shell) expand(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	expansion := func(value string) string {
		if quoted {
			return value
		}
		return strings.Join(strings.Fields(value), split) + strings.Repeat(split, 1-min(1, len(value)))
	}
	for i, part := range parts {
		value := Unknown
		switch part := part.(type) {
		case *syntax.Lit:
			value = unescape(part.Value, quoted)
			if i == 0 && !quoted && strings.HasPrefix(part.Value+"/", "~/") {
				value = sh.lookUp("HOME") + value[1:]
			}
		case *syntax.SglQuoted:
			if value = part.Value; part.Dollar {
				value = decodeEscapes(value)
			}
		case *syntax.DblQuoted:
			value = sh.expand(part.Parts, true)
		case *syntax.ParamExp:
			value = expansion(sh.parameter(part))
		case *syntax.CmdSubst:
			value = expansion(strings.TrimRight(sh.fork().statements(part.Stmts, ""), "\n"))
		case *syntax.ProcSubst:
			value = substitutedFile + sh.fork().statements(part.Stmts, "")
		default:
			sh.within(part)
		}
		if !sh.spend(len(value)) {
			return Unknown
		}
		text.WriteString(value)
	}
	return text.String()
}

func (sh *shell) parameter(parameter *syntax.ParamExp) string {
	if parameter.Param == nil || parameter.Excl || parameter.Length || parameter.Slice != nil || parameter.Repl != nil {
		sh.within(parameter)
		return Unknown
	}
	value := sh.lookUp(parameter.Param.Value)
	if parameter.Exp == nil {
		return value
	}
	switch fallback := sh.text(parameter.Exp.Word); parameter.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value == "" || value == Unknown {
			return fallback
		}
		return value
	default:
		return Unknown
	}
}

// lookUp gives a list, such as $@, with its items parted by split.
func (sh *shell) lookUp(name string) string {
	if value, ok := sh.vars[name]; ok {
		return value
	}
	switch n, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		return strings.Join(sh.params, split) + split
	case name == "PWD":
		return sh.dir
	case err == nil && n >= 1 && n <= len(sh.params):
		return sh.params[n-1]
	case sh.Getenv != nil && sh.Getenv(name) != "":
		return sh.Getenv(name)
	}
	return Unknown
}

func (sh *shell) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		value := sh.text(assignment.Value)
		if assignment.Array != nil {
			var items []*syntax.Word
			for _, element := range assignment.Array.Elems {
				if element.Value != nil {
					items = append(items, element.Value)
				}
			}
			value = split + strings.Join(sh.fields(items), split)
		}
		if assignment.Name == nil || assignment.Naked {
			continue
		}
		if earlier := sh.vars[assignment.Name.Value]; assignment.Append && sh.spend(len(earlier)) {
			value = earlier + split + value
		}
		sh.vars[assignment.Name.Value] = value
	}
}

func unescape(literal string, quoted bool) string {
	if !strings.Contains(literal, `\`) {
		return literal
	}
	var text strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("\"\\$`", literal[i+1]) >= 0) {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}

// decodeEscapes reads \n, \x2d and the like, as $'…' and printf do.
func decodeEscapes(text string) string {
	var decoded strings.Builder
	for text != "" {
		char, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			char, rest = rune(text[0]), text[1:]
		}
		decoded.WriteRune(char)
		text = rest
	}
	return decoded.String()
}
