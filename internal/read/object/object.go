// Package object reads the fields of one manifest, for the readers of each kind.
package object

import (
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Object is one object of a text.
type Object struct {
	*value.Node
	APIVersion, Kind string
}

func (o Object) String() string {
	name := o.TextAt("metadata", "name")
	if name == "" || cluster.IsUnknown(name) {
		return o.Kind
	}
	return fmt.Sprintf("%s %q", o.Kind, name)
}

// Metadata is what is read of any object's.
type Metadata struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}
