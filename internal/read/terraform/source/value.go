package source

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// plain returns a value as encoding/json would hold it, with cluster.UnknownText in all that is unknown.
func plain(value cty.Value) any {
	switch kind := value.Type(); {
	case !value.IsKnown(), kind.IsCapsuleType():
		return cluster.UnknownText
	case value.IsNull():
		return nil
	case kind == cty.String:
		return resource.Marked(value.AsString())
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		number, _ := value.AsBigFloat().Float64()
		return number
	case expression.IsList(value):
		items := make([]any, 0, value.LengthInt())
		for _, item := range value.Elements() {
			items = append(items, plain(item))
		}
		return items
	}
	fields := make(map[string]any, value.LengthInt())
	for key, field := range value.Elements() {
		fields[resource.Marked(key.AsString())] = plain(field)
	}
	return fields
}

func toTree(value cty.Value) *value.Node { return resource.NewValue(plain(value), nil, nil).Tree() }

func fromTree(node *value.Node) cty.Value {
	switch node.Kind {
	case value.Null:
		return expression.Null
	case value.Bool:
		return cty.BoolVal(node.Is(true))
	case value.Number:
		if number, err := cty.ParseNumberVal(node.Text); err == nil {
			return number
		}
	case value.List:
		items := make([]cty.Value, len(node.Items))
		for i, item := range node.Items {
			items[i] = fromTree(item)
		}
		return cty.TupleVal(items)
	case value.Map:
		attributes := make(map[string]cty.Value, len(node.Fields))
		for _, field := range node.Fields {
			attributes[resource.Unmarked(field.Key)] = fromTree(field.Value)
		}
		return cty.ObjectVal(attributes)
	}
	text := resource.Unmarked(node.Text)
	if node.IsUnknown() && !resource.ForID.In(text) && !resource.ForAnything.In(text) {
		return expression.Unknown
	}
	return cty.StringVal(text)
}

func object(name string, value cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{name: value})
}

func list(items ...cty.Value) cty.Value { return cty.TupleVal(items) }
