package source

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The ebsk8s provider's resources and functions are evaluated by the code that the provider runs.

// computeSteps is the work of one of them, which may go over the whole catalog.
const computeSteps = 5000

func ownFunctions(e *expression.Evaluator) map[string]expression.Function {
	functions := kubernetesFunctions(e)
	for name, function := range generate.Functions {
		functions["provider::ebsk8s::"+name] = func(arguments []traced) traced {
			if !e.Spend(computeSteps / 10) {
				return unknown
			}
			trees := make([]*value.Node, len(arguments))
			for i, argument := range arguments {
				trees[i] = argument.Node(value.Origin{})
			}
			result, err := function(trees...)
			if err != nil {
				e.Fail()
				e.Because(gap.Fix, "provider::ebsk8s::%s fails: %s", name, phrase.Sentence(err.Error()))
				return unknown
			}
			return expression.FromNode(result)
		}
	}
	return functions
}

// NullOutput follows the place of an ebsk8s_csi_addon whose values do not reach the driver.
const NullOutput = "has sensitive_values, so its configuration_values is null, and no new limit is installed. " +
	"Give the driver sensitive_configuration_values."

// ownOutputs are those that the reader looks for in other resources.
var ownOutputs = map[string][]string{"ebsk8s_csi_addon": {"configuration_values"}}

// ownAttribute returns an output of one of the provider's resources or data sources, and null for anything else.
func (in *instance) ownAttribute(name string) traced {
	run := generate.Resources[in.block.Labels[0]]
	if in.block.Type == "data" {
		run = generate.DataSources[in.block.Labels[0]]
	}
	if run == nil {
		return null
	}
	r := in.module.root
	outputs := r.once(in, "the outputs of "+in.address, func() traced {
		arguments := map[string]cty.Value{}
		for _, argument := range in.arguments() {
			arguments[argument] = in.argument(argument).Value
		}
		if !r.e.Spend(computeSteps) {
			return unknown
		}
		tree := expression.Computed(cty.ObjectVal(arguments)).Node(value.Origin{})
		result := run(generate.Request{Arguments: tree, Facts: r.facts(), OutputsOnly: true})
		for _, fault := range result.Faults {
			r.e.Because(gap.Fix, "%s: %s", in.place(), phrase.Sentence(fault.Error()))
		}
		return expression.FromNode(result.Outputs)
	})
	switch isWithdrawn := r.e.Optional(outputs, "configuration_values").IsNull(); {
	case isWithdrawn && name == "sensitive_configuration_values":
		return in.module.because(gap.KeepSecretsApart, "%s has sensitive_values, which are not read.", in.place())
	case isWithdrawn && name == "configuration_values":
		return in.module.because(gap.Fix, "%s "+NullOutput, in.place())
	}
	return r.e.Optional(outputs, name)
}

// offlineFacts is the catalog with the types that the provider's block adds.
type offlineFacts struct {
	types   catalog.Catalog
	isReady bool
}

func (f offlineFacts) Catalog([]string) (catalog.Catalog, bool) { return f.types, f.isReady }

func (r *Root) facts() offlineFacts {
	for _, block := range r.top.config.providers {
		if block.Labels[0] == "ebsk8s" && block.Body.Attributes["alias"] == nil {
			arguments := r.once(r, "the provider's arguments", func() traced {
				types := evaluateArgument(r.e, block.Body, "instance_type", r.top.scope)
				return expression.Computed(object("instance_type", types.Value))
			}).Node(value.Origin{})
			types, faults := generate.Catalog(arguments)
			return offlineFacts{types, len(faults) == 0 && !arguments.HoldsUnknown()}
		}
	}
	return offlineFacts{catalog.Embedded(), true}
}
