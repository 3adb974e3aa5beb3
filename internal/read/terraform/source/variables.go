package source

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Assignment gives a root's variable a value.
type Assignment struct {
	Name string
	// IsTyped is set when the text is code, even for a variable that declares no type.
	IsTyped bool
	// IsOfUnit is set for a -var of Terragrunt's, whose fault is not the caller's.
	IsOfUnit bool
	// argument is from a file. Without one, text is from the command line.
	argument *hclsyntax.Attribute
	text     string
	// fault is why the value cannot be read. Without a Name, it stands for all of its file.
	fault        error
	holdsSecrets bool
}

// ParseAssignment reads NAME=VALUE. As in Terraform, the variable's type decides whether the value is text or code.
func ParseAssignment(text string) (Assignment, error) {
	name, value, found := strings.Cut(text, "=")
	if !found || !hclsyntax.ValidIdentifier(name) {
		return Assignment{}, errors.New("it must be NAME=VALUE, as in region=us-east-1")
	}
	return Assignment{Name: name, text: value}, nil
}

// FileNames lists what the files that these assignments come from are called for, as prod for envs/prod.tfvars.
func FileNames(assignments []Assignment) []string {
	var names []string
	for _, a := range assignments {
		if a.argument != nil {
			c := newCandidate(nil, filepath.ToSlash(a.argument.SrcRange.Filename), ".")
			names = append(names, path.Base(c.name()))
		}
	}
	return slices.Compact(names)
}

// assignVariables takes what the root's files give, and lays those of its options over that.
func (r *Root) assignVariables(inFiles []Assignment) {
	r.noteFault(r.top.config.blank)
	r.assigned = map[string]Assignment{}
	for _, a := range slices.Concat(inFiles, r.options.Own, r.options.Variables) {
		if a.argument == nil || r.top.config.declares(a.Name) {
			r.noteFault(a.fault)
		}
		if a.Name != "" {
			r.assigned[a.Name] = a
			continue
		}
		// Any variable may be in a file that cannot be read. One of secrets is taken to fill in what has no value.
		for _, name := range r.Variables() {
			if _, isSet := r.assigned[name]; !a.holdsSecrets || !isSet && r.unit.Inputs[name] == nil && hasNoValue(r.top.config.blocks["var."+name]) {
				r.assigned[name] = a
			}
		}
	}
}

func (r *Root) noteFault(fault error) {
	if fault != nil && !slices.ContainsFunc(r.faults, func(other error) bool { return other.Error() == fault.Error() }) {
		r.faults = append(r.faults, fault)
	}
}

func hasNoValue(variable *hclsyntax.Block) bool {
	if isRequired(variable) {
		return true
	}
	var alone expression.Evaluator
	fallback := alone.Evaluate(variable.Body.Attributes["default"].Expr, expression.NoNames)
	return fallback.IsNull() || fallback.RawEquals(cty.StringVal("")) ||
		fallback.IsKnown() && fallback.CanIterateElements() && fallback.LengthInt() == 0
}

// ValueFaults lists the faults that cost only some values, as that of a file of variables does.
func (r *Root) ValueFaults() []error { return r.faults }

func (m *module) variable(name string) traced {
	return m.root.once(m, "var."+name, func() traced {
		switch block := m.config.blocks["var."+name]; {
		case m.config.isOutline:
			return m.outlineVariable(name, block)
		case block == nil:
			return m.undeclared("var." + name)
		case constant(block.Body, "sensitive") == "true", constant(block.Body, "ephemeral") == "true":
			return m.unknownVariable(name, gap.KeepSecretsApart, "is sensitive, so it is not read")
		default:
			return m.declaredVariable(name, block).Through(block.TypeRange)
		}
	})
}

// unknownVariable returns a stand-in, so that two uses of the variable are still known to be the same.
func (m *module) unknownVariable(name string, step gap.Step, reason string) traced {
	m.root.e.Because(step, "%s: var.%s %s.", placeOf(m.config.blocks["var."+name].TypeRange), name, reason)
	return expression.Computed(m.root.e.AnyText())
}

