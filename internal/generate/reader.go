package generate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// reader turns values into the core's types, and collects what is wrong with them.
// Unknown text stays so. Any other unknown value reads as unset, and argument.known tells the two apart.
type reader struct {
	faults []*cluster.InputError
	policy Policy
}

func (r *reader) ok() bool { return len(r.faults) == 0 }

// fail records an error, at the place that it names or else at the value.
func (r *reader) fail(v argument, err error) {
	fault, placed := errors.AsType[*cluster.InputError](v.place().Fault(err))
	if !placed {
		return
	}
	fault = withoutOddType(fault)
	if !slices.ContainsFunc(r.faults, func(other *cluster.InputError) bool { return other.Error() == fault.Error() }) {
		r.faults = append(r.faults, fault)
	}
}

func (r *reader) failf(v argument, format string, args ...any) {
	r.fail(v, fmt.Errorf(format, args...))
}

// failWithin records faults whose paths begin in a block.
func (r *reader) failWithin(block argument, faults []*cluster.InputError) {
	for _, fault := range faults {
		r.fail(argument{path: within(block.path, fault.Place.Argument)}, fault.Err)
	}
}

func within(block, path *cluster.Argument) *cluster.Argument {
	if path == nil {
		return block
	}
	step := *path
	step.Parent = within(block, path.Parent)
	return &step
}

func (r *reader) require(block argument, names ...string) {
	for _, name := range names {
		if !block.at(name).isSet() {
			r.failf(block.at(name), "this argument is required")
		}
	}
}

func (r *reader) text(v argument) string {
	switch {
	case !v.isSet():
		return ""
	case v.is(value.List), v.is(value.Map):
		r.failf(v, "%s must be text, not %s", v.name(), v.node.Kind)
		return cluster.UnknownText
	}
	return v.node.Text
}

// choice is text for an argument with a few values. It is "" for any other.
func choice[Choice ~string](r *reader, v argument, choices []Choice) Choice {
	chosen := Choice(r.text(v))
	if v.isSet() && !cluster.IsUnknown(string(chosen)) && !slices.Contains(choices, chosen) {
		r.failf(v, "%s must be %s", v.name(), phrase.Or(choices))
		return ""
	}
	return chosen
}

// flag is nil for a value that is not set or not known.
func (r *reader) flag(v argument) *bool {
	if !v.isSet() || v.isUnknown() {
		return nil
	}
	if !v.node.Is(true) && !v.node.Is(false) {
		r.failf(v, "%s must be true or false", v.name())
	}
	return new(v.node.Is(true))
}

func (r *reader) flagOr(v argument, otherwise bool) bool {
	if on := r.flag(v); on != nil {
		return *on
	}
	return otherwise
}

// optionalCount is nil for a value that is not set or not known.
func (r *reader) optionalCount(v argument, least, most int) *int {
	if !v.isSet() || v.isUnknown() {
		return nil
	}
	var count int
	if err := v.node.Decode(&count); err != nil || count < least || count > most {
		r.failf(v, "%s must be a whole number between %d and %d", v.name(), least, most)
		return nil
	}
	return &count
}

// count is 0 for a value that is not set or not known.
func (r *reader) count(v argument, least int) int {
	return orZero(r.optionalCount(v, least, nodepool.LargestCount))
}

func orZero(number *int) int {
	if number == nil {
		return 0
	}
	return *number
}

// element stands an unknown value in for a null, for which no collection has a use.
func (r *reader) element(node *value.Node, path *cluster.Argument) argument {
	v := argument{node, path}
	if !v.isSet() {
		r.failf(v, "an element is null; leave it out, for example with compact()")
		v.node = unknown()
	}
	return v
}

func (r *reader) expect(v argument, kind value.Kind) bool {
	if v.isSet() && !v.isUnknown() && !v.is(kind) {
		r.failf(v, "%s must be %s, not %s", v.name(), kind, v.node.Kind)
	}
	return v.is(kind)
}

func (r *reader) items(list argument) []argument {
	if !r.expect(list, value.List) {
		return nil
	}
	items := make([]argument, len(list.node.Items))
	for i, item := range list.node.Items {
		items[i] = r.element(item, list.path.AtIndex(i))
	}
	return items
}

// knownItems leaves out the items that are unknown as a whole.
func (r *reader) knownItems(list argument) []argument {
	return slices.DeleteFunc(r.items(list), argument.isUnknown)
}

// knownTexts leaves out the items that are not known text.
func (r *reader) knownTexts(list argument) []argument {
	return slices.DeleteFunc(r.items(list), func(item argument) bool { return cluster.IsUnknown(r.text(item)) })
}

func (r *reader) entries(v argument) map[string]argument {
	entries := map[string]argument{}
	if r.expect(v, value.Map) {
		for _, field := range v.node.Fields {
			entries[field.Key] = r.element(field.Value, v.path.AtKey(field.Key))
		}
	}
	return entries
}

func (r *reader) refuseEmpty(v argument) {
	if (v.is(value.List) || v.is(value.Map)) && v.isEmpty() {
		r.failf(v, "%s must hold at least 1 element", v.name())
	}
}

func (r *reader) texts(list argument) []string {
	var texts []string
	for _, item := range r.items(list) {
		texts = append(texts, r.text(item))
	}
	return texts
}

func (r *reader) textMap(v argument) map[string]string {
	texts := map[string]string{}
	entries := r.entries(v)
	for _, key := range sortedKeys(entries) {
		texts[key] = r.text(entries[key])
	}
	return texts
}

func (r *reader) version(v argument, parse func(string) (release.Version, error)) release.Version {
	text := r.text(v)
	if !v.isSet() || cluster.IsUnknown(text) {
		return release.Version{}
	}
	version, err := parse(text)
	r.fail(v, err)
	return version
}

// subnets reads subnets_by_zone. A list that is unknown as a whole reads as one unknown id.
func (r *reader) subnets(byZone argument) map[string][]string {
	if !r.expect(byZone, value.Map) {
		return nil
	}
	r.refuseEmpty(byZone)
	subnets := map[string][]string{}
	entries := r.entries(byZone)
	for _, zone := range sortedKeys(entries) {
		r.refuseEmpty(entries[zone])
		subnets[zone] = r.texts(entries[zone])
		if entries[zone].isUnknown() {
			subnets[zone] = []string{cluster.UnknownText}
		}
	}
	return subnets
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
