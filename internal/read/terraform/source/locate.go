package source

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
)

// place returns the block. For code that is not the user's, it is where the user asks for the instance.
func (in *instance) place() cluster.Place {
	place := placeOf(in.block.TypeRange)
	if !in.module.isUsers() {
		place = in.module.call.place()
		if forEach := in.block.Body.Attributes["for_each"]; forEach != nil {
			search := &locator{}
			if found := search.expression(in.module.site(), forEach.Expr, []string{in.key}); found.isExact() {
				place = found.place
			}
		}
	}
	place.Address = in.address
	return place
}

// PlaceOf returns the user's line that comes closest to writing the value at a path of keys and indexes.
func (in *instance) PlaceOf(path ...string) cluster.Place {
	place := in.place()
	holder := in.holder()
	if found := (&locator{}).body(site{holder.module, holder, holder.scope}, holder.block.Body, path); found.isFound() {
		place.File, place.Line = found.place.File, found.place.Line
	}
	return place
}

// site is where an expression is evaluated. Its instance may be nil.
type site struct {
	module   *module
	instance *instance
	scope    expression.Scope
}

func (m *module) site() site { return site{module: m, scope: m.scope} }

// location is a line of the user's, and how many steps of the path it falls short by.
type location struct {
	place cluster.Place
	short int
}

func (l location) isFound() bool { return l.place.File != "" }

func (l location) isExact() bool { return l.isFound() && l.short == 0 }

// or prefers the location that comes closer, and else the first.
func (l location) or(other location) location {
	if !l.isFound() || other.isFound() && other.short < l.short {
		return other
	}
	return l
}

func (s site) at(written hcl.Range, rest []string) location {
	if !s.module.isUsers() {
		return location{}
	}
	return location{placeOf(written), len(rest)}
}

// locator follows a path through the expressions that hand a value on.
type locator struct{ hops int }

func (l *locator) body(s site, body *hclsyntax.Body, path []string) location {
	if len(path) == 0 {
		return location{}
	}
	if argument := body.Attributes[path[0]]; argument != nil {
		return s.at(argument.NameRange, path[1:]).or(l.expression(s, argument.Expr, path[1:]))
	}
	if nested := firstBlock(body, path[0]); nested != nil {
		return s.at(nested.TypeRange, path[1:]).or(l.body(s, nested.Body, path[1:]))
	}
	return location{}
}

func (l *locator) expression(s site, expr hclsyntax.Expression, path []string) location {
	const maxHops = 200
	if l.hops++; l.hops > maxHops {
		return location{}
	}
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return l.expression(s, expr.Expression, path)
	case *hclsyntax.TemplateWrapExpr:
		return l.expression(s, expr.Wrapped, path)
	case *hclsyntax.ScopeTraversalExpr:
		return l.reference(s, slices.Concat(stepsOf(expr.Traversal), path))
	case *hclsyntax.IndexExpr:
		return l.expression(s, expr.Collection, slices.Concat([]string{s.text(expr.Key)}, path))
	case *hclsyntax.ConditionalExpr:
		if s.text(expr.Condition) == "false" {
			return l.expression(s, expr.FalseResult, path)
		}
		return l.expression(s, expr.TrueResult, path)
	case *hclsyntax.FunctionCallExpr:
		return l.call(s, expr, path)
	}
	if len(path) == 0 {
		return location{}
	}
	return l.element(s, expr, path)
}

// element looks into an expression that makes a collection.
func (l *locator) element(s site, expr hclsyntax.Expression, path []string) location {
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			if s.text(item.KeyExpr) == path[0] {
				return s.at(item.KeyExpr.Range(), path[1:]).or(l.expression(s, item.ValueExpr, path[1:]))
			}
		}
	case *hclsyntax.TupleConsExpr:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(expr.Exprs) {
			return s.at(expr.Exprs[i].Range(), path[1:]).or(l.expression(s, expr.Exprs[i], path[1:]))
		}
	case *hclsyntax.ForExpr:
		made := s.at(expr.ValExpr.Range(), path[1:])
		if expr.KeyExpr != nil && hcl.ExprAsKeyword(expr.KeyExpr) == expr.KeyVar {
			made = l.expression(s, expr.CollExpr, path).or(made)
		}
		return made.or(l.expression(s, expr.ValExpr, path[1:]))
	}
	return location{}
}

func (l *locator) call(s site, expr *hclsyntax.FunctionCallExpr, path []string) location {
	arguments := slices.Clone(expr.Args)
	switch expr.Name {
	case "merge":
		slices.Reverse(arguments)
	case "try", "coalesce", "tomap", "tolist", "jsonencode", "yamlencode":
	default:
		return location{}
	}
	var closest location
	for _, argument := range arguments {
		closest = closest.or(l.expression(s, argument, path))
	}
	return closest
}

func (l *locator) reference(s site, steps []string) location {
	if len(steps) < 2 {
		return location{}
	}
	m, name, rest := s.module, steps[1], steps[2:]
	switch {
	case steps[0] == "local" && m.config.locals[name] != nil:
		return l.expression(m.site(), m.config.locals[name].Expr, rest)
	case steps[0] == "var" && m.call != nil && m.call.block.Body.Attributes[name] != nil:
		return l.body(site{m.call.module, m.call, m.call.scope}, m.call.block.Body, steps[1:])
	case steps[0] == "var" && m.call == nil && m.root.assigned[name].argument != nil:
		return l.expression(m.site(), m.root.assigned[name].argument.Expr, rest)
	case steps[0] == "var" && m.config.blocks["var."+name] != nil:
		if fallback := m.config.blocks["var."+name].Body.Attributes["default"]; fallback != nil {
			return l.expression(m.site(), fallback.Expr, rest)
		}
	case steps[0] == "each" && name == "value" && s.instance != nil:
		if forEach := s.instance.block.Body.Attributes["for_each"]; forEach != nil {
			return l.expression(m.site(), forEach.Expr, slices.Concat([]string{s.instance.key}, rest))
		}
	}
	return location{}
}

// text evaluates a key or a condition.
func (s site) text(expr hclsyntax.Expression) string { return s.module.root.textOf(expr, s.scope) }

func stepsOf(traversal hcl.Traversal) []string {
	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			var alone expression.Evaluator
			key, _ := expression.Text(alone.Concatenate(step.Key))
			steps = append(steps, key)
		}
	}
	return steps
}
