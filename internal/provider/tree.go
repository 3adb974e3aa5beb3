package provider

import (
	"context"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// converter turns Terraform's values into trees, and trees back into values.
type converter struct {
	// originals lets what passes through a function keep its type, which a tree does not hold.
	originals map[*value.Node]tftypes.Value
	// faults are the texts that would be mistaken for unknown ones.
	faults []*cluster.InputError
}

func treeOf(value tftypes.Value) (*value.Node, []*cluster.InputError) {
	var c converter
	tree := c.decode(value, nil)
	return tree, c.faults
}

func (c *converter) decodeValue(ctx context.Context, value attr.Value) (*value.Node, error) {
	raw, err := value.ToTerraformValue(ctx)
	if err != nil {
		return nil, err
	}
	tree := c.decode(raw, nil)
	if len(c.faults) > 0 {
		return nil, c.faults[0].Err
	}
	return tree, nil
}

func (c *converter) decode(value tftypes.Value, at *cluster.Argument) *value.Node {
	node := c.decodeContent(value, at)
	if c.originals != nil {
		c.originals[node] = value
	}
	return node
}

func (c *converter) decodeContent(v tftypes.Value, at *cluster.Argument) *value.Node {
	var (
		text   string
		truth  bool
		number big.Float
		items  []tftypes.Value
		fields map[string]tftypes.Value
	)
	switch {
	case !v.IsKnown():
		return value.Unknown(0)
	case v.IsNull():
		return &value.Node{Kind: value.Null}
	case v.As(&text) == nil:
		c.refuseMarker(text, at)
		return &value.Node{Kind: value.Text, Text: text}
	case v.As(&truth) == nil:
		return &value.Node{Kind: value.Bool, Text: strconv.FormatBool(truth)}
	case v.As(&number) == nil:
		nearest, _ := number.Float64()
		return &value.Node{Kind: value.Number, Text: strconv.FormatFloat(nearest, 'f', -1, 64)}
	case v.As(&items) == nil:
		list := &value.Node{Kind: value.List}
		for i, item := range items {
			list.Items = append(list.Items, c.decode(item, at.AtIndex(i)))
		}
		return list
	}
	_ = v.As(&fields) // no other kind is left
	step := at.AtKey
	if v.Type().Is(tftypes.Object{}) {
		step = at.AtName
	}
	node := &value.Node{Kind: value.Map}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		c.refuseMarker(key, at)
		node.Fields = append(node.Fields, value.Field{Key: key, Value: c.decode(fields[key], step(key))})
	}
	return node
}

func (c *converter) refuseMarker(text string, at *cluster.Argument) {
	if strings.ContainsRune(text, 0) {
		err := errors.New("the text holds a NUL character")
		c.faults = append(c.faults, &cluster.InputError{Place: at.Place(), Err: err})
	}
}

// encode returns a tree as a value of a type. It panics if the two do not fit, as both are the program's own.
func (c *converter) encode(node *value.Node, as tftypes.Type) tftypes.Value {
	switch {
	case as.Is(tftypes.DynamicPseudoType):
		return c.encodeDynamic(node)
	case node.IsUnknown():
		return tftypes.NewValue(as, tftypes.UnknownValue)
	case node.At() == nil:
		return tftypes.NewValue(as, nil)
	}
	switch as := as.(type) {
	case tftypes.List:
		items := []tftypes.Value{}
		for _, item := range node.Items {
			items = append(items, c.encode(item, as.ElementType))
		}
		return tftypes.NewValue(as, items)
	case tftypes.Map:
		entries := map[string]tftypes.Value{}
		for _, field := range node.Fields {
			entries[field.Key] = c.encode(field.Value, as.ElementType)
		}
		return tftypes.NewValue(as, entries)
	case tftypes.Object:
		attributes := map[string]tftypes.Value{}
		for name, attributeType := range as.AttributeTypes {
			attributes[name] = c.encode(node.At(name), attributeType)
		}
		return tftypes.NewValue(as, attributes)
	}
	return scalar(node, as)
}

func scalar(node *value.Node, as tftypes.Type) tftypes.Value {
	switch {
	case as.Is(tftypes.Bool):
		return tftypes.NewValue(as, node.Is(true))
	case as.Is(tftypes.Number):
		number, _ := new(big.Float).SetString(node.Text)
		return tftypes.NewValue(as, number)
	}
	return tftypes.NewValue(as, node.Text)
}

var scalarTypes = map[value.Kind]tftypes.Type{
	value.Null: tftypes.String, value.Text: tftypes.String,
	value.Bool: tftypes.Bool, value.Number: tftypes.Number,
}

// encodeDynamic gives a tree the type that Terraform's jsondecode would, but for a list of texts, which is a list.
func (c *converter) encodeDynamic(node *value.Node) tftypes.Value {
	if original, passed := c.originals[node]; passed {
		return original
	}
	switch {
	case node.IsUnknown():
		return tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue)
	case node.Kind == value.Map:
		as := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}
		attributes := map[string]tftypes.Value{}
		for _, field := range node.Fields {
			attributes[field.Key] = c.encodeDynamic(field.Value)
			as.AttributeTypes[field.Key] = attributes[field.Key].Type()
		}
		return tftypes.NewValue(as, attributes)
	case node.Kind != value.List:
		return c.encode(node, scalarTypes[node.Kind])
	case !slices.ContainsFunc(node.Items, func(item *value.Node) bool { return item.Kind != value.Text }):
		return c.encode(node, tftypes.List{ElementType: tftypes.String})
	}
	var as tftypes.Tuple
	items := make([]tftypes.Value, len(node.Items))
	for i, item := range node.Items {
		items[i] = c.encodeDynamic(item)
		as.ElementTypes = append(as.ElementTypes, items[i].Type())
	}
	return tftypes.NewValue(as, items)
}

// attributesOf returns a copy of the attributes of a resource, a data source or the provider.
func attributesOf(object tftypes.Value) map[string]tftypes.Value {
	var attributes map[string]tftypes.Value
	_ = object.As(&attributes) // a schema's value is an object
	return maps.Clone(attributes)
}

// withOutputs returns a configuration with its computed attributes filled in.
func withOutputs(config tftypes.Value, outputs *value.Node) tftypes.Value {
	attributes := attributesOf(config)
	for _, output := range outputs.Fields {
		attributes[output.Key] = new(converter).encode(output.Value, attributes[output.Key].Type())
	}
	return tftypes.NewValue(config.Type(), attributes)
}
