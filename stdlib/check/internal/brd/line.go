package brd

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// line is a line of Markdown with its markers taken off.
type line struct {
	number, indent int
	// level is a heading's, and otherwise 0.
	level int
	// text is as written, and plain lacks emphasis too.
	text, plain                 string
	item, checkbox, row, fenced bool
	// follows is set when no blank line comes before it.
	follows bool
	// columns has the names of a row's columns, if its table gives them.
	columns []string
}

type patterns struct {
	comment, heading, item, rule, id, leadingID, foreignID, label, criterion, withdrawn *regexp.Regexp
}

const idPattern = `(?i:REQ)[-_ ‐‑–]?(\d{1,9})`

var syntax = sync.OnceValue(func() patterns {
	return patterns{
		comment:   regexp.MustCompile(`(?ms)^[ \t]*<!--.*?-->`),
		heading:   regexp.MustCompile(`^(#{1,6})\s*(?:\d+(?:\.\d+)*\.?\s+)?(.*?)(?:\s+#+)?$`),
		item:      regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s+(\[[ xX]\]\s+)?`),
		rule:      regexp.MustCompile(`^[-=*_|: ]{3,}$`),
		id:        regexp.MustCompile(`\b` + idPattern),
		leadingID: regexp.MustCompile(`^(?i:requirement:? )?[\[(]?` + idPattern + `[\])]?(?:$|(\s*[:|–—]|\s+-|\.)(?:\s+|$)|[:–—]|\s+)`),
		foreignID: regexp.MustCompile(`^\[?(?:REQ|N?FR|SEC|SR|BR)(?:-[A-Z]+)*-[A-Z]?\d[\w.-]*`),
		label:     regexp.MustCompile(`^([A-Za-z][A-Za-z -]{0,30}?)(?:\s*\([^)]*\))?\s*(?:[:|]\s*(.*))?$`),
		criterion: regexp.MustCompile(`^(?:AC[- ]?\d|(?:Given|Scenario)\b)`),
		withdrawn: regexp.MustCompile(`(?i)[(\[]withdrawn\b|(?:^|[-–—] |status: )withdrawn(?:$|[:.,;]| [-–—(])`),
	}
})

var emphasis = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("**", "", "__", "", "~~", "", "`", "") })

// linesOf leaves out blank lines, rules, comments and the fences around code.
func linesOf(text string) (lines []line) {
	is := syntax()
	text = is.comment.ReplaceAllStringFunc(text, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
	fence, follows := "", false
	var columns []string
	for i, raw := range strings.Split(text, "\n") {
		raw = strings.ReplaceAll(strings.ReplaceAll(raw, "\t", "    "), "\u00a0", " ")
		rest := strings.TrimLeft(raw, " >")
		l := line{number: i + 1, indent: len(raw) - len(rest), text: strings.TrimSpace(rest), fenced: fence != "", follows: follows}
		follows = false
		switch {
		case l.text == "":
			continue
		case l.fenced && strings.HasPrefix(l.text, fence):
			fence = ""
			continue
		case l.fenced:
		case strings.HasPrefix(l.text, "~~~"), strings.HasPrefix(l.text, "```") && !strings.Contains(strings.TrimLeft(l.text, "`"), "`"):
			fence = l.text[:len(l.text)-len(strings.TrimLeft(l.text, l.text[:1]))]
			continue
		case is.rule.MatchString(l.text):
			if last := len(lines) - 1; l.follows && lines[last].row {
				columns, lines = cellsOf(strings.ToLower(lines[last].plain)), lines[:last]
			} else if l.follows && !lines[last].item && !lines[last].follows && strings.Trim(l.text, "=-") == "" {
				lines[last].level = cmp.Or(lines[last].level, 1+strings.Count(l.text[:1], "-"))
			}
			continue
		default:
			l.takeMarkers()
		}
		if !l.row {
			columns = nil
		}
		l.columns = columns
		lines, follows = append(lines, l), true
	}
	return lines
}

func (l *line) takeMarkers() {
	if match := syntax().heading.FindStringSubmatch(l.text); match != nil {
		l.level, l.text = len(match[1]), match[2]
	} else if match := syntax().item.FindStringSubmatch(l.text); match != nil {
		l.item, l.checkbox, l.text = true, match[1] != "", l.text[len(match[0]):]
	} else if l.row = l.text[0] == '|'; l.row {
		l.text = strings.Trim(l.text, "| ")
	}
	l.plain = strings.Join(strings.Fields(emphasis().Replace(l.text)), " ")
	if mark := l.plain[:min(1, len(l.plain))]; mark == "*" || mark == "_" {
		l.plain = strings.Replace(l.plain, mark, "", 2)
	}
}

func cellsOf(row string) (cells []string) {
	for cell := range strings.SplitSeq(strings.ReplaceAll(row, `\|`, "\x00"), "|") {
		cells = append(cells, strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|")))
	}
	return cells
}

// isTitle reports whether the line is a heading, or a paragraph in bold.
func (l line) isTitle() bool {
	return l.level > 0 || !l.item && !l.fenced && !l.follows && strings.HasPrefix(l.text, "**") && strings.HasSuffix(l.text, "**")
}

// label reads "Name: value", and a name that stands alone. The name is in small letters.
func (l line) label() (name, value string) {
	if match := syntax().label.FindStringSubmatch(l.plain); match != nil {
		return strings.ToLower(match[1]), match[2]
	}
	return "", ""
}

// canonical makes one id of REQ-7, req_07 and REQ-007.
func canonical(digits string) string {
	number, _ := strconv.Atoi(digits) // the pattern allows nine digits at most
	return fmt.Sprintf("REQ-%03d", number)
}

// IDsIn returns the ids that a text mentions.
func IDsIn(text string) (ids []string) {
	for _, match := range syntax().id.FindAllStringSubmatch(text, -1) {
		ids = append(ids, canonical(match[1]))
	}
	return ids
}

// CompareIDs puts REQ-999 before REQ-1000.
func CompareIDs(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
