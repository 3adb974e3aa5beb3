// Package expression evaluates Terraform's expressions as far as they can be known without a plan.
//
// It walks HCL's syntax tree itself, for three things that HCL's own evaluation lacks: a fault or an unknown value
// spoils only what depends on it, text may be unknown in part (resource.StandIn), and work and size are limited.
package expression

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// Unknown is a value of which nothing is known.
var Unknown = cty.DynamicVal

// Null is null, of no type.
var Null = cty.NullVal(cty.DynamicPseudoType)

// Object is a value whose attributes are worked out when they are asked for, such as a module or a resource.
type Object func(attribute string) cty.Value

var objectType = cty.Capsule("object", reflect.TypeFor[Object]())

// Value returns the object as a value.
func (o Object) Value() cty.Value { return cty.CapsuleVal(objectType, &o) }

// Scope gives the value of a name that begins a reference.
type Scope func(name string) cty.Value

// NoNames is the scope of a constant, in which every name is unknown.
func NoNames(string) cty.Value { return Unknown }

// With returns the scope with one more name.
func (s Scope) With(name string, value cty.Value) Scope {
	return func(wanted string) cty.Value {
		if wanted == name {
			return value
		}
		return s(wanted)
	}
}

// Function is a function that the caller supplies. It gets its arguments as they are, also unknown ones.
type Function func(arguments []cty.Value) cty.Value

// Evaluator evaluates the expressions of one root module.
type Evaluator struct {
	// Name keeps this evaluator's stand-ins apart from those of others.
	Name string
	// Files is nil for an evaluator of constants, which calls no functions.
	Files Files
	// Functions adds to Terraform's own.
	Functions map[string]Function

	// LacksZones is set once a list of stand-in zones has proved too short.
	LacksZones bool

	steps, depth, standIns int
	// failed is set once the value at hand has met what Terraform calls an error, which try and can catch.
	failed bool
	causes []resource.Cause
	// files are those whose documents the value at hand may hold.
	files []string
	// calling is where the function at hand is called.
	calling hcl.Range
	// symbols holds the item at hand of each splat.
	symbols map[*hclsyntax.AnonSymbolExpr]cty.Value
}

// Result is a value that is kept for later use, with the causes of what is unknown in it.
type Result struct {
	Value  cty.Value
	Causes []resource.Cause
	// Files are those whose documents it may hold, as opposed to a word from them.
	Files []string
}

// Settle works out a value apart from the one at hand. The subject names it, should it be too large.
func (e *Evaluator) Settle(subject string, work func() cty.Value) Result {
	failed, causes, files := e.failed, e.causes, e.files
	e.causes, e.files = nil, nil
	result := Result{Value: work()}
	result.Files = slices.Compact(slices.Sorted(slices.Values(e.files)))
	switch extent := e.measure(result.Value); {
	case extent.isTooLarge():
		result.Value = e.tooLarge(subject)
		result.Causes = e.causes
	case extent.hasUnknown || extent.hasAnything:
		result.Causes = e.causes
	}
	e.failed, e.causes, e.files = failed, causes, files
	return result
}

// Use returns a result's value, and makes its causes those of the value at hand.
func (e *Evaluator) Use(result Result) cty.Value {
	for _, cause := range result.Causes {
		e.note(cause)
	}
	if e.Spend(len(result.Files)) {
		e.files = append(e.files, result.Files...)
	}
	return result.Value
}

// Sofar returns a part of the value at hand, with the causes and files that were met for it.
func (e *Evaluator) Sofar(part cty.Value) Result {
	return Result{Value: part, Causes: slices.Clip(e.causes), Files: slices.Clip(e.files)}
}

// Because returns Unknown, and records why.
func (e *Evaluator) Because(step gap.Step, format string, args ...any) cty.Value {
	e.note(resource.Cause{Step: step, Reason: fmt.Sprintf(format, args...)})
	return Unknown
}

func (e *Evaluator) note(cause resource.Cause) {
	const mostCauses = 20
	if len(e.causes) < mostCauses && !slices.Contains(e.causes, cause) {
		e.causes = append(e.causes, cause)
	}
}

// Fail returns Unknown for what Terraform would call an error.
func (e *Evaluator) Fail() cty.Value {
	e.failed = true
	return Unknown
}

// attempt evaluates an expression, and tells whether that went without an error.
func (e *Evaluator) attempt(expr hclsyntax.Expression, scope Scope) (cty.Value, bool) {
	failedBefore, causes := e.failed, e.causes
	e.failed = false
	value := e.Evaluate(expr, scope)
	succeeded := !e.failed
	e.failed = failedBefore
	if !succeeded {
		e.causes = causes
	}
	return value, succeeded
}

// AnyText returns a new stand-in for unknown text.
func (e *Evaluator) AnyText() cty.Value {
	e.standIns++
	return cty.StringVal(resource.ForAnything.Named(fmt.Sprint(e.Name, "#", e.standIns)))
}
