package generate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The keys of attach_limit's options.
var (
	optionKeys  = []string{"ami_type", "extra_volumes", "max_pods", "headroom", "network", "instance_type"}
	networkKeys = []string{
		"cni", "eni_bound", "ipv6", "prefix_delegation", "custom_networking", "pod_eni", "multi_nic",
		"max_enis", "extra_enis",
	}
	rowKeys = []string{"name", "attachment_kind", "slots", "max_enis", "ipv4_per_eni", "architecture"}
)

func attachLimit(arguments ...*value.Node) (*value.Node, error) {
	switch {
	case len(arguments) == 0 || arguments[0].At() == nil:
		return nil, &ArgumentError{Err: errors.New("the function takes an instance type")}
	case len(arguments) > 2:
		return nil, &ArgumentError{Position: 2, Err: errors.New("pass all options in one object")}
	case slices.ContainsFunc(arguments, (*value.Node).HoldsUnknown):
		return unknown(), nil
	}
	var r reader
	name := r.text(argument{node: arguments[0]})
	options := argument{path: cluster.ArgumentNamed("options")}
	if len(arguments) == 2 {
		options.node = arguments[1].MapScalars(zeroAsUnset)
	}
	r.refuseOtherKeys(options, optionKeys)
	r.refuseOtherKeys(options.at("network"), networkKeys)
	node := r.machine(options)
	types := r.catalogWith(options.at("instance_type"), name)
	if !r.ok() {
		return nil, &ArgumentError{Position: len(arguments) - 1, Err: r.faults[0]}
	}
	var err error
	if node.Type, err = types.Lookup(name); err != nil {
		r.fail(argument{}, err)
		return nil, &ArgumentError{Err: errors.New(phrase.Sentence(r.faults[0].Cause()) +
			" If the type is real, pass its figures under instance_type in the options")}
	}
	return number(node.Safe().Limit), nil
}

// zeroAsUnset keeps what the function has always taken, and the data source does not: 0 or "" for an option's default.
func zeroAsUnset(scalar *value.Node) *value.Node {
	if scalar.Text == "0" || scalar.Text == "" {
		return null()
	}
	return scalar
}

func (r *reader) refuseOtherKeys(v argument, keys []string) {
	if !r.expect(v, value.Map) {
		return
	}
	for _, field := range v.node.Fields {
		if !slices.Contains(keys, field.Key) {
			r.failf(v, "there is no option %q.%s The keys here are %s",
				field.Key, phrase.DidYouMean(field.Key, keys), phrase.Or(keys))
		}
	}
}

// catalogWith adds the figures of one type, which need not repeat its name.
func (r *reader) catalogWith(figures argument, name string) catalog.Catalog {
	if !figures.isSet() {
		return catalog.Embedded()
	}
	r.refuseOtherKeys(figures, rowKeys)
	row := r.instanceType(figures)
	row.Name = cmp.Or(row.Name, name)
	types, err := catalog.Embedded().With(row)
	r.fail(figures, err)
	return types
}
