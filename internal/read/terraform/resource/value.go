package resource

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Value reads a node as Terraform means it: a block is a list of one, and what is sensitive is as good as unknown.
// One of another type than expected reads as null, since providers change their schemas.
//
// From source, text may also be unknown in part: see StandIn.
type Value struct{ node *value.Node }

// NewValue takes a tree in which all under a sensitive node is marked too.
func NewValue(node *value.Node) Value { return Value{node} }

// At follows a path of keys. It steps into a list's first item.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		if items := v.node.Elements(); len(items) > 0 {
			v.node = items[0]
		}
		if v.IsUnknown() {
			return Value{&value.Node{Kind: value.Text, Text: value.UnknownText, Origin: v.node.Origin}}
		}
		field, _ := v.node.Field(key)
		v.node = field.Value
	}
	return v
}

// Origin returns where the value is written. It is zero for null, and for what only a plan has.
func (v Value) Origin() value.Origin {
	if v.IsNull() {
		return value.Origin{}
	}
	return v.node.Origin
}

// IsUnknown tells whether the value as a whole is not known before apply. A list or map may be known and hold such.
func (v Value) IsUnknown() bool { return v.node.IsUnknown() }

// AwaitsApply tells whether it is a plan that does not know the value, as opposed to source.
func (v Value) AwaitsApply() bool { return v.IsUnknown() && v.node.Line == 0 }

// HoldsHidden tells whether the value or any part of it is hidden.
func (v Value) HoldsHidden() bool { return v.Printable().HoldsUnknown() }

// IsSensitive tells whether the value may not be printed.
func (v Value) IsSensitive() bool { return v.node != nil && v.node.Sensitive }

// IsHidden tells whether the value is unknown or may not be printed.
func (v Value) IsHidden() bool { return v.IsUnknown() || v.IsSensitive() && !v.IsNull() }

// IsNull tells whether the value is known to be absent.
func (v Value) IsNull() bool { return v.node == nil || v.node.Kind == value.Null }

// Printable returns a copy of the tree in which all that is sensitive is unknown.
func (v Value) Printable() *value.Node {
	switch {
	case v.node == nil:
		return &value.Node{Kind: value.Null}
	case v.IsHidden():
		return &value.Node{Kind: value.Text, Text: v.PartialText(), Origin: v.node.Origin}
	}
	node := *v.node
	node.Items, node.Fields = slices.Clone(node.Items), slices.Clone(node.Fields)
	for i, item := range node.Items {
		node.Items[i] = Value{item}.Printable()
	}
	for i, field := range node.Fields {
		node.Fields[i].Value = Value{field.Value}.Printable()
	}
	return &node
}

// Items returns a list's items. Anything else but null, such as a hidden list, is its own only item.
func (v Value) Items() []Value {
	if v.IsHidden() {
		return []Value{v}
	}
	return v.SensitiveItems()
}

// SensitiveItems is Items that also opens a sensitive list. Its items stay sensitive.
func (v Value) SensitiveItems() []Value {
	if !v.IsNull() && v.node.Kind != value.List {
		return []Value{v}
	}
	return list.Map(v.node.Elements(), func(item *value.Node) Value { return Value{item} })
}

// Keys returns a map's keys in order, with those whose values are unknown. A hidden map shows none.
func (v Value) Keys() []string {
	if v.IsHidden() {
		return nil
	}
	return list.Map(v.node.Entries(), func(field value.Field) string { return field.Key })
}

// Text returns a scalar as text, "" for null, and value.UnknownText for a hidden value.
func (v Value) Text() string {
	if v.IsHidden() {
		return value.UnknownText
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
	if v.IsNull() {
		return ""
	}
	return v.node.Text
}

// Identity returns text that is the same for values that are sure to be the same, be they known or stand-ins.
// It is "" for null, and for a hidden value of which even that cannot be told.
func (v Value) Identity() string {
	if text := v.PartialText(); text != value.UnknownText {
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
	if v.IsHidden() {
		return known, false
	}
	for _, field := range v.node.Entries() {
		if entry := (Value{field.Value}); !entry.IsHidden() && !strings.Contains(field.Key, value.UnknownText) {
			known[field.Key] = entry.Text()
		}
	}
	return known, len(known) == len(v.node.Entries())
}

// Documents parses text that holds JSON or YAML, and may be unknown in part. Where it is hidden, or its unknown parts
// keep it from being parsed, the only document is unknown.
func (v Value) Documents() ([]*value.Node, error) {
	documents, err := value.Parse(Unmarked(v.PartialText()))
	if !v.IsHidden() {
		return documents, err
	}
	if err != nil {
		documents = []*value.Node{value.Unknown(0)}
	}
	for _, document := range documents {
		MarkTree(document)
	}
	return documents, nil
}
