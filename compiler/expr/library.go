package expr

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/conductor/conductor/lang"
)

// library has the functions that are the same for every policy, under Terraform's names.
var library = sync.OnceValue(func() map[string]function.Function {
	return map[string]function.Function{
		"abs":             described(stdlib.AbsoluteFunc, "The number without its sign."),
		"alltrue":         truthFunction(true, "Whether every item of the list is true."),
		"anytrue":         truthFunction(false, "Whether some item of the list is true."),
		"base64decode":    textFunction(decodeBase64, "The UTF-8 text that the Base64 spells."),
		"base64encode":    textFunction(total(encodeBase64), "The text in Base64."),
		"basename":        textFunction(total(path.Base), "The last name of a path with `/` between folders."),
		"can":             described(tryfunc.CanFunc, "Whether the expression has a value, and not an error."),
		"ceil":            described(stdlib.CeilFunc, "The number, rounded up."),
		"chomp":           textFunction(total(func(text string) string { return strings.TrimRight(text, "\r\n") }), "The text without the line ends that end it."),
		"chunklist":       described(stdlib.ChunklistFunc, "The list, cut into lists of that size."),
		"coalescelist":    described(stdlib.CoalesceListFunc, "The first list that is not empty."),
		"compact":         described(stdlib.CompactFunc, "The strings of the list that are not empty."),
		"dirname":         textFunction(total(path.Dir), "A path with `/` between folders, without its last name."),
		"element":         described(stdlib.ElementFunc, "The item at the index, counting round the list."),
		"endswith":        testFunction(strings.HasSuffix, "Whether the text ends with the part."),
		"floor":           described(stdlib.FloorFunc, "The number, rounded down."),
		"formatlist":      described(bounded(stdlib.FormatListFunc, formatListSize), "`format`, once for each item of the lists among the arguments."),
		"indent":          described(bounded(stdlib.IndentFunc, indentSize), "The text with that many spaces before each line but the first."),
		"index":           indexFunction(),
		"jsondecode":      jsonDecodeFunction(),
		"merge":           described(stdlib.MergeFunc, "The maps as one. For a key that several have, the last wins."),
		"one":             oneFunction(),
		"range":           described(stdlib.RangeFunc, "Up to 1,024 numbers: `range(LIMIT)`, `range(START, LIMIT)` or `range(START, LIMIT, STEP)`."),
		"regex":           described(bounded(stdlib.RegexFunc, regexSize), "The first match of an RE2 pattern, or its groups. No match is an error."),
		"regexall":        described(bounded(stdlib.RegexAllFunc, regexAllSize), "Every match of an RE2 pattern, or the groups of each."),
		"reverse":         described(stdlib.ReverseListFunc, "The list, last item first."),
		"setintersection": described(stdlib.SetIntersectionFunc, "The items that all the sets have."),
		"setsubtract":     described(stdlib.SetSubtractFunc, "The items of the first set that the second lacks."),
		"setunion":        described(stdlib.SetUnionFunc, "The items that any of the sets has."),
		"sha256":          textFunction(total(func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }), "The SHA-256 of the text, in hexadecimal."),
		"signum":          described(stdlib.SignumFunc, "-1, 0 or 1, by the sign of a whole number."),
		"slice":           described(stdlib.SliceFunc, "The items from the first index up to, and without, the second."),
		"sort":            described(stdlib.SortFunc, "The strings in alphabetical order."),
		"startswith":      testFunction(strings.HasPrefix, "Whether the text starts with the part."),
		"strcontains":     testFunction(strings.Contains, "Whether the text has the part."),
		"strrev":          described(stdlib.ReverseFunc, "The text, last character first."),
		"substr":          described(stdlib.SubstrFunc, "That many characters from the offset, or for -1 all the rest."),
		"sum":             sumFunction(),
		"title":           described(stdlib.TitleFunc, "The text with each word's first letter in upper case."),
		"tobool":          described(stdlib.MakeToFunc(cty.Bool), "The value as true or false."),
		"tolist":          described(stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "The value as a list."),
		"tomap":           described(stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)), "The value as a map."),
		"tonumber":        described(stdlib.MakeToFunc(cty.Number), "The value as a number."),
		"toset":           described(stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)), "The value as a set, which is sorted and has no repeats."),
		"tostring":        described(stdlib.MakeToFunc(cty.String), "The value as a string."),
		"trim":            described(stdlib.TrimFunc, "The text without any of those characters at either end."),
		"trimprefix":      described(stdlib.TrimPrefixFunc, "The text without the prefix, if it starts with it."),
		"trimsuffix":      described(stdlib.TrimSuffixFunc, "The text without the suffix, if it ends with it."),
		"try":             described(tryfunc.TryFunc, "The first of the expressions that has a value, and not an error."),
		"urlencode":       textFunction(total(url.QueryEscape), "The text, escaped for the query of a URL."),
		"zipmap":          described(stdlib.ZipmapFunc, "A map of the keys to the values in the same places."),
	}
})

