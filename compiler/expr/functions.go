package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/conductor/conductor/lang"
)

// Functions returns all that a policy can call, each with its description. They
// are pure: `file` and `installed` read from files, the policy's pinned sources.
func Functions(files map[string]string) map[string]function.Function {
	functions := map[string]function.Function{
		"coalesce":     described(stdlib.CoalesceFunc, "The first value that is not null."),
		"concat":       described(stdlib.ConcatFunc, "The lists, end to end."),
		"contains":     described(stdlib.ContainsFunc, "Whether the list has the value."),
		"distinct":     distinctFunction(),
		"file":         fileFunction(files),
		"flatten":      described(stdlib.FlattenFunc, "The list, with each list inside it replaced by its items."),
		"format":       described(bounded(stdlib.FormatFunc, formatSize), "The text with verbs such as `%s`, `%q`, `%d` and `%.2f` filled in from the arguments."),
		"installed":    installedFunction(strings.Fields(files[lang.InstalledFile])),
		"join":         described(bounded(stdlib.JoinFunc, joinSize), "The strings of the lists, with the separator between them."),
		"jsonencode":   described(stdlib.JSONEncodeFunc, "The value as JSON."),
		"keys":         described(stdlib.KeysFunc, "The keys of a map, in alphabetical order."),
		"length":       lengthFunction(),
		"lookup":       described(stdlib.LookupFunc, "The map's value for the key, or the default if it has none."),
		"lower":        described(stdlib.LowerFunc, "The text in lower case."),
		"max":          described(stdlib.MaxFunc, "The largest of the numbers."),
		"min":          described(stdlib.MinFunc, "The smallest of the numbers."),
		"replace":      described(bounded(stdlib.ReplaceFunc, replaceSize), "The text with every occurrence of a plain substring replaced."),
		"split":        described(bounded(stdlib.SplitFunc, splitSize), "The parts of the text between separators."),
		"trimspace":    described(stdlib.TrimSpaceFunc, "The text without white space at either end."),
		"upper":        described(stdlib.UpperFunc, "The text in upper case."),
		"values":       described(stdlib.ValuesFunc, "The values of a map, in the order of its keys."),
		"templatefile": templateFunction(),
	}
	maps.Copy(functions, library())
	return functions
}

func described(f function.Function, description string) function.Function {
	return f.WithNewDescriptions(description, make([]string, len(f.Params())))
}

// distinctFunction takes linear time, where cty's compares every pair.
func distinctFunction() function.Function {
	return function.New(&function.Spec{
		Description: "The list without its repeats.",
		Params:      stdlib.DistinctFunc.Params(),
		Type:        stdlib.DistinctFunc.ReturnTypeForValues,
		Impl: func(args []cty.Value, listType cty.Type) (cty.Value, error) {
			if !args[0].IsWhollyKnown() {
				return cty.UnknownVal(listType), nil
			}
			var kept []cty.Value
			seen := map[string]bool{}
			for _, item := range args[0].Elements() {
				if key := item.GoString(); !seen[key] {
					seen[key] = true
					kept = append(kept, item)
				}
			}
			if len(kept) == 0 {
				return args[0], nil
			}
			return cty.ListVal(kept), nil
		},
	})
}

// lengthFunction also takes what cty's refuses: a string, and a map written as { a = 1 }.
func lengthFunction() function.Function {
	return function.New(&function.Spec{
		Description: "How many items a list or map has, or how many characters a string has.",
		Params:      []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType, AllowDynamicType: true}},
		Type: func(args []cty.Value) (cty.Type, error) {
			if t := args[0].Type(); t == cty.Number || t == cty.Bool {
				return cty.NilType, function.NewArgErrorf(0, "%s has no length", Describe(t))
			}
			return cty.Number, nil
		},
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			switch t := args[0].Type(); {
			case t == cty.String:
				return stdlib.Strlen(args[0])
			case t.IsObjectType():
				return cty.NumberIntVal(int64(len(t.AttributeTypes()))), nil
			}
			return args[0].Length(), nil
		},
	})
}

func fileFunction(files map[string]string) function.Function {
	return function.New(&function.Spec{
		Description: "The text of a file, which is pinned with the policy. The path is a plain string, from the folder of the file that calls it.",
		Params:      []function.Parameter{{Name: "path", Type: cty.String}},
		Type:        function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.StringVal(files[args[0].AsString()]), nil
		},
	})
}

// templateFunction is left only to make a string: the loader has put the template in its second argument.
func templateFunction() function.Function {
	return function.New(&function.Spec{
		Description: "The text of a template, which is pinned like `file`, and can read only the values that it is given, as in `{ name = var.name }`.",
		Params:      []function.Parameter{{Name: "path", Type: cty.String}, {Name: "values", Type: cty.String}},
		Type:        function.StaticReturnType(cty.String),
		Impl:        func(args []cty.Value, _ cty.Type) (cty.Value, error) { return args[1], nil },
	})
}

func installedFunction(kinds []string) function.Function {
	return function.New(&function.Spec{
		Description: "Whether this machine has the CLI of a kind of executor, and seems to be logged in. The answer is pinned with the policy.",
		Params:      []function.Parameter{{Name: "kind", Type: cty.String}},
		Type:        function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(slices.Contains(kinds, args[0].AsString())), nil
		},
	})
}
