package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// pureFunction serves one of compute.Functions.
type pureFunction struct {
	name       string
	definition function.Definition
}

func (f pureFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = f.name
}

func (f pureFunction) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	resp.Definition = f.definition
}

func (f pureFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	c := &converter{originals: map[*value.Node]tftypes.Value{}}
	var arguments []*value.Node
	if arguments, resp.Error = f.arguments(ctx, c, req.Arguments); resp.Error != nil {
		return
	}
	tree, err := generate.Functions[f.name](arguments...)
	if fault, atArgument := errors.AsType[*generate.ArgumentError](err); atArgument {
		resp.Error = function.NewArgumentFuncError(int64(fault.Position), strings.TrimSuffix(fault.Error(), "."))
		return
	}
	var result attr.Value
	if returns := f.definition.Return.GetType(); err == nil {
		result, err = returns.ValueFromTerraform(ctx, c.encode(tree, returns.TerraformType(ctx)))
	}
	if err != nil {
		resp.Error = function.NewFuncError(err.Error())
		return
	}
	resp.Result = function.NewResultData(result)
}

// arguments returns them in one list. The framework holds the variadic ones as one further argument.
func (f pureFunction) arguments(
	ctx context.Context, c *converter, given function.ArgumentsData,
) ([]*value.Node, *function.FuncError) {
	fixed := len(f.definition.Parameters)
	count := fixed
	if f.definition.VariadicParameter != nil {
		count++
	}
	var arguments []*value.Node
	for position := range count {
		var value attr.Value
		if fault := given.GetArgument(ctx, position, &value); fault != nil {
			return nil, fault
		}
		switch tree, err := c.decodeValue(ctx, value); {
		case err != nil:
			return nil, function.NewArgumentFuncError(int64(position), err.Error())
		case position < fixed:
			arguments = append(arguments, tree)
		default:
			arguments = append(arguments, tree.Items...)
		}
	}
	return arguments, nil
}
