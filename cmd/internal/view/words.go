package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/machine"
	"github.com/conductor/conductor/runtime/process"
)

// excerpt shortens text to one line of at most limit characters.
func excerpt(text string, limit int) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(first); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	if rest != "" {
		return strings.TrimSpace(first) + " …"
	}
	return first
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// some joins the first few items, and counts the rest.
func some(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// joined puts a dot between the parts that are not empty.
func joined(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

func duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	text := d.Round(time.Second).String()
	if trimmed, ok := strings.CutSuffix(text, "m0s"); ok {
		text = trimmed + "m"
	}
	if trimmed, ok := strings.CutSuffix(text, "h0m"); ok {
		text = trimmed + "h"
	}
	return text
}

func seconds(s float64) string { return duration(time.Duration(s * float64(time.Second))) }

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") }

func short(commit string) string { return commit[:min(len(commit), 10)] }

func budget(b machine.Budget) string {
	return fmt.Sprintf("%s, %s, %s", dollars(b.USD), count(b.Calls, "call"), duration(b.Time()))
}

// Word quotes an argument of a command that the user is to run.
func Word(text string) string { return process.ShellWord(text) }
