package resource

import (
	"maps"
	"slices"
)

// Settle fills in what a plan does not know of the resource from the same resource in source, and takes its place.
func (r *Resource) Settle(code *Resource) {
	r.Value = r.over(code.Value)
	r.Place = code.Place
	r.Code = code.Code
	r.IsOutline = code.IsOutline
}

// over returns the value, with each part that awaits the apply taken from another where that has one.
func (v Value) over(code Value) Value {
	items, isList := v.data.([]any)
	written, _ := code.data.([]any)
	_, isMap := v.data.(map[string]any)
	switch {
	case code.data == nil || !marksAnything(v.unknown):
		return v
	case v.AwaitsApply():
		return code
	case isMap:
		return v.fieldsOver(code)
	case isList && len(items) == 1 && len(code.SensitiveItems()) == 1:
		item := v.item(0).over(code.SensitiveItems()[0])
		return Value{[]any{item.data}, []any{item.unknown}, []any{item.sensitive}}
	case isList && len(items) == len(written):
		return code // it may be a set, whose items are in another order
	}
	return v
}

func (v Value) fieldsOver(code Value) Value {
	data, unknown, sensitive := map[string]any{}, map[string]any{}, map[string]any{}
	known, _ := v.data.(map[string]any)
	awaited, _ := v.unknown.(map[string]any)
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(awaited)) {
		field := v.field(key).over(code.field(key))
		data[key], unknown[key], sensitive[key] = field.data, field.unknown, field.sensitive
	}
	if v.IsSensitive() {
		return Value{data, unknown, true}
	}
	return Value{data, unknown, sensitive}
}

func marksAnything(tree any) bool {
	switch tree := tree.(type) {
	case []any:
		return slices.ContainsFunc(tree, marksAnything)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(tree)), marksAnything)
	}
	return tree == true
}
