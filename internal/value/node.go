package value

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Kind is the type of a Node, worded to fit in a message.
type Kind string

// The kinds of node.
const (
	Null   Kind = "null"
	Bool   Kind = "true or false"
	Number Kind = "a number"
	Text   Kind = "text"
	List   Kind = "a list"
	Map    Kind = "a map"
)

// Node is one value of a document.
type Node struct {
	Kind Kind
	Origin
	// Text is a scalar as it was written, so that the version 1.30 is not 1.3.
	Text string
	// IsBlock is set for a | block, whose lines are lines of the file.
	IsBlock bool
	// Sensitive is set when the value may not be printed.
	Sensitive bool
	Items     []*Node
	Fields    []Field
}

// Field is one entry of a map. Line is that of the key, in the value's file.
type Field struct {
	Key   string
	Line  int
	Value *Node
}

// Origin returns that of the entry's value, on the line of its key.
func (f Field) Origin() Origin {
	origin := f.Value.Origin
	origin.Line = cmp.Or(f.Line, origin.Line)
	return origin
}

// Field returns the entry at a path of keys.
func (n *Node) Field(path ...string) (Field, bool) {
	if n == nil {
		return Field{}, false
	}
	for _, field := range n.Fields {
		if field.Key != path[0] {
			continue
		}
		if len(path) == 1 {
			return field, true
		}
		return field.Value.Field(path[1:]...)
	}
	return Field{}, false
}

// At returns the value at a path of keys. It is nil for one that is absent or null, and unknown under an unknown one.
func (n *Node) At(path ...string) *Node {
	for _, key := range path {
		if n.IsUnknown() {
			return n
		}
		field, _ := n.Field(key)
		n = field.Value
	}
	if n == nil || n.Kind == Null {
		return nil
	}
	return n
}

// IsScalar tells whether the value is neither a list nor a map.
func (n *Node) IsScalar() bool { return n.Kind != List && n.Kind != Map }

// Elements returns the items of a list, and none for anything else.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Entries returns the fields of a map, and none for anything else.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Is tells whether the value is true, or false, in any of YAML's spellings and also in quotes.
func (n *Node) Is(truth bool) bool {
	if n == nil {
		return false
	}
	value, isBool := booleans[strings.ToLower(n.Text)]
	return isBool && value == truth
}

// TextAt returns the scalar at a path of keys, or "".
func (n *Node) TextAt(path ...string) string {
	field, ok := n.Field(path...)
	if !ok || field.Value.Kind == Null {
		return ""
	}
	return field.Value.Text
}

// Plain returns the value as encoding/json would hold it, with numbers as json.Number.
func (n *Node) Plain() any {
	switch n.Kind {
	case Null:
		return nil
	case Bool:
		return booleans[strings.ToLower(n.Text)]
	case Number:
		if whole, ok := n.whole(); ok {
			return json.Number(strconv.FormatInt(whole, 10))
		}
		fraction, err := strconv.ParseFloat(n.Text, 64)
		if err == nil && !math.IsInf(fraction, 0) && !math.IsNaN(fraction) {
			return json.Number(strconv.FormatFloat(fraction, 'f', -1, 64))
		}
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Plain()
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Fields))
		for _, field := range n.Fields {
			fields[field.Key] = field.Value.Plain()
		}
		return fields
	}
	return n.Text
}

// whole reads a whole number, also one that is quoted or written as 2.0.
func (n *Node) whole() (int64, bool) {
	text := strings.TrimSpace(n.Text)
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil && n.Kind == Number {
		return whole, true
	}
	const largestExact = 1 << 53
	fraction, err := strconv.ParseFloat(text, 64)
	return int64(fraction), err == nil && fraction == math.Trunc(fraction) && math.Abs(fraction) < largestExact
}
