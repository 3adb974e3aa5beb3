package expression

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// Evaluate returns an expression's value. Whatever of it cannot be evaluated is unknown.
func (e *Evaluator) Evaluate(expr hclsyntax.Expression, scope Scope) cty.Value {
	if !e.Spend(1) {
		return Unknown
	}
	if e.depth >= maxDepth {
		return e.Because(gap.Plan, "Expressions and references are more than %d deep.", maxDepth)
	}
	e.depth++
	files := len(e.files)
	value := e.evaluate(expr, scope)
	if len(e.files) > files && isWord(value) {
		e.files = e.files[:files]
	}
	e.depth--
	return value
}

// isWord tells whether a value is a scalar that is too plain to be a document.
func isWord(value cty.Value) bool {
	text, _ := Text(value)
	return !IsUnknown(value) && value.Type().IsPrimitiveType() && !strings.ContainsAny(text, "\n{") &&
		!strings.Contains(text, ": ")
}

func (e *Evaluator) evaluate(expr hclsyntax.Expression, scope Scope) cty.Value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return expr.Val
	case *hclsyntax.ParenthesesExpr:
		return e.Evaluate(expr.Expression, scope)
	case *hclsyntax.ScopeTraversalExpr:
		return e.traverse(scope(expr.Traversal.RootName()), expr.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return e.traverse(e.Evaluate(expr.Source, scope), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return e.Index(e.Evaluate(expr.Collection, scope), e.Evaluate(expr.Key, scope))
	case *hclsyntax.SplatExpr:
		return e.splat(expr, scope)
	case *hclsyntax.AnonSymbolExpr:
		return e.symbols[expr]
	case *hclsyntax.TupleConsExpr:
		return cty.TupleVal(e.evaluateAll(expr.Exprs, scope))
	case *hclsyntax.ObjectConsExpr:
		return e.object(expr, scope)
	case *hclsyntax.ObjectConsKeyExpr:
		if keyword := hcl.ExprAsKeyword(expr); keyword != "" {
			return cty.StringVal(keyword)
		}
		return e.Evaluate(expr.Wrapped, scope)
	case *hclsyntax.ForExpr:
		return e.loop(expr, scope)
	case *hclsyntax.ConditionalExpr:
		return e.conditional(expr, scope)
	case *hclsyntax.UnaryOpExpr:
		return e.operate(expr.Op, e.Evaluate(expr.Val, scope))
	case *hclsyntax.BinaryOpExpr:
		return e.binary(expr, scope)
	case *hclsyntax.FunctionCallExpr:
		return e.call(expr, scope)
	case *hclsyntax.TemplateWrapExpr:
		return e.Evaluate(expr.Wrapped, scope)
	case *hclsyntax.TemplateExpr:
		return e.Concatenate(e.evaluateAll(expr.Parts, scope)...)
	case *hclsyntax.TemplateJoinExpr:
		if parts := e.Evaluate(expr.Tuple, scope); IsList(parts) {
			return e.Concatenate(parts.AsValueSlice()...)
		}
	}
	return Unknown
}

func (e *Evaluator) evaluateAll(exprs []hclsyntax.Expression, scope Scope) []cty.Value {
	values := make([]cty.Value, len(exprs))
	for i, expr := range exprs {
		values[i] = e.Evaluate(expr, scope)
	}
	return values
}

// Concatenate joins values as a template does, with a stand-in for each that is unknown.
func (e *Evaluator) Concatenate(parts ...cty.Value) cty.Value {
	var joined strings.Builder
	for _, part := range parts {
		text := e.text(part)
		if joined.Len()+len(text) > MaxTextSize || !e.Spend(len(text)/bytesPerStep) {
			return e.tooLarge("A template's result")
		}
		joined.WriteString(text)
	}
	return cty.StringVal(joined.String())
}

// text returns a scalar as text, and a stand-in for anything else.
func (e *Evaluator) text(value cty.Value) string {
	if converted := e.convertScalar(value, cty.String); converted.IsKnown() {
		return converted.AsString()
	}
	return e.AnyText().AsString()
}

func (e *Evaluator) object(expr *hclsyntax.ObjectConsExpr, scope Scope) cty.Value {
	attributes := make(map[string]cty.Value, len(expr.Items))
	for _, item := range expr.Items {
		attributes[e.text(e.Evaluate(item.KeyExpr, scope))] = e.Evaluate(item.ValueExpr, scope)
	}
	return cty.ObjectVal(attributes)
}

func (e *Evaluator) splat(expr *hclsyntax.SplatExpr, scope Scope) cty.Value {
	source := e.Evaluate(expr.Source, scope)
	var items []cty.Value
	switch {
	case IsUnknown(source):
		return Unknown
	case IsList(source):
		items = source.AsValueSlice()
	case !source.IsNull():
		items = []cty.Value{source}
	}
	if e.symbols == nil {
		e.symbols = map[*hclsyntax.AnonSymbolExpr]cty.Value{}
	}
	for i, item := range items {
		e.symbols[expr.Item] = item
		items[i] = e.Evaluate(expr.Each, scope)
	}
	return cty.TupleVal(items)
}

// Entry is one element of a collection. In a set, the key is the value.
type Entry struct{ Key, Value cty.Value }

// Entries returns a collection's elements, unless their number is unknown or it is no collection.
func (e *Evaluator) Entries(collection cty.Value) ([]Entry, bool) {
	if !IsList(collection) && !isMap(collection) {
		if !IsUnknown(collection) && !collection.Type().IsCapsuleType() {
			e.Fail()
		}
		return nil, false
	}
	if !collection.Length().IsKnown() || !e.Spend(collection.LengthInt()) {
		return nil, false
	}
	entries := make([]Entry, 0, collection.LengthInt())
	for key, value := range collection.Elements() {
		entries = append(entries, Entry{key, value})
	}
	return entries, true
}

func (e *Evaluator) loop(expr *hclsyntax.ForExpr, scope Scope) cty.Value {
	entries, known := e.Entries(e.Evaluate(expr.CollExpr, scope))
	if !known {
		return Unknown
	}
	var items []cty.Value
	groups := map[string][]cty.Value{}
	for _, entry := range entries {
		inner := scope.With(expr.KeyVar, entry.Key).With(expr.ValVar, entry.Value)
		if expr.CondExpr != nil {
			included := e.convertScalar(e.Evaluate(expr.CondExpr, inner), cty.Bool)
			if !included.IsKnown() {
				return Unknown
			}
			if included.False() {
				continue
			}
		}
		if value := e.Evaluate(expr.ValExpr, inner); expr.KeyExpr == nil {
			items = append(items, value)
		} else {
			key := e.text(e.Evaluate(expr.KeyExpr, inner))
			groups[key] = append(groups[key], value)
		}
	}
	if expr.KeyExpr == nil {
		return cty.TupleVal(items)
	}
	return e.objectOfGroups(groups, expr.Group)
}

func (e *Evaluator) objectOfGroups(groups map[string][]cty.Value, isGrouping bool) cty.Value {
	attributes := make(map[string]cty.Value, len(groups))
	for key, values := range groups {
		switch {
		case isGrouping && resource.ForAnything.In(key) && len(groups) > 1:
			return Unknown // any two of the keys may be the same
		case isGrouping:
			attributes[key] = cty.TupleVal(values)
		case len(values) > 1:
			return e.Fail()
		default:
			attributes[key] = values[0]
		}
	}
	return cty.ObjectVal(attributes)
}
