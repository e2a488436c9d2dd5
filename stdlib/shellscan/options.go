package shellscan

import (
	"slices"
	"strings"
)

// Option is one option of a command, with its dashes. A cluster such as -uf gives two.
type Option struct{ Name, Value string }

// Options are a command's arguments, sorted out.
type Options struct {
	Given    []Option
	Operands []string
}

// Parse reads arguments as getopt does. The valued options take a value, and any
// other is taken to have none, unless it is given after "=".
func Parse(args []string, valued ...string) (options Options) {
	for len(args) > 0 {
		var ended bool
		if args, ended = options.take(args, valued); ended {
			options.Operands = append(options.Operands, args...)
			break
		} else if len(args) > 0 {
			options.Operands, args = append(options.Operands, args[0]), args[1:]
		}
	}
	return options
}

// Leading is Parse for a program whose options end at the first operand.
func Leading(args []string, valued ...string) (options Options, rest []string) {
	rest, _ = options.take(args, valued)
	return options, rest
}

// take reads up to the next operand. It reports whether "--" ended the options.
func (o *Options) take(args, valued []string) (rest []string, ended bool) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0]
		if args = args[1:]; word == "--" {
			return args, true
		}
		name, value, hasValue := strings.Cut(word, "=")
		if word[1] != '-' && !slices.Contains(valued, word) {
			for word = word[1:]; len(word) > 1 && word[1] != '=' && !slices.Contains(valued, "-"+word[:1]); word = word[1:] {
				o.Given = append(o.Given, Option{Name: "-" + word[:1]})
			}
			name, value, hasValue = "-"+word[:1], strings.TrimPrefix(word[1:], "="), len(word) > 1
		}
		if !hasValue && len(args) > 0 && slices.Contains(valued, name) {
			value, args = args[0], args[1:]
		}
		o.Given = append(o.Given, Option{name, value})
	}
	return args, false
}

// Has reports whether any of the named options was given.
func (o Options) Has(names ...string) bool { return len(o.Values(names...)) > 0 }

// Values returns the values of the named options, in order.
func (o Options) Values(names ...string) (values []string) {
	for _, option := range o.Given {
		if slices.Contains(names, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

// Value returns the last of the Values, or "".
func (o Options) Value(names ...string) (value string) {
	for _, value = range o.Values(names...) { //nolint:revive // the last one stays
	}
	return value
}

// Operand returns the operand at an index, or "".
func (o Options) Operand(index int) string {
	if index < len(o.Operands) {
		return o.Operands[index]
	}
	return ""
}