func (m *module) declaredVariable(name string, block *hclsyntax.Block) traced {
	e := m.root.e
	kind, withDefaults := typeOfVariable(e, block)
	given, isGiven := m.given(name, kind, block.Body.Attributes["type"] != nil)
	isNullable := constant(block.Body, "nullable") != "false"
	takesDefault := !isGiven || given.IsNull() && !isNullable
	fallback := block.Body.Attributes["default"]
	if takesDefault && fallback != nil {
		given = e.EvaluateAs(value.Default, fallback.Expr, expression.NoNames)
	}
	switch planned, isPlanned := m.plannedVariable(name); {
	case isPlanned && (!planned.IsNull() || isNullable):
		if !planned.RawEquals(given.Value) {
			given = expression.Computed(planned) // it was made with other files or flags
		}
	case !takesDefault || fallback != nil:
	case m.call == nil:
		return m.unknownVariable(name, gap.Variables, "has no value: give it with --var or --var-file")
	default:
		return m.unknownVariable(name, gap.Fix, "gets no value from "+m.call.address)
	}
	if m.call != nil && len(m.config.byType["ebsk8s_node_pool"]) > 0 {
		m.noteDroppedKeys(given.Node(value.Origin{}), kind)
	}
	converted := e.ConvertTraced(given, kind, withDefaults)
	if !converted.IsKnown() && given.IsWhollyKnown() {
		return m.unknownVariable(name, gap.Fix, "is given a value that does not fit its type")
	}
	return converted
}

func (m *module) plannedVariable(name string) (cty.Value, bool) {
	if m.call != nil || m.root.options.Plan == nil {
		return expression.Null, false
	}
	planned, isPlanned := m.root.options.Plan.Variable(name)
	return expression.FromNode(planned.Printable()).Value, isPlanned
}

func typeOfVariable(e *expression.Evaluator, block *hclsyntax.Block) (cty.Type, func(cty.Value) cty.Value) {
	unchanged := func(value cty.Value) cty.Value { return value }
	written := block.Body.Attributes["type"]
	if written == nil || !e.AffordsConstants(written.Expr) {
		return cty.DynamicPseudoType, unchanged
	}
	kind, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(written.Expr)
	switch {
	case diagnostics.HasErrors(): // such as the bare list of old code
		return cty.DynamicPseudoType, unchanged
	case defaults == nil:
		return kind, unchanged
	}
	return kind, defaults.Apply
}

// given returns the value that a variable gets from outside its module.
func (m *module) given(name string, kind cty.Type, isTyped bool) (traced, bool) {
	r := m.root
	if m.call != nil {
		if m.call.block.Body.Attributes[name] == nil {
			return null, false
		}
		return m.call.argument(name), true
	}
	assignment, isAssigned := r.assigned[name]
	switch {
	case !isAssigned:
		return r.input(name, !isTyped || kind.IsPrimitiveType())
	case assignment.fault != nil:
		return m.unknownVariable(name, StepFor(assignment.fault), "may be set in a file that was not read"), true
	case assignment.argument != nil:
		return r.e.Evaluate(assignment.argument.Expr, expression.NoNames).Through(assignment.argument.SrcRange), true
	case !isTyped && !assignment.IsTyped, kind.IsPrimitiveType():
		return computedText(assignment.text), true
	}
	if expression.CheckNesting([]byte(assignment.text), false) == nil {
		code, diagnostics := hclsyntax.ParseExpression([]byte(assignment.text), "", hcl.InitialPos)
		if !diagnostics.HasErrors() && len(code.Variables()) == 0 {
			return r.e.Evaluate(code, expression.NoNames), true
		}
	}
	if assignment.IsOfUnit {
		return m.unknownVariable(name, gap.Terragrunt, "is given a value with -var that could not be read"), true
	}
	err := fmt.Errorf(`%w %s: write its value as in a .tfvars file, as in ["a", "b"]`, ErrAssignment, name)
	r.err = cmp.Or(r.err, err)
	return unknown, true
}

// ErrAssignment is the error for a value on the command line that cannot be parsed.
var ErrAssignment = errors.New("--var")
