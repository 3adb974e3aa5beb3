package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// reader turns Terraform's values into the core's, and collects what is wrong with them.
// An unknown string becomes cluster.UnknownText; any other unknown reads as unset, and known tells the two apart.
type reader struct {
	ctx   context.Context
	diags *diag.Diagnostics
}

func (in reader) ok() bool { return !in.diags.HasError() }

// known tells whether the values hold nothing unknown, at any depth.
func (in reader) known(values ...attr.Value) bool {
	return !slices.ContainsFunc(values, func(value attr.Value) bool {
		raw, err := value.ToTerraformValue(in.ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}

func (in reader) text(value types.String, at path.Path) string {
	if value.IsUnknown() {
		return cluster.UnknownText
	}
	if cluster.IsUnknown(value.ValueString()) {
		in.invalid(at, "the text holds a NUL character")
	}
	return value.ValueString()
}

// element is text for a member of a collection, which has no use for null.
func (in reader) element(value attr.Value, at path.Path) string {
	if value.IsNull() {
		in.invalid(at, "an element is null; leave it out, for example with compact()")
		return cluster.UnknownText
	}
	text, _ := value.(types.String)
	return in.text(text, at)
}

func (in reader) texts(list types.List, at path.Path) []string {
	var texts []string
	for i, value := range list.Elements() {
		texts = append(texts, in.element(value, at.AtListIndex(i)))
	}
	return texts
}

func (in reader) textMap(values types.Map, at path.Path) map[string]string {
	elements := values.Elements()
	texts := make(map[string]string, len(elements))
	for _, key := range slices.Sorted(maps.Keys(elements)) {
		if strings.ContainsRune(key, 0) {
			in.invalid(at, "a key holds a NUL character")
		}
		texts[key] = in.element(elements[key], at.AtMapKey(key))
	}
	return texts
}

func number(value types.Int64) int { return int(value.ValueInt64()) }

func numbers(values types.Map) map[string]int {
	read := map[string]int{}
	for key, value := range values.Elements() {
		element, _ := value.(types.Int64)
		read[key] = number(element)
	}
	return read
}

func optionalNumber(value types.Int64) *int {
	if value.IsNull() || value.IsUnknown() {
		return nil
	}
	return new(number(value))
}

// object reads a single block, and reports false if it is absent or unknown.
func object[Model any](in reader, value types.Object) (Model, bool) {
	var model Model
	if value.IsNull() || value.IsUnknown() {
		return model, false
	}
	in.diags.Append(value.As(in.ctx, &model, basetypes.ObjectAsOptions{})...)
	return model, true
}

// objects reads repeated blocks. It leaves out those that are unknown as a whole.
func objects[Model any](in reader, list types.List) []Model {
	var models []Model
	for _, element := range list.Elements() {
		value, _ := element.(types.Object)
		if model, given := object[Model](in, value); given {
			models = append(models, model)
		}
	}
	return models
}
