package value

// How says how a value arose.
type How uint8

// The ways. Only a Literal that one object uses may be edited in place.
const (
	// Computed is made by an expression or a program. The origin is that of the expression.
	Computed How = iota
	Literal
	// Default is written as a variable's default, or in a chart's own values.
	Default
	// Patched is written in an overlay, over what a base has or lacks.
	Patched
	// Templated is made by a template, which is the origin.
	Templated
)

// Origin is where a value is written. The zero Origin is nowhere.
type Origin struct {
	// File is empty in a text that its reader has not placed.
	File string
	// Line counts from 1.
	Line int
	// Start and End count the bytes of the text that was parsed. Both are 0 where only the line is known.
	Start, End int32
	How        How
	// Via is the local, variable, argument or overlay that handed the value on to where it is used. Its own Via is
	// the one before that, and so on back to the first that took the value from here.
	Via *Origin
}

// OnLine returns the origin of what is known only by its line.
func OnLine(line int) Origin { return Origin{Line: line} }

// AsDefault returns the origin of a value that counts only where no other is given.
func (o Origin) AsDefault() Origin {
	o.How = Default
	return o
}

// Through returns the origin of the value once one more place has handed it on.
func (o Origin) Through(handing Origin) Origin {
	handing.Via = o.Via
	o.Via = &handing
	return o
}

// Place changes the origin of each value in a tree, and the line of each key with it. It returns the tree.
func (n *Node) Place(change func(Origin) Origin) *Node {
	for _, item := range n.Items {
		item.Place(change)
	}
	for i, field := range n.Fields {
		n.Fields[i].Line = change(field.Origin()).Line
		field.Value.Place(change)
	}
	// Only a block that keeps its bytes still has the lines of the file.
	origin := change(n.Origin)
	n.IsBlock = n.IsBlock && origin.End == n.End && origin.Line == n.Line
	n.Origin = origin
	return n
}

// InFile names the file from which a tree was parsed.
func (n *Node) InFile(file string) *Node {
	return n.Place(func(o Origin) Origin {
		o.File = file
		return o
	})
}

// MoveTo puts all of a tree on the line of one origin.
func (n *Node) MoveTo(origin Origin) *Node {
	origin.Start, origin.End = 0, 0
	return n.Place(func(Origin) Origin { return origin })
}

// Within places a tree that was parsed from the text of another value.
func (n *Node) Within(text *Node) *Node {
	return n.Place(func(o Origin) Origin { return text.LineOfText(o.Line) })
}

// LineOfText returns where a line of the value's text is written. Only a | block has lines of its own.
func (n *Node) LineOfText(line int) Origin {
	origin := n.Origin
	origin.Start, origin.End = 0, 0
	if n.IsBlock {
		origin.Line += line
	}
	return origin
}

// OriginAt returns where the key at a path is set, or nowhere. Of a list or a map that an overlay or a chart's values
// have added to, it returns where they do, as that is what the user wrote last.
func (n *Node) OriginAt(path ...string) Origin {
	field, isSet := n.Field(path...)
	if !isSet || field.Value.Kind == Null {
		return Origin{}
	}
	if added, found := field.Value.addition(field.Value.Origin); found {
		return added
	}
	return field.Origin()
}

func (n *Node) addition(to Origin) (Origin, bool) {
	isAdded := func(o Origin) bool {
		return o.How == Patched && to.How != Patched || o.How == Literal && to.How == Templated
	}
	for _, field := range n.Fields {
		if isAdded(field.Value.Origin) {
			return field.Origin(), true
		} else if added, found := field.Value.addition(to); found {
			return added, true
		}
	}
	for _, item := range n.Items {
		if isAdded(item.Origin) {
			return item.Origin, true
		} else if added, found := item.addition(to); found {
			return added, true
		}
	}
	return Origin{}, false
}
