package provider

import (
	"context"
	"encoding/json"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

// dynamicValue returns a Go value as Terraform's jsondecode would return its JSON, with cluster.UnknownText unknown.
func dynamicValue(ctx context.Context, value any) (types.Dynamic, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return types.Dynamic{}, err
	}
	var plain any
	if err := json.Unmarshal(text, &plain); err != nil {
		return types.Dynamic{}, err
	}
	return types.DynamicValue(fromPlain(ctx, plain)), nil
}

func fromPlain(ctx context.Context, plain any) attr.Value {
	switch plain := plain.(type) {
	case string:
		return textValue(plain)
	case bool:
		return types.BoolValue(plain)
	case float64:
		return types.NumberValue(big.NewFloat(plain))
	case []any:
		return fromPlainList(ctx, plain)
	case map[string]any:
		fieldTypes, fields := map[string]attr.Type{}, map[string]attr.Value{}
		for key, field := range plain {
			fields[key] = fromPlain(ctx, field)
			fieldTypes[key] = fields[key].Type(ctx)
		}
		return types.ObjectValueMust(fieldTypes, fields)
	}
	return types.StringNull()
}

func fromPlainList(ctx context.Context, plain []any) attr.Value {
	var texts []string
	itemTypes, items := make([]attr.Type, len(plain)), make([]attr.Value, len(plain))
	for i, item := range plain {
		items[i] = fromPlain(ctx, item)
		itemTypes[i] = items[i].Type(ctx)
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	if len(texts) < len(plain) {
		return types.TupleValueMust(itemTypes, items)
	}
	// One unknown string may stand for any number of them.
	return when(slices.ContainsFunc(texts, cluster.IsUnknown), unknownTextList, textList(texts))
}

// documentOf returns a known value as a document, so that it is decoded as leniently as a file.
func documentOf(value attr.Value) *yamldoc.Node {
	var fields map[string]attr.Value
	switch value := value.(type) {
	case types.Dynamic:
		return documentOf(value.UnderlyingValue())
	case types.Object:
		fields = value.Attributes()
	case types.Map:
		fields = value.Elements()
	}
	switch text, isText := value.(types.String); {
	case value == nil || value.IsNull():
		return &yamldoc.Node{Kind: yamldoc.Null}
	case isText:
		return &yamldoc.Node{Kind: yamldoc.Text, Text: text.ValueString()}
	case fields == nil:
		return &yamldoc.Node{Kind: yamldoc.Text, Text: value.String()}
	}
	node := &yamldoc.Node{Kind: yamldoc.Map}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		node.Fields = append(node.Fields, yamldoc.Field{Key: key, Value: documentOf(fields[key])})
	}
	return node
}
