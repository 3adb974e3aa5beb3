package generate

import (
	"errors"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const sensitiveValues = "sensitive_values"

// IsSensitive tells whether a place lies in sensitive_values.
func IsSensitive(place cluster.Place) bool {
	argument := place.Argument
	for argument != nil && argument.Parent != nil {
		argument = argument.Parent
	}
	return argument != nil && argument.Name == sensitiveValues
}

func (r *clusterRun) hasSensitiveValues() bool { return !r.root.at(sensitiveValues).isEmpty() }

// withoutSensitiveValues works the add-on out again, without those that are known.
func (r *clusterRun) withoutSensitiveValues(types catalog.Catalog) *Result {
	unknowns := slices.DeleteFunc(slices.Clone(r.root.at(sensitiveValues).node.Items), func(item *value.Node) bool {
		return !item.IsUnknown()
	})
	arguments := r.Arguments.With(sensitiveValues, &value.Node{Kind: value.List, Items: unknowns})
	public := startAddon(Request{Arguments: arguments, Prior: r.Prior})
	if public.ok() {
		public.generateForTrial(types)
	}
	return new(public.result())
}

// withoutKeys keeps only the line of a fault in sensitive values, as the parser's messages name keys.
func withoutKeys(err error) error {
	if fault, placed := errors.AsType[*cluster.InputError](err); placed && IsSensitive(fault.Place) {
		return fault.Place.Fault(errors.New("this is not a valid map of YAML or JSON. The details are withheld"))
	}
	return err
}
