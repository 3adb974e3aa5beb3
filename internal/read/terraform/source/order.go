package source

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// WaitsFor goes by blocks, as Terraform does.
func (in *instance) WaitsFor(other *resource.Resource) bool {
	target, isFromSource := other.Code.(*instance)
	if !isFromSource {
		return false
	}
	search := orderSearch{target: target, seen: map[memoKey]bool{}}
	return search.block(in.module, in.block)
}

func stepsOf(traversal hcl.Traversal) []string {
	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			steps = append(steps, new(expression.Evaluator).AsText(step.Key))
		}
	}
	return steps
}

// orderSearch looks for a chain of references that ends at the target's block.
type orderSearch struct {
	target *instance
	seen   map[memoKey]bool
}

func (s orderSearch) block(m *module, block *hclsyntax.Block) bool {
	if s.body(m, block.Body) {
		return true
	}
	// A block also waits for all that the modules around it wait for.
	for call := m.call; call != nil; call = call.module.call {
		for _, name := range []string{"count", "for_each", "depends_on"} {
			if s.argument(call.module, call.block.Body.Attributes[name]) {
				return true
			}
		}
	}
	return false
}

func (s orderSearch) body(m *module, body *hclsyntax.Body) bool {
	for _, argument := range body.Attributes {
		if s.argument(m, argument) {
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(nested *hclsyntax.Block) bool { return s.body(m, nested.Body) })
}

func (s orderSearch) argument(m *module, argument *hclsyntax.Attribute) bool {
	if argument == nil {
		return false
	}
	for _, reference := range argument.Expr.Variables() {
		steps := stepsOf(reference)
		key := memoKey{m, strings.Join(steps, ".")}
		if len(steps) < 2 || s.seen[key] {
			continue
		}
		s.seen[key] = true
		if s.reference(m, steps, argument.Name == "depends_on") {
			return true
		}
	}
	return false
}

func (s orderSearch) reference(m *module, steps []string, isDependency bool) bool {
	name := steps[0] + "." + steps[1]
	switch steps[0] {
	case "local":
		return s.argument(m, m.config.locals[steps[1]])
	case "var":
		return m.call != nil && s.argument(m.call.module, m.call.block.Body.Attributes[steps[1]])
	case "data":
		name = strings.Join(steps[:min(3, len(steps))], ".")
	}
	switch block := m.config.blocks[name]; {
	case block == nil:
		return false
	case block.Type == "module":
		return slices.ContainsFunc(m.expand(block).instances, func(call *instance) bool {
			return s.call(call, steps[2:], isDependency)
		})
	default:
		return m == s.target.module && block == s.target.block || s.block(m, block)
	}
}

// call follows a reference to an output. Only depends_on waits for all of a module.
func (s orderSearch) call(call *instance, steps []string, isDependency bool) bool {
	if len(steps) > 0 && call.key != "" {
		steps = steps[1:]
	}
	if len(steps) == 0 {
		return isDependency && strings.HasPrefix(s.target.address, call.address+".")
	}
	output := call.child().config.blocks["output."+steps[0]]
	return output != nil && s.block(call.child(), output)
}
