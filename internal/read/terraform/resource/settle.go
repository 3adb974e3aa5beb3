package resource

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Settle fills in what a plan does not know of the resource from the same resource in source, and takes its place.
func (r *Resource) Settle(code *Resource) {
	r.node = Over(r.node, code.node)
	r.Place = code.Place
	r.Code = code.Code
	r.IsOutline = code.IsOutline
}

// Over returns a copy of a tree with the origins of the code that it was made from.
// Each part that awaits the apply is the code's, where that has one.
func Over(made, code *value.Node) *value.Node { return over(made, code, value.Origin{}) }

// over gives what the code does not spell out the origin of the expression around it.
func over(made, code *value.Node, around value.Origin) *value.Node {
	node := *made
	node.Origin = around
	written := Value{code}.SensitiveItems()
	switch {
	case Value{code}.IsNull() && Value{made}.AwaitsApply():
		return made
	case Value{code}.IsNull():
	case Value{made}.AwaitsApply():
		return code
	case len(made.Items) > 1 && len(made.Items) == len(code.Items) && made.HoldsUnknown():
		return code // it may be a set, whose items are in another order
	case made.Text != code.Text || code.IsScalar() && !made.IsScalar():
		around = value.Origin{File: code.File, Line: code.Line}
		node.Origin = around
	default:
		node.Origin, around = code.Origin, value.Origin{}
	}
	node.Items, node.Fields = slices.Clone(made.Items), slices.Clone(made.Fields)
	for i, item := range made.Items {
		node.Items[i] = over(item, itemFor(made, i, written), value.Origin{File: node.File, Line: node.Line})
	}
	for i, field := range made.Fields {
		own, _ := code.Field(field.Key)
		inner := over(field.Value, own.Value, around)
		node.Fields[i] = value.Field{Key: field.Key, Line: inner.Line, Value: inner}
	}
	return &node
}

// itemFor finds the code of a list's item. A plan has a set's items in an order of its own.
func itemFor(list *value.Node, i int, written []Value) *value.Node {
	switch item := list.Items[i]; {
	case len(list.Items) == 1 && len(written) == 1:
		return written[0].node
	case item.HoldsUnknown():
	case i < len(written) && mayMake(written[i].node, item):
		return written[i].node
	default:
		if at := slices.IndexFunc(written, func(code Value) bool { return mayMake(code.node, item) }); at >= 0 {
			return written[at].node
		}
	}
	return nil
}

// mayMake tells whether a scalar, or each known scalar of a block, is the same in the code.
func mayMake(code, made *value.Node) bool {
	return code.Text == made.Text && !slices.ContainsFunc(code.Fields, func(field value.Field) bool {
		own := field.Value
		return own.Text != "" && !own.IsUnknown() && own.Text != made.TextAt(field.Key)
	})
}
