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
	// Start and End count the bytes of the file's text. Both are 0 where only the line is known.
	Start, End int32
	How        How
	// Via is the local, variable, argument or overlay that handed the value on to where it is used. Its own Via is
	// the one before that, and so on back to the first that took the value from here.
	Via *Origin
}

// OnLine returns the origin of what is known only by its line.
func OnLine(line int) Origin { return Origin{Line: line} }

// Through returns the origin of the value once one more place has handed it on.
func (o Origin) Through(handing Origin) Origin {
	handing.Via = o.Via
	o.Via = &handing
	return o
}
