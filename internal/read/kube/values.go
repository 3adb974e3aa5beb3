package kube

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// MaxValuesSize is the most bytes that one text of values may have.
const MaxValuesSize = 1 << 20

// ReadValues reads the driver's Helm values, also from under an umbrella chart's key for it.
func ReadValues(place cluster.Place, text string) ([]cluster.ValuesFile, error) {
	documents, err := parseValues(text)
	if err != nil {
		return nil, place.Fault(err)
	}
	var files []cluster.ValuesFile
	for _, root := range documents {
		own, ofSubchart := place.Holding(root).Field(cluster.DriverName)
		if ofSubchart {
			if root = own.Value; root.Kind == value.Null {
				root = &value.Node{Kind: value.Map, Origin: own.Origin()}
			} else if root.Kind != value.Map {
				return nil, place.Fault(notAMap(root, cluster.DriverName))
			}
		}
		files = append(files, cluster.ValuesFile{Root: root, Place: place, OfSubchart: ofSubchart})
	}
	return files, nil
}

// ReadCNIValues reads the network settings among the values of the vpc-cni add-on.
func ReadCNIValues(place cluster.Place, text string) (attach.Network, error) {
	network, err := parseCNIValues(text)
	return network, place.Fault(err)
}

// parseValues returns the documents of a text of values. It quotes no value in its errors, as values may be sensitive.
func parseValues(text string) ([]*value.Node, error) { return valuesOf(text, value.Documents) }

// ParseValuesAsHelm returns the documents of a text of values, and quotes no value in its errors.
// Of a repeated key the last wins, on which generated values often rely.
func ParseValuesAsHelm(text string) ([]*value.Node, error) { return valuesOf(text, value.Rendered) }

func valuesOf(text string, parse func(string) iter.Seq2[*value.Node, error]) ([]*value.Node, error) {
	if len(text) > MaxValuesSize {
		return nil, fmt.Errorf("values may have at most %d MiB", MaxValuesSize>>20)
	}
	var documents []*value.Node
	for root, err := range parse(text) {
		if err != nil {
			return nil, err
		}
		if root.Kind != value.Map {
			return nil, notAMap(root, "values")
		}
		documents = append(documents, root)
	}
	return documents, nil
}

func notAMap(node *value.Node, what string) error {
	return node.Errorf("%s must be a map, not %s", what, node.Kind)
}

func parseCNIValues(text string) (attach.Network, error) {
	var network attach.Network
	documents, err := parseValues(text)
	for _, root := range documents {
		err = cmp.Or(err, TakeCNIValues(&network, root))
	}
	return network, err
}

// TakeCNIValues lays the settings among the values of the VPC CNI's add-on or chart over the network's.
// It takes all that it can, and returns the first fault. That of an unknown value wraps value.ErrTemplate.
func TakeCNIValues(network *attach.Network, values *value.Node) (err error) {
	env := values.At("env")
	if env.IsUnknown() {
		return notKnown(env.Origin, "env")
	} else if env != nil && env.Kind != value.Map {
		return notAMap(env, "env")
	}
	for _, variable := range env.Entries() {
		if variable.Value.Kind != value.Null && !takeVariable(network, variable.Key, variable.Value.Text) {
			err = cmp.Or(err, notKnown(variable.Origin(), variable.Key))
		}
	}
	return err
}

func notKnown(at value.Origin, name string) error {
	if cluster.IsUnknown(name) {
		name = "a variable"
	}
	return fmt.Errorf("%w; %w", at.Errorf("the value of %s is not known", name), value.ErrTemplate)
}

// embedded reads the configurationValues of an eksctl add-on, a text within the text, with parse.
func (r *reader) embedded(node *value.Node, parse func(text string) error) {
	if !node.IsScalar() {
		r.failf(node.Origin,
			"configurationValues must be text that holds JSON or YAML, not %s; put | after the colon", node.Kind)
	} else if err := parse(node.Text); err != nil {
		place := r.place.From(node.Origin)
		if inner, ok := errors.AsType[*value.Error](err); ok {
			place = r.place.From(node.LineOfText(inner.Line))
		}
		if value.IsPlaceholder(node.Text) && !errors.Is(err, value.ErrTemplate) {
			err = fmt.Errorf("%w; %w", err, value.ErrTemplate)
		}
		r.keep(&cluster.InputError{Place: place, Err: fmt.Errorf("in configurationValues, %w", err)})
	}
}
