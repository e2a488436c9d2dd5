package compiler

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/conductor/conductor/lang"
)

// merged returns the value of an attribute that is fixed at compile time, with
// a map merged by key into the map that it overrode. A schema is given for an
// attribute that has none of its own. After an error the value is unknown.
func (s scope) merged(attr *lang.Attr, schema *lang.AttrSchema) cty.Value {
	result := cty.DynamicVal
	for _, layer := range attr.History() {
		if schema != nil {
			typed := *layer
			typed.Schema = schema
			layer = &typed
		}
		value, ok := s.nullable(layer)
		if ok && isMap(result) && isMap(value) {
			entries := map[string]cty.Value{}
			maps.Copy(entries, result.AsValueMap())
			maps.Copy(entries, value.AsValueMap())
			if value = cty.ObjectVal(entries); schema != nil {
				value, _ = conform(value, schema.Type) // both parts conform
			}
		}
		result = value
	}
	return result
}

func isMap(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && (value.Type().IsMapType() || value.Type().IsObjectType())
}
