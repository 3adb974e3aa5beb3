package cluster

import "fmt"

// Argument is a path into a resource of the provider, such as node_group[1].labels["team"].
// Each value is one step. The nil Argument is the resource as a whole.
type Argument struct {
	Parent *Argument
	// A step has a Name, for an argument or a block, or a Key, or else it is the element at Index.
	Name, Key string
	Index     int
}

// ArgumentNamed returns one of the resource's own arguments.
func ArgumentNamed(name string) *Argument { return &Argument{Name: name} }

// AtName returns an argument of this block.
func (a *Argument) AtName(name string) *Argument { return &Argument{Parent: a, Name: name} }

// AtKey returns an entry of this map. An empty key cannot be pointed at, so the map stands for it.
func (a *Argument) AtKey(key string) *Argument {
	if key == "" {
		return a
	}
	return &Argument{Parent: a, Key: key}
}

// AtIndex returns an element of this list.
func (a *Argument) AtIndex(index int) *Argument { return &Argument{Parent: a, Index: index} }

// Place returns the argument as a place.
func (a *Argument) Place() Place { return Place{Argument: a} }

func (a *Argument) String() string {
	switch {
	case a == nil:
		return ""
	case a.Name != "" && a.Parent == nil:
		return a.Name
	case a.Name != "":
		return fmt.Sprintf("%s.%s", a.Parent, a.Name)
	case a.Key != "":
		return fmt.Sprintf("%s[%q]", a.Parent, a.Key)
	}
	return fmt.Sprintf("%s[%d]", a.Parent, a.Index)
}
