package value

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// FromPlain is the reverse of Plain. All of the tree is on one line, and keys are sorted.
func FromPlain(value any, line int) *Node {
	node := &Node{Origin: OnLine(line)}
	switch value := value.(type) {
	case nil:
		node.Kind = Null
	case map[string]any:
		node.Kind = Map
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Fields = append(node.Fields, Field{Key: key, Line: line, Value: FromPlain(value[key], line)})
		}
	case []any:
		node.Kind = List
		for _, item := range value {
			node.Items = append(node.Items, FromPlain(item, line))
		}
	case bool:
		node.Kind, node.Text = Bool, fmt.Sprint(value)
	case json.Number, int, int64, float64:
		node.Kind, node.Text = Number, fmt.Sprint(value)
	default:
		node.Kind, node.Text = Text, fmt.Sprint(value)
	}
	return node
}

// TakeLines gives a tree that a tool made from a source the lines of that source.
// What the source lacks is put on the line of the nearest thing around it, and without a source on the given line.
func (n *Node) TakeLines(source *Node, line int) {
	if source != nil {
		line = source.Line
	}
	n.Line = line
	n.IsBlock = n.IsBlock && source != nil && source.IsBlock && source.Text == n.Text
	for i, item := range n.Items {
		var original *Node
		if i < len(source.Elements()) {
			original = source.Items[i]
		}
		item.TakeLines(original, line)
	}
	for i := range n.Fields {
		field := &n.Fields[i]
		field.Line = line
		original, found := source.Field(field.Key)
		if found {
			field.Line = original.Line
		}
		field.Value.TakeLines(original.Value, field.Line)
	}
}

// With returns a copy of a map in which a key has this value.
func (n *Node) With(key string, value *Node) *Node {
	copied := &Node{Kind: Map, Origin: OnLine(n.Line), Fields: slices.Clone(n.Fields)}
	if at := slices.IndexFunc(copied.Fields, func(field Field) bool { return field.Key == key }); at >= 0 {
		copied.Fields[at].Value = value
	} else {
		copied.Fields = append(copied.Fields, Field{Key: key, Line: value.Line, Value: value})
	}
	return copied
}
