package value

import (
	"slices"
	"strings"
)

// UnknownText marks a text that is not known yet. In a tree it may stand for a scalar, a list or a map.
const UnknownText = "\x00unknown"

// Unknown returns a value that is not known.
func Unknown(line int) *Node { return &Node{Kind: Text, Origin: OnLine(line), Text: UnknownText} }

// AsUnknown returns a value that is not known, and is written where this one is.
func (n *Node) AsUnknown() *Node { return &Node{Kind: Text, Origin: n.Origin, Text: UnknownText} }

// IsUnknown tells whether the value itself is not known. A list or a map may still hold unknown values.
func (n *Node) IsUnknown() bool { return n != nil && strings.Contains(n.Text, UnknownText) }

// HoldsUnknown tells whether anything in the tree is not known.
func (n *Node) HoldsUnknown() bool {
	if n == nil {
		return false
	}
	inField := func(field Field) bool { return strings.Contains(field.Key, UnknownText) || field.Value.HoldsUnknown() }
	return n.IsUnknown() || slices.ContainsFunc(n.Items, (*Node).HoldsUnknown) || slices.ContainsFunc(n.Fields, inField)
}

// IsPlaceholder tells whether a scalar still waits for a template engine or envsubst.
func IsPlaceholder(text string) bool {
	return strings.HasPrefix(text, "$") || strings.Contains(text, "${") || strings.Contains(text, "{{")
}

// WithoutPlaceholders returns a copy of the tree in which each placeholder is unknown.
func (n *Node) WithoutPlaceholders() *Node {
	return n.MapScalars(func(scalar *Node) *Node {
		if IsPlaceholder(scalar.Text) {
			return scalar.AsUnknown()
		}
		return scalar
	})
}

// MapScalars returns a copy of the tree with each scalar replaced.
func (n *Node) MapScalars(replace func(*Node) *Node) *Node {
	if n.IsScalar() {
		return replace(n)
	}
	copied := &Node{Kind: n.Kind, Origin: n.Origin, Items: slices.Clone(n.Items), Fields: slices.Clone(n.Fields)}
	for i, item := range copied.Items {
		copied.Items[i] = item.MapScalars(replace)
	}
	for i, field := range copied.Fields {
		copied.Fields[i].Value = field.Value.MapScalars(replace)
	}
	return copied
}

// Common returns what two trees have in common, on the lines of the first. All in which they differ is unknown.
func (n *Node) Common(other *Node) *Node {
	if other == nil || n.Kind != other.Kind || n.Text != other.Text || len(n.Items) != len(other.Items) {
		return n.AsUnknown()
	}
	common := *n
	common.Items, common.Fields = nil, nil
	for i, item := range n.Items {
		common.Items = append(common.Items, item.Common(other.Items[i]))
	}
	for _, field := range n.Fields {
		theirs, _ := other.Field(field.Key)
		common.Fields = append(common.Fields, Field{field.Key, field.Line, field.Value.Common(theirs.Value)})
	}
	for _, field := range other.Fields {
		if _, has := n.Field(field.Key); !has {
			common.Fields = append(common.Fields, Field{field.Key, n.Line, n.AsUnknown()})
		}
	}
	return &common
}
