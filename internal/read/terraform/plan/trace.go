package plan

import (
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// trail is a resource.Trail in the making.
type trail struct {
	found                  []*record
	some, constant, opaque bool
}

func (t *trail) join(other trail) {
	for _, r := range other.found {
		if len(other.found) > 1 || !slices.Contains(t.found, r) {
			t.found = append(t.found, r)
		}
	}
	t.some = t.some || other.some
	t.constant = t.constant || other.constant
	t.opaque = t.opaque || other.opaque
}

// keyed narrows a whole collection to its instance with this key. Among anything else, a key may pick any.
func (t trail) keyed(key string) trail {
	at := slices.IndexFunc(t.found, func(r *record) bool { return r.key == key })
	mixed := slices.ContainsFunc(t.found, func(r *record) bool {
		return r.in != t.found[0].in || r.name != t.found[0].name
	})
	if at < 0 || mixed || !t.some {
		t.some = true
	} else {
		t.found = t.found[at : at+1 : at+1]
		t.some = false
	}
	return t
}

// maxHops ends a trace that goes in circles, which no real plan does.
const maxHops = 1000

// tracer follows references to resources of some types. One to any other resource is opaque.
type tracer struct {
	kinds []string
	hops  int
}

func (t *tracer) expression(scope instance, expression *tfjson.ExpressionData) trail {
	if expression == nil {
		return trail{opaque: true}
	}
	references := mostSpecific(expression.References)
	all := trail{constant: len(references) == 0}
	byKey := false
	for _, reference := range references {
		if t.hops++; t.hops > maxHops {
			return trail{opaque: true}
		}
		if reference == "each.key" {
			byKey = true
		} else {
			all.join(t.reference(scope, splitPath(reference)))
		}
	}
	if byKey {
		all.constant = all.constant || len(all.found) == 0
		return all.keyed(scope.key)
	}
	return all
}

// mostSpecific drops what Terraform lists after each reference: every shorter form of it.
func mostSpecific(references []string) []string {
	var specific []string
	for i, reference := range references {
		if i == 0 ||
			!strings.HasPrefix(references[i-1], reference+".") && !strings.HasPrefix(references[i-1], reference+"[") {
			specific = append(specific, reference)
		}
	}
	return specific
}

func (t *tracer) reference(scope instance, path steps) trail {
	switch path.first() {
	case "var":
		return t.variable(scope.in, path.rest())
	case "module":
		return t.output(scope.in, path.rest())
	case "each":
		return t.eachValue(scope, path.rest().rest())
	case "count":
		return trail{some: true}
	case "path", "terraform":
		return trail{constant: true}
	}
	return t.resource(scope.in, path)
}

func (t *tracer) variable(in *module, path steps) trail {
	if in.call.in == nil {
		return trail{constant: true}
	}
	passed := in.call.block.argument(path.first())
	if passed == nil {
		return trail{constant: true} // its default
	}
	return t.expression(in.call, passed).part(path.rest())
}

func (t *tracer) output(in *module, path steps) trail {
	name, key, rest := path.named()
	child := in.child(name, key)
	if child.config == nil {
		return trail{opaque: true}
	}
	expression := parseExpression(child.config.Outputs[rest.first()].Expression)
	return t.expression(instance{in: child}, expression).part(rest.rest())
}

// part is the trail of an item or attribute of the value.
func (t trail) part(path steps) trail {
	t.some = t.some || len(path) > 0
	return t
}

func (t *tracer) eachValue(scope instance, path steps) trail {
	if scope.block == nil {
		return trail{opaque: true}
	}
	forEach := parseExpression(scope.block.ForEach)
	if forEach != nil && len(path) > 0 && hasConstantEntry(scope, forEach) {
		return trail{constant: true}
	}
	return t.expression(instance{in: scope.in}, forEach).keyed(scope.key)
}

// hasConstantEntry tells whether for_each draws on a variable in which this instance's entry is written out.
// Modules filter such a map by locals, which would make all of it opaque.
func hasConstantEntry(scope instance, forEach *tfjson.ExpressionData) bool {
	for _, reference := range forEach.References {
		if !strings.HasPrefix(reference, "var.") && !strings.HasPrefix(reference, "local.") {
			return false
		}
	}
	key, _ := strconv.Unquote(strings.Trim(scope.key, "[]"))
	return slices.ContainsFunc(forEach.References, func(reference string) bool {
		name, isVariable := strings.CutPrefix(reference, "var.")
		passed := scope.in.call.block.argument(name)
		if !isVariable || passed == nil {
			return false
		}
		entries, _ := passed.ConstantValue.(map[string]any)
		return entries[key] != nil
	})
}

// passThroughs gives the argument that these resources hand on unchanged.
var passThroughs = map[string]string{"time_sleep": "triggers", "null_resource": "triggers", "terraform_data": "input"}

func (t *tracer) resource(in *module, path steps) trail {
	kind, name, key, rest := path.resource()
	if argument, ok := passThroughs[kind]; ok && rest.first() != "id" {
		block := in.config.resource(name)
		through := t.expression(instance{in: in, block: block, key: key}, block.argument(argument))
		through.some = through.some || len(rest) != 1
		return through
	}
	if !slices.Contains(t.kinds, kind) {
		return trail{opaque: true}
	}
	instances := in.resources[name]
	if key == "" {
		return trail{found: instances, some: len(instances) > 0 && instances[0].key != ""}
	}
	if at := slices.IndexFunc(instances, func(r *record) bool { return r.key == key }); at >= 0 {
		return trail{found: instances[at : at+1]}
	}
	return trail{constant: true} // an instance that does not exist, in a try or in a branch not taken
}
