// Package helmvalues reads the values of the driver and of the VPC CNI, whatever installs them.
package helmvalues

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// MaxSize is the most bytes that one text of values may have.
const MaxSize = 1 << 20

// Read reads the driver's Helm values, also from under an umbrella chart's key for it.
func Read(place cluster.Place, text string) ([]cluster.ValuesFile, error) {
	documents, err := Parse(text)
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

// ReadCNI reads the network settings among the values of the vpc-cni add-on.
func ReadCNI(place cluster.Place, text string) (attach.Network, error) {
	network, err := ParseCNI(text)
	return network, place.Fault(err)
}

// Parse returns the documents of a text of values. It quotes no value in its errors, as values may be sensitive.
func Parse(text string) ([]*value.Node, error) { return valuesOf(text, value.Documents) }

// ParseAsHelm returns the documents of a text of values, and quotes no value in its errors.
// Of a repeated key the last wins, on which generated values often rely.
func ParseAsHelm(text string) ([]*value.Node, error) { return valuesOf(text, value.Rendered) }

func valuesOf(text string, parse func(string) iter.Seq2[*value.Node, error]) ([]*value.Node, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("values may have at most %d MiB", MaxSize>>20)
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

// ParseCNI is ReadCNI for a text without a place.
func ParseCNI(text string) (attach.Network, error) {
	var network attach.Network
	documents, err := Parse(text)
	for _, root := range documents {
		err = cmp.Or(err, TakeCNI(&network, root))
	}
	return network, err
}

// TakeCNI lays the settings among the values of the VPC CNI's add-on or chart over the network's.
// It takes all that it can, and returns the first fault. That of an unknown value wraps value.ErrTemplate.
func TakeCNI(network *attach.Network, values *value.Node) (err error) {
	env := values.At("env")
	if env.IsUnknown() {
		return NotKnown(env.Origin, "env")
	} else if env != nil && env.Kind != value.Map {
		return notAMap(env, "env")
	}
	for _, variable := range env.Entries() {
		if variable.Value.Kind != value.Null && !TakeVariable(network, variable.Key, variable.Value.Text) {
			err = cmp.Or(err, NotKnown(variable.Origin(), variable.Key))
		}
	}
	return err
}

// NotKnown is the fault of a variable whose value is a placeholder, or unknown.
func NotKnown(at value.Origin, name string) error {
	if cluster.IsUnknown(name) {
		name = "a variable"
	}
	return fmt.Errorf("%w; %w", at.Errorf("the value of %s is not known", name), value.ErrTemplate)
}

// TakeVariable takes in a variable of the VPC CNI. It is false for one that may bear on the limit, and is not known.
func TakeVariable(network *attach.Network, name, text string) bool {
	if cluster.IsUnknown(name) || attach.ReadsVariable(name) && (cluster.IsUnknown(text) || value.IsPlaceholder(text)) {
		return false
	}
	network.SetVariable(name, text)
	return true
}