// simple makes a function that is called only with arguments that are wholly known.
func simple(description string, result cty.Type, impl func(args []cty.Value) (cty.Value, error), params ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Description: description, Params: params, Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !cty.TupleVal(args).IsWhollyKnown() {
				return cty.UnknownVal(result), nil
			}
			return impl(args)
		},
	})
}

func param(name string, t cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: t}
}

func total(change func(string) string) func(string) (string, error) {
	return func(text string) (string, error) { return change(text), nil }
}

func textFunction(change func(string) (string, error), description string) function.Function {
	return simple(description, cty.String, func(args []cty.Value) (cty.Value, error) {
		text, err := change(args[0].AsString())
		return cty.StringVal(text), err
	}, param("text", cty.String))
}

func encodeBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func decodeBase64(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(data) {
		return "", errors.New("it is not the Base64 of UTF-8 text")
	}
	return string(data), nil
}

func testFunction(holds func(text, part string) bool, description string) function.Function {
	return simple(description, cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, param("text", cty.String), param("part", cty.String))
}

func truthFunction(all bool, description string) function.Function {
	return simple(description, cty.Bool, func(args []cty.Value) (cty.Value, error) {
		exception := slices.ContainsFunc(args[0].AsValueSlice(), func(item cty.Value) bool { return item.RawEquals(cty.True) != all })
		return cty.BoolVal(exception != all), nil
	}, param("list", cty.List(cty.Bool)))
}

func sumFunction() function.Function {
	return simple("The numbers of the list, added up.", cty.Number, func(args []cty.Value) (cty.Value, error) {
		sum := cty.Zero
		for _, item := range args[0].Elements() {
			if item.IsNull() || !inRange(item.AsBigFloat()) {
				return cty.NilVal, errors.New("an item is null, or out of range")
			}
			sum = sum.Add(item)
		}
		return sum, nil
	}, param("list", cty.List(cty.Number)))
}

func indexFunction() function.Function {
	return simple("The index of the first item that equals the value. None is an error.", cty.Number, func(args []cty.Value) (cty.Value, error) {
		if at := slices.IndexFunc(args[0].AsValueSlice(), args[1].RawEquals); at >= 0 {
			return cty.NumberIntVal(int64(at)), nil
		}
		return cty.NilVal, errors.New("the list does not have the value")
	}, param("list", cty.List(cty.DynamicPseudoType)), param("value", cty.DynamicPseudoType))
}

func oneFunction() function.Function {
	return simple("The only item of the list, or null if it is empty.", cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		items := append(args[0].AsValueSlice(), cty.NullVal(cty.DynamicPseudoType))
		if len(items) > 2 {
			return cty.NilVal, errors.New("the list has more than one item")
		}
		return items[0], nil
	}, param("list", cty.List(cty.DynamicPseudoType)))
}

func jsonDecodeFunction() function.Function {
	return bounded(simple("", cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		return lang.DecodeJSON(args[0].AsString())
	}, param("text", cty.String)), func(args []cty.Value) int {
		return strings.Count(args[0].AsString(), ",") * valueSize
	}).WithNewDescriptions("The value that the JSON spells.", []string{""})
}
