package expr

import (
	"fmt"
	"math/big"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// bounded guards a function whose result can be far larger than its arguments.
// predict sizes the result without making it, from arguments that are all known.
func bounded(inner function.Function, predict func(args []cty.Value) int) function.Function {
	return function.New(&function.Spec{
		Params:   inner.Params(),
		VarParam: inner.VarParam(),
		Type:     inner.ReturnTypeForValues,
		Impl: func(args []cty.Value, resultType cty.Type) (cty.Value, error) {
			if !cty.TupleVal(args).IsWhollyKnown() {
				return cty.UnknownVal(resultType), nil
			}
			if predict(args) > MaxExpansion {
				return cty.NilVal, fmt.Errorf("the result would pass the limit of %d MiB of values in one expression", MaxExpansion>>20)
			}
			return inner.Call(args)
		},
	})
}

func joinSize(args []cty.Value) (bytes int) {
	for _, list := range args[1:] {
		bytes += list.LengthInt() * len(args[0].AsString())
	}
	return bytes
}

func replaceSize(args []cty.Value) int {
	return strings.Count(args[0].AsString(), args[1].AsString()) * len(args[2].AsString())
}

func splitSize(args []cty.Value) int {
	return strings.Count(args[1].AsString(), args[0].AsString()) * valueSize
}

// formatVerb captures a verb's width, precision, argument number and letter.
var formatVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([a-zA-Z%])`)
})

func formatSize(args []cty.Value) (bytes int) {
	const tooLarge = MaxExpansion + 1
	atoi := func(digits string) int {
		number, _ := strconv.Atoi(digits) // the largest int, for too many digits
		return min(number, tooLarge)
	}
	next := 1
	for rest := args[0].AsString(); bytes < tooLarge; {
		verb := formatVerb().FindStringSubmatch(rest)
		if verb == nil {
			break
		}
		_, rest, _ = strings.Cut(rest, verb[0])
		if verb[4] == "%" {
			continue
		}
		if verb[3] != "" {
			next = atoi(verb[3])
		}
		if next < 1 || next >= len(args) {
			break // format reports it
		}
		if strings.ContainsAny(verb[4], "bdoxXeEfgG") && spellsHugeNumber(args[next]) {
			return tooLarge
		}
		var argument size
		argument.addValue(args[next])
		bytes += atoi(verb[1]) + atoi(verb[2]) + argument.total()
		next++
	}
	return bytes
}

func spellsHugeNumber(value cty.Value) bool {
	if value.Type() != cty.String || value.IsNull() {
		return false
	}
	if len(value.AsString()) > maxExponent {
		return true
	}
	number, ok := new(big.Float).SetString(value.AsString())
	return ok && !inRange(number)
}

func formatListSize(args []cty.Value) (bytes int) {
	lists, count := make([][]cty.Value, len(args)), 1
	for i, arg := range args {
		if t := arg.Type(); !arg.IsNull() && (isList(t) || t.IsSetType()) {
			lists[i] = arg.AsValueSlice()
			count = max(count, len(lists[i]))
		}
	}
	row := slices.Clone(args)
	for at := 0; at < count && bytes <= MaxExpansion; at++ {
		for i, list := range lists {
			if at < len(list) {
				row[i] = list[at]
			}
		}
		bytes += len(args[0].AsString()) + len(args) + formatSize(row)
	}
	return bytes
}

func indentSize(args []cty.Value) int {
	spaces, _ := args[0].AsBigFloat().Int64()
	return int(min(spaces, MaxExpansion+1)) * (1 + strings.Count(args[1].AsString(), "\n"))
}

// regexSize charges for the search too, which may follow every state of the pattern at
// every byte, and for groups, which may each hold the whole text.
func regexSize(args []cty.Value) int {
	parsed, err := syntax.Parse(args[0].AsString(), syntax.Perl)
	if err != nil {
		return 0 // regex reports it
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return len(program.Inst) * (1 + parsed.MaxCap()) * len(args[1].AsString()) / 4
}

// regexAllSize allows for a match at every byte, each found by a search of all the rest.
func regexAllSize(args []cty.Value) int {
	length := len(args[1].AsString())
	groups := 1 + strings.Count(args[0].AsString(), "(")
	return min(regexSize(args), MaxExpansion+1)*(1+length/1024) + length*groups*valueSize
}
