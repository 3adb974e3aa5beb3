package plan

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// WaitsFor goes by blocks, as Terraform does. It cannot follow a local, as a plan leaves those out.
func (r *record) WaitsFor(other *resource.Resource) bool {
	target, ok := other.Config.(*record)
	if !ok || target.block == nil {
		return false
	}
	search := orderSearch{target: target, seen: map[*module]map[string]bool{}}
	return search.block(r.in, r.block)
}

// orderSearch looks for a chain of dependencies that ends at the target's block.
type orderSearch struct {
	target *record
	seen   map[*module]map[string]bool
}

func (s orderSearch) block(in *module, block *blockConfig) bool {
	if block == nil {
		return false
	}
	if s.references(in, argumentReferences(block.decodedArguments())) {
		return true
	}
	// A block also waits for all that the modules around it wait for.
	for own := (instance{in: in, block: block}); own.in != nil && own.block != nil; own = own.in.call {
		forEach := referencesOf(parseExpression(own.block.ForEach))
		count := referencesOf(parseExpression(own.block.Count))
		if s.references(own.in, slices.Concat(forEach, count, own.block.DependsOn)) {
			return true
		}
	}
	return false
}

func (s orderSearch) references(in *module, references []string) bool {
	if s.seen[in] == nil {
		s.seen[in] = map[string]bool{}
	}
	return slices.ContainsFunc(references, func(reference string) bool {
		if s.seen[in][reference] || in.config == nil {
			return false
		}
		s.seen[in][reference] = true
		return s.reference(in, splitPath(reference))
	})
}

func (s orderSearch) reference(in *module, path steps) bool {
	switch path.first() {
	case "var":
		passed := in.call.block.argument(path.rest().first())
		return passed != nil && s.references(in.call.in, referencesOf(passed))
	case "module":
		name, key, rest := path.rest().named()
		child := in.child(name, key)
		if child.config == nil || len(rest) == 0 {
			return s.holdsTarget(child.call.block)
		}
		output := child.config.Outputs[rest.first()]
		return s.references(child, slices.Concat(referencesOf(parseExpression(output.Expression)), output.DependsOn))
	}
	_, name, _, _ := path.resource()
	block := in.config.resource(name)
	return block == s.target.block || s.block(in, block)
}

func (s orderSearch) holdsTarget(call *blockConfig) bool {
	for in := s.target.in; in != nil && call != nil; in = in.call.in {
		if in.call.block == call {
			return true
		}
	}
	return false
}

func referencesOf(expression *tfjson.ExpressionData) []string {
	if expression == nil {
		return nil
	}
	references := mostSpecific(expression.References)
	for _, nested := range expression.NestedBlocks {
		references = append(references, argumentReferences(nested)...)
	}
	return references
}

func argumentReferences(arguments map[string]*tfjson.Expression) []string {
	var references []string
	for _, argument := range arguments {
		if argument != nil {
			references = append(references, referencesOf(argument.ExpressionData)...)
		}
	}
	return references
}
