package eksmodule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// argument is a part of the module's arguments, with the keys that lead to it. Its node is nil if it is absent.
type argument struct {
	node *value.Node
	path []string
}

func (v argument) isPresent() bool { return v.node != nil }

func (v argument) isSet() bool { return v.node != nil && v.node.Kind != value.Null }

func (v argument) isUnknown() bool { return v.node.IsUnknown() }

func (v argument) is(kind value.Kind) bool { return v.node != nil && v.node.Kind == kind }

// origin is zero for an argument of the provider, which is in no file.
func (v argument) origin() value.Origin {
	if v.node == nil || v.node.File == "" {
		return value.Origin{}
	}
	return v.node.Origin
}

// key is the last step to the value.
func (v argument) key() string { return v.path[len(v.path)-1] }

// at returns an entry of a map. Each entry of an unknown value is unknown.
func (v argument) at(key string) argument {
	if v.isUnknown() {
		return v.child(key, v.node)
	}
	field, _ := v.node.Field(key)
	return v.child(key, field.Value)
}

func (v argument) child(key string, node *value.Node) argument {
	return argument{node, slices.Concat(v.path, []string{key})}
}

// children returns the entries of a map, or the items of a list under their indexes, as for_each does.
func (v argument) children() []argument {
	if v.node == nil {
		return nil
	}
	var children []argument
	for _, field := range v.node.Fields {
		children = append(children, v.child(field.Key, field.Value))
	}
	for i, item := range v.node.Items {
		children = append(children, v.child(strconv.Itoa(i), item))
	}
	return children
}

// mustBe words a value of the wrong shape. It does not quote the value, which may be sensitive.
func (v argument) mustBe(subject string, wanted value.Kind) error {
	switch {
	case !v.isSet():
		return fmt.Errorf("%s must be %s, and is not set", subject, wanted)
	case v.is(value.Map), v.is(value.List), wanted == value.Map, wanted == value.List:
		return fmt.Errorf("%s must be %s, not %s", subject, wanted, v.node.Kind)
	}
	return fmt.Errorf("%s must be %s", subject, wanted)
}

// nameAfter names the value by its keys, less the first few.
func (v argument) nameAfter(skipped int) string { return strings.Join(v.path[skipped:], ".") }
