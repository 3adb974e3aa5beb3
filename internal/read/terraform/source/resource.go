package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// metaArguments are Terraform's own, and no attributes of a resource.
var metaArguments = []string{"count", "for_each", "depends_on", "provider", "providers", "lifecycle", "connection"}

// argumentsOf lists the names of a body's arguments and nested blocks.
func argumentsOf(body *hclsyntax.Body) []string {
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, nested := range body.Blocks {
		names = append(names, typeOf(nested))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// arguments lists those that the block sets, without Terraform's own.
func (in *instance) arguments() []string {
	return slices.DeleteFunc(argumentsOf(in.block.Body), func(name string) bool {
		return slices.Contains(metaArguments, name)
	})
}

// kind is the type of a resource, with data. before that of a data source.
func (in *instance) kind() string {
	return strings.TrimSuffix(nameOf(in.block), "."+in.block.Labels[len(in.block.Labels)-1])
}

// attribute returns what a reference to the resource gives.
func (in *instance) attribute(name string) traced {
	return in.module.root.once(in, "."+name, func() traced {
		if planned, known := in.planned(name); known {
			return planned
		}
		if computed := in.computed(name); !computed.IsNull() {
			return computed
		}
		switch written := in.argument(name).Lent(); {
		case written.IsNull() && (name == "id" || name == "arn"):
			return computedText(in.standIn(name))
		case written.IsNull():
			return in.knownToPlan(name)
		case in.block.Body.Attributes[name] == nil && expression.IsList(written.Value):
			return in.openBlocks(name, written)
		default:
			return written
		}
	})
}

func (in *instance) planned(name string) (traced, bool) {
	plan := in.module.root.options.Plan
	if plan == nil {
		return null, false
	}
	attributes, isPlanned := plan.Attributes(in.address)
	if !isPlanned || attributes.At(name).IsNull() {
		return null, false
	}
	tree := attributes.At(name).Printable()
	return expression.FromNode(tree), !tree.HoldsUnknown()
}

// standIn returns a word that stands for an attribute which AWS chooses.
func (in *instance) standIn(name string) string {
	return resource.ForID.Named(in.module.root.e.Name + " " + in.address + "." + name)
}

func (in *instance) knownToPlan(name string) traced {
	e := in.module.root.e
	e.Because(gap.Plan, "%s: the code does not resolve its %s.", in.place(), name)
	return expression.Computed(e.AnyText())
}

// openBlocks lets nested blocks have attributes that the provider fills in.
func (in *instance) openBlocks(name string, blocks traced) traced {
	items := blocks.Items()
	for i, item := range items {
		items[i] = expression.Object(func(inner string) traced {
			if written := in.module.root.e.Optional(item, inner); !written.IsNull() {
				return written
			}
			return in.knownToPlan(name + "." + inner)
		}).Value()
	}
	return expression.List(items...)
}

// holder returns the instance whose arguments the resource has. An outline's ModuleCall has those of the call.
func (in *instance) holder() *instance {
	if in.module.config.isOutline && in.block.Labels[0] == resource.ModuleCall {
		return in.module.call
	}
	return in
}

func (in *instance) resource() *resource.Resource {
	r := in.module.root
	attributes := map[string]traced{}
	for _, holder := range slices.Compact([]*instance{in.holder(), in}) {
		for _, name := range holder.arguments() {
			// To a module, a null may be other than no argument.
			if argument := holder.settled(name); !argument.IsNull() || holder != in {
				attributes[name] = argument.Traced
				// A group that may not exist has a doubtful resource of its own.
				if holder != in && strings.HasSuffix(name, "_node_groups") {
					attributes[name] = argument.Sure()
				}
			}
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(ownOutputs[in.kind()]), maps.Keys(computedAttributes[in.kind()])) {
		attributes[name] = r.e.Settle(name, func() traced { return in.attribute(name) }).Traced
	}
	tree := expression.Map(attributes).Node(in.origin())
	return &resource.Resource{
		Value: resource.NewValue(tree), Address: in.address, Module: in.module.address(),
		Type: in.block.Labels[0], IsData: in.block.Type == "data", IsNew: true, IsDoubtful: in.doubt != nil,
		HasMadeUpKey: in.hasMadeUpKey(), IsOutline: in.module.config.isOutline, Place: in.place(), Config: in, Code: in,
	}
}

// Sets cannot tell for what an outline leaves out.
func (in *instance) Sets(path ...string) verdict.Verdict {
	if in.module.config.isOutline && in.block.Body.Attributes[path[0]] == nil {
		return verdict.Maybe
	}
	argument := resource.NewValue(in.settled(path[0]).Node(value.Origin{})).At(path[1:]...)
	return verdict.Of(!argument.IsNull())
}

// Trace finds nothing, as stand-ins have led to all that can be found.
func (in *instance) Trace([]string, ...string) resource.Trail { return resource.Trail{Opaque: true} }

// Causes says why arguments are unknown, and why the resource is doubtful.
func (in *instance) Causes(arguments ...string) []resource.Cause {
	if in.doubt != nil {
		return in.doubt.Causes
	}
	var causes []resource.Cause
	for _, name := range arguments {
		causes = append(causes, in.holder().settled(name).Causes...)
	}
	return causes
}
