package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Short forms of the attributes that the schemas are made of. Arguments are optional unless a schema spells them out.

func text(description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description}
}

func choice[Choice ~string](choices []Choice, description string) schema.Attribute {
	return schema.StringAttribute{Optional: true, Validators: oneOf(choices), MarkdownDescription: description}
}

func flag(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

func count(least int64, description string) schema.Attribute {
	return schema.Int64Attribute{Optional: true, Validators: atLeast(least), MarkdownDescription: description}
}

func texts(description string) schema.Attribute {
	return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func textsByKey(description string) schema.Attribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
}

func textOutput(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func numberOutput(description string) schema.Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func textsOutput(description string) schema.Attribute {
	return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func textsByKeyOutput(description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func limitsOutput(description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, ElementType: types.Int64Type, MarkdownDescription: description}
}

// with returns shared attributes and further ones, which win.
func with[Attribute any](shared, own map[string]Attribute) map[string]Attribute {
	all := maps.Clone(shared)
	maps.Copy(all, own)
	return all
}

// typeOf returns the type of an output's objects, so that it is spelled out once.
func typeOf(attributes map[string]schema.Attribute) types.ObjectType {
	objectType, _ := schema.NestedAttributeObject{Attributes: attributes}.Type().(types.ObjectType)
	return objectType
}
