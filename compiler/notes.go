package compiler

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// IntentIn reads the lists that a Markdown text has under the headings "Objectives",
// "Trade-offs", "Human in the loop" and "Hard limits". It reads nothing that agents may
// decide alone, since such a text may only make the intent stricter.
func IntentIn(markdown string) (intent Intent) {
	lines := withHashHeadings(shownLines(markdown))
	intent.Objectives = listUnder(lines, "objectives")
	for _, text := range listUnder(lines, "tradeoff") {
		intent.TradeOffs = append(intent.TradeOffs, TradeOff{Decision: text})
	}
	for _, text := range listUnder(lines, "humanin") {
		intent.Delegation.HumanInLoop = append(intent.Delegation.HumanInLoop, Boundary{Name: text})
	}
	for _, text := range listUnder(lines, "hardlimit") {
		intent.HardLimits = append(intent.HardLimits, HardLimit{Text: text})
	}
	return intent
}

var listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?`) })

// listUnder returns the list items in each section whose heading's letters begin with
// topic. What is indented under an item, or follows it with no blank line, is a part of it.
func listUnder(lines []string, topic string) (items []string) {
	var item []string
	end := func() {
		if len(item) > 0 {
			items, item = append(items, strings.Join(item, " ")), nil
		}
	}
	// section is the level of the topic's heading, or 0 outside it.
	section, indent, afterBlank := 0, 0, false
	for _, line := range lines {
		text := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " \t"))
		switch level := headingLevel(text); {
		case text == "":
		case len(item) > 0 && depth > indent:
			item = append(item, text)
		case level > 0:
			if end(); level <= section {
				section = 0
			}
			if section == 0 && strings.HasPrefix(lettersOf(text)+"s", topic) { // the singular counts, and "Objective-C" does not
				section = level
			}
		case section == 0:
		case listMarker().MatchString(text):
			end()
			item, indent = []string{text[len(listMarker().FindString(text)):]}, depth
		case len(item) > 0 && !afterBlank:
			item = append(item, text)
		default:
			end()
		}
		afterBlank = text == ""
	}
	end()
	return items
}

// headingLevel takes a short line that ends in a colon, or is all bold, for the lowest
// kind of heading. It is 0 for other lines.
func headingLevel(text string) int {
	const label, longestLabel = 7, 40
	if title := strings.TrimLeft(text, "#"); title != text && strings.HasPrefix(title, " ") {
		return len(text) - len(title)
	}
	bold := strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**")
	if len(text) <= longestLabel && (bold || strings.HasSuffix(text, ":") && !listMarker().MatchString(text)) {
		return label
	}
	return 0
}

// shownLines returns the lines outside code blocks and comments.
func shownLines(markdown string) (lines []string) {
	fence, inComment := "", false
	toLastClose := strings.LastIndex(markdown, "-->") // a comment that is never closed hides nothing
	for line := range strings.Lines(markdown) {
		switch text := strings.TrimSpace(line); {
		case inComment || fence == "" && strings.HasPrefix(text, "<!--") && toLastClose >= 0:
			inComment = !strings.Contains(text, "-->")
		case fence == "" && (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) && !strings.Contains(strings.TrimLeft(text, "`"), "`"):
			fence = strings.TrimSuffix(text, strings.TrimLeft(text, text[:1]))
		case fence == "":
			lines = append(lines, line)
		case strings.HasPrefix(text, fence):
			fence = ""
		}
		toLastClose -= len(line)
	}
	return lines
}

// withHashHeadings rewrites underlined headings, and blanks out horizontal rules.
func withHashHeadings(lines []string) []string {
	isBlank := func(i int) bool { return i < 0 || strings.TrimSpace(lines[i]) == "" }
	for i, line := range lines {
		marks := strings.Join(strings.Fields(line), "")
		if len(marks) < 3 || !strings.ContainsAny(marks[:1], "=-*_") || strings.Trim(marks, marks[:1]) != "" {
			continue
		}
		lines[i] = ""
		if isBlank(i-1) || !isBlank(i-2) || strings.ContainsAny(lines[i-1][:1], "# \t") || listMarker().MatchString(lines[i-1]) {
			continue
		}
		switch marks[0] {
		case '=':
			lines[i-1] = "# " + lines[i-1]
		case '-':
			lines[i-1] = "## " + lines[i-1]
		}
	}
	return lines
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
