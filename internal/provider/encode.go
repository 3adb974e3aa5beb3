package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// The collections here are never null, since terraform-aws-modules/eks v20 takes a null literally.

func textValue(text string) types.String {
	if cluster.IsUnknown(text) {
		return types.StringUnknown()
	}
	return types.StringValue(text)
}

func textList(texts []string) types.List {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = textValue(text)
	}
	return types.ListValueMust(types.StringType, elements)
}

func textMap(texts map[string]string) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = textValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}

func numberValue(n int) types.Int64 { return types.Int64Value(int64(n)) }

func numberMap(numbers map[string]int) types.Map {
	elements := make(map[string]attr.Value, len(numbers))
	for key, n := range numbers {
		elements[key] = numberValue(n)
	}
	return types.MapValueMust(types.Int64Type, elements)
}

func objectValue(of types.ObjectType, attributes map[string]attr.Value) attr.Value {
	return types.ObjectValueMust(of.AttrTypes, attributes)
}

// when returns the stand-in, usually an unknown, under a condition, and otherwise the value.
func when[Value attr.Value](condition bool, standIn, value Value) Value {
	if condition {
		return standIn
	}
	return value
}

var (
	unknownTextList = types.ListUnknown(types.StringType)
	unknownTextMap  = types.MapUnknown(types.StringType)
)
