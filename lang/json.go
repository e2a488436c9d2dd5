package lang

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// DecodeJSON reads one JSON value in linear time, within a policy's limits on size and nesting.
func DecodeJSON(text string) (cty.Value, error) {
	if len(text) > MaxFileSize {
		return cty.NilVal, fmt.Errorf("it is over the limit of %d MiB", MaxFileSize>>20)
	}
	if !json.Valid([]byte(text)) {
		return cty.NilVal, errors.New("it is not valid JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return nextJSON(decoder, 0)
}

// nextJSON reads from text that is known to be valid.
func nextJSON(decoder *json.Decoder, depth int) (cty.Value, error) {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case bool:
		return cty.BoolVal(token), nil
	case string:
		return cty.StringVal(token), nil
	case json.Number:
		if _, err := token.Float64(); err != nil || len(token) > maxJSONNumber {
			return cty.NilVal, errors.New("it has a number that is too large or too long")
		}
		return cty.ParseNumberVal(token.String())
	}
	if depth == MaxNesting {
		return cty.NilVal, fmt.Errorf("it is nested more than %d deep", MaxNesting)
	}
	var items []cty.Value
	for decoder.More() {
		item, err := nextJSON(decoder, depth+1)
		if err != nil {
			return cty.NilVal, err
		}
		items = append(items, item)
	}
	if end, _ := decoder.Token(); end == json.Delim(']') {
		return cty.TupleVal(items), nil
	}
	fields := map[string]cty.Value{}
	for i := 0; i < len(items); i += 2 {
		fields[items[i].AsString()] = items[i+1]
	}
	return cty.ObjectVal(fields), nil
}

// maxJSONNumber leaves room for any number of a policy, written without an exponent.
const maxJSONNumber = 512
