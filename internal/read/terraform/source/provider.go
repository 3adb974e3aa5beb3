package source

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// Provider returns the provider block as a resource.
func (in *instance) Provider() *resource.Resource {
	provider := in.providerBlock()
	if provider == nil {
		return nil
	}
	if provider.provider == nil {
		provider.provider = provider.resource()
	}
	return provider.provider
}

// providerBlock follows the provider argument, and the providers of each call around the resource.
func (in *instance) providerBlock() *instance {
	name, _, _ := strings.Cut(in.block.Labels[0], "_")
	var key string
	if named := in.block.Body.Attributes["provider"]; named != nil {
		name, key = in.providerIn(named.Expr)
	}
	for m := in.module; ; m = m.call.module {
		if block := m.config.provider(name); block != nil {
			return m.expand(block).withKey(key)
		}
		if m.call == nil {
			return nil
		}
		if passed := m.call.passedProvider(name); passed != nil {
			name, key = m.call.providerIn(passed)
		}
	}
}

// provider returns the block with a name such as helm or helm.blue.
// One without settings only stands for what the module's caller passes.
func (c *config) provider(name string) *hclsyntax.Block {
	for _, block := range c.providers {
		own, settings := block.Labels[0], len(argumentsOf(block.Body))
		if alias := constant(block.Body, "alias"); alias != "" {
			own, settings = own+"."+alias, settings-1
		}
		if own == name && settings > 0 {
			return block
		}
	}
	return nil
}

func (x *expansion) withKey(key string) *instance {
	for _, in := range x.instances {
		if in.key == key {
			return in
		}
	}
	return nil
}

func (in *instance) passedProvider(name string) hclsyntax.Expression {
	if providers := in.block.Body.Attributes["providers"]; providers != nil {
		if passed, isMap := providers.Expr.(*hclsyntax.ObjectConsExpr); isMap {
			for _, item := range passed.Items {
				if inner, _ := in.providerIn(item.KeyExpr); inner == name {
					return item.ValueExpr
				}
			}
		}
	}
	return nil
}

// providerIn reads a reference to a provider. It has a key where OpenTofu's for_each makes several of one block.
func (in *instance) providerIn(expr hclsyntax.Expression) (name, key string) {
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return in.providerIn(expr.Wrapped)
	case *hclsyntax.IndexExpr:
		name, _ = in.providerIn(expr.Collection)
		return name, in.module.root.textOf(expr.Key, in.scope)
	case *hclsyntax.ScopeTraversalExpr:
		steps := stepsOf(expr.Traversal)
		end := min(len(steps), 2)
		return strings.Join(steps[:end], "."), strings.Join(steps[end:], "")
	}
	return in.module.root.textOf(expr, in.scope), "" // as JSON writes it
}
