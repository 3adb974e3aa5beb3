package expression

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// builtin is one of Terraform's functions.
type builtin func(e *Evaluator, arguments []cty.Value) cty.Value

func (e *Evaluator) call(expr *hclsyntax.FunctionCallExpr, scope Scope) Traced {
	name := strings.TrimPrefix(expr.Name, "core::")
	switch {
	case name == "try" && !expr.ExpandFinal:
		return e.try(expr.Args, scope)
	case name == "can" && len(expr.Args) == 1:
		return Computed(e.can(expr.Args[0], scope))
	}
	arguments := make([]Traced, len(expr.Args))
	for i, argument := range expr.Args {
		arguments[i] = e.Evaluate(argument, scope)
	}
	if last := len(arguments) - 1; expr.ExpandFinal {
		final := arguments[last]
		entries, known := e.Entries(final.Value)
		if !known {
			return Computed(Unknown)
		}
		arguments = arguments[:last]
		for _, entry := range entries {
			arguments = append(arguments, final.Part(entry))
		}
	}
	e.calling = expr.NameRange
	return e.Call(name, arguments...)
}

// Call calls a function by its name.
func (e *Evaluator) Call(name string, arguments ...Traced) Traced {
	switch {
	case e.Files == nil:
		return Computed(Unknown) // a constant is wanted
	case builtins[name] != nil:
		result := Computed(builtins[name](e, bare(arguments)))
		if carry := carriers[name]; carry != nil && result.IsKnown() && !result.IsNull() {
			result.trace = carry(e, arguments, result.Value)
		} else if !result.IsKnown() {
			return e.callPartly(name, arguments).Aliased(e.aliasOfCall(name, arguments))
		}
		return result
	case name == "yamldecode" && len(arguments) == 1:
		return e.yamlDecode(arguments[0])
	case name == "templatefile" && len(arguments) == 2:
		return e.template(e.Call("file", arguments[0]), arguments[1])
	case name == "templatestring" && len(arguments) == 2:
		return e.template(arguments[0], arguments[1])
	case name == "yamldecode", name == "templatefile", name == "templatestring":
		return Computed(e.Fail())
	case e.Functions[name] == nil:
		return Computed(e.Because(gap.Plan, "The function %s is not evaluated.", name))
	case e.measure(bare(arguments)...).isTooLarge():
		return Computed(e.tooLarge("An argument of " + name))
	}
	return e.Functions[name](arguments)
}

// try takes a value that is unknown in part, where Terraform would call all of it unknown.
func (e *Evaluator) try(attempts []hclsyntax.Expression, scope Scope) Traced {
	for _, expr := range attempts {
		if value, succeeded := e.attempt(expr, scope); succeeded {
			return value
		}
	}
	return Computed(e.Fail())
}

func (e *Evaluator) can(expr hclsyntax.Expression, scope Scope) cty.Value {
	value, succeeded := e.attempt(expr, scope)
	if succeeded && !value.IsKnown() {
		return Unknown
	}
	return cty.BoolVal(succeeded)
}

// inspecting is for a function whose result depends on what its text says. A stand-in makes it unknown.
func inspecting(f function.Function) builtin {
	return library(f, func(x extent) bool { return !x.hasStandIn() })
}

// comparing is for a function that tells texts apart, which it can do for ids and zones.
func comparing(f function.Function) builtin {
	return library(f, func(x extent) bool { return !x.hasAnything })
}

// carrying is for a function that hands text on as it is, and so any stand-in.
func carrying(f function.Function) builtin {
	return library(f, func(extent) bool { return true })
}

// transforming is for a function that makes text of any text. Of a stand-in it makes another.
func transforming(name string, f function.Function) builtin {
	return func(e *Evaluator, arguments []cty.Value) cty.Value {
		if x := e.measure(arguments...); !x.hasStandIn() || x.hasUnknown || x.isTooLarge() {
			return inspecting(f)(e, arguments)
		}
		parts := []string{name}
		for _, argument := range arguments {
			parts = append(parts, e.text(argument))
		}
		return cty.StringVal(resource.ForAnything.Named(strings.Join(parts, " ")))
	}
}

func library(f function.Function, accepts func(extent) bool) builtin {
	return func(e *Evaluator, arguments []cty.Value) cty.Value {
		x := e.measure(arguments...)
		if x.isTooLarge() || !e.affordsConversion(x) {
			return e.tooLarge("A function's argument")
		}
		if !accepts(x) {
			return Unknown
		}
		result, succeeded := callLibrary(f, arguments)
		switch {
		case succeeded && result.IsKnown():
			return result
		case !succeeded && slices.ContainsFunc(arguments, isListOfZones):
			e.LacksZones = true
			return Unknown
		case succeeded, x.hasUnknown, x.hasObject, x.hasAnything:
			return Unknown // what stands in may be what is at fault
		}
		return e.Fail()
	}
}

func callLibrary(f function.Function, arguments []cty.Value) (cty.Value, bool) {
	parameters := f.Params()
	converted := make([]cty.Value, len(arguments))
	for i, argument := range arguments {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil {
			return Unknown, false
		}
		var fits bool
		if converted[i], fits = convertValue(argument, parameter.Type); !fits {
			return Unknown, false
		}
	}
	result, err := f.Call(converted)
	return result, err == nil
}

// convertValue turns the library's panics, as on elements that are unknown beside others, into a refusal.
func convertValue(value cty.Value, kind cty.Type) (converted cty.Value, fits bool) {
	if kind == cty.DynamicPseudoType {
		return value, true
	}
	defer func() {
		if recover() != nil {
			fits = false
		}
	}()
	converted, err := convert.Convert(value, kind)
	if err != nil {
		return Unknown, false
	}
	// Text such as "1e999999999" may have become a number.
	var x extent
	x.add(converted, 0)
	return converted, !x.isTooLarge()
}

// Convert gives a value a variable's type. Where unknown parts stand in the way, it leaves the value as it is.
func (e *Evaluator) Convert(value cty.Value, kind cty.Type, withDefaults func(cty.Value) cty.Value) cty.Value {
	x := e.measure(value)
	if x.isTooLarge() || !e.affordsConversion(x) {
		return e.tooLarge("A variable's value")
	}
	value = withDefaults(value)
	// To find one type for all elements, the library would make known ones unknown.
	if !value.IsKnown() || x.hasUnknown && kind.HasDynamicTypes() {
		return value
	}
	converted, fits := convertValue(value, kind)
	switch {
	case fits:
		return converted
	case x.isExact():
		return e.Fail()
	}
	return value
}
