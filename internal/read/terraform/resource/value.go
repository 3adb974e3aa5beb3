package resource

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Value is an attribute, with the two trees in which Terraform marks what of it is unknown and what is sensitive.
// One of another type than expected reads as null, since providers change their schemas.
//
// From source, text may also be unknown in part: see StandIn.
type Value struct{ data, unknown, sensitive any }

// NewValue takes the three trees as encoding/json decodes them.
func NewValue(data, unknown, sensitive any) Value { return Value{data, unknown, sensitive} }

// At follows a path of keys. It steps into a list's first item, as a block is a list of one.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		if _, isBlock := v.data.([]any); isBlock {
			v = v.item(0)
		}
		v = v.field(key)
	}
	return v
}

func (v Value) field(key string) Value {
	if v.isUnknownText() {
		return Value{unknown: true}
	}
	return v.descend(func(tree any) any {
		fields, _ := tree.(map[string]any)
		return fields[key]
	})
}

func (v Value) item(i int) Value {
	return v.descend(func(tree any) any {
		if items, _ := tree.([]any); i < len(items) {
			return items[i]
		}
		return nil
	})
}

// descend takes the same step in all three trees. A mark on the whole holds for each part.
func (v Value) descend(step func(any) any) Value {
	mark := func(tree any) any {
		if tree == true {
			return true
		}
		return step(tree)
	}
	return Value{step(v.data), mark(v.unknown), mark(v.sensitive)}
}

func (v Value) isUnknownText() bool {
	text, _ := v.data.(string)
	return cluster.IsUnknown(text)
}

// IsUnknown tells whether the value as a whole is not known before apply. A list or map may be known and hold such.
func (v Value) IsUnknown() bool { return v.unknown == true || v.isUnknownText() }

// AwaitsApply tells whether it is a plan that does not know the value, as opposed to source.
func (v Value) AwaitsApply() bool { return v.unknown == true }

// HoldsHidden tells whether the value or any part of it is hidden.
func (v Value) HoldsHidden() bool { return v.Tree().HoldsUnknown() }

// IsSensitive tells whether the value may not be printed.
func (v Value) IsSensitive() bool { return v.sensitive == true }

// IsHidden tells whether the value is unknown or may not be printed.
func (v Value) IsHidden() bool { return v.IsUnknown() || v.IsSensitive() && v.data != nil }

// IsNull tells whether the value is known to be absent.
func (v Value) IsNull() bool { return v.data == nil && !v.IsUnknown() }

// Items returns a list's items. Anything else but null, such as a hidden list, is its own only item.
func (v Value) Items() []Value {
	if v.IsHidden() {
		return []Value{v}
	}
	return v.SensitiveItems()
}

// SensitiveItems is Items that also opens a sensitive list. Its items stay sensitive.
func (v Value) SensitiveItems() []Value {
	list, isList := v.data.([]any)
	if !isList && !v.IsNull() {
		return []Value{v}
	}
	items := make([]Value, len(list))
	for i := range list {
		items[i] = v.item(i)
	}
	return items
}

// Keys returns a map's keys in order, with those whose values are unknown. A hidden map shows none.
func (v Value) Keys() []string {
	if v.IsHidden() {
		return nil
	}
	known, _ := v.data.(map[string]any)
	unknown, _ := v.unknown.(map[string]any)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(unknown))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Text returns a scalar as text, "" for null, and cluster.UnknownText for a hidden value.
func (v Value) Text() string {
	if v.IsHidden() {
		return cluster.UnknownText
	}
	return v.SensitiveText()
}

// KnownText is Text, with "" for a hidden value too.
func (v Value) KnownText() string {
	if v.IsHidden() {
		return ""
	}
	return v.Text()
}

// PartialText is Text that keeps the known parts of a text, around the stand-ins for the others.
func (v Value) PartialText() string {
	if v.IsSensitive() {
		return v.Text()
	}
	return v.SensitiveText()
}

// SensitiveText is PartialText that also opens a sensitive value. Nothing of it may be printed.
func (v Value) SensitiveText() string {
	if v.unknown == true {
		return cluster.UnknownText
	}
	switch data := v.data.(type) {
	case string:
		return data
	case bool:
		return strconv.FormatBool(data)
	case float64:
		return strconv.FormatFloat(data, 'f', -1, 64)
	}
	return ""
}

// Identity returns text that is the same for values that are sure to be the same, be they known or stand-ins.
// It is "" for null, and for a hidden value of which even that cannot be told.
func (v Value) Identity() string {
	if text := v.PartialText(); text != cluster.UnknownText {
		return text
	}
	return ""
}

// Count returns a number that is known and not negative. As in Terraform, it may be written as text.
func (v Value) Count() (int, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(v.Text()), 64)
	if err != nil || math.IsNaN(number) || number < 0 || number > math.MaxInt32 {
		return 0, false
	}
	return int(number), true
}

// Texts returns the known items of a list, and whether those are all.
func (v Value) Texts() (known []string, whole bool) {
	items := v.Items()
	for _, item := range items {
		if !item.IsHidden() {
			known = append(known, item.Text())
		}
	}
	return known, len(known) == len(items)
}

// TextMap returns the known entries of a map, and whether those are all.
func (v Value) TextMap() (known map[string]string, whole bool) {
	known = map[string]string{}
	keys := v.Keys()
	for _, key := range keys {
		if entry := v.field(key); !entry.IsHidden() && !cluster.IsUnknown(key) {
			known[key] = entry.Text()
		}
	}
	return known, len(known) == len(keys) && !v.IsHidden()
}
