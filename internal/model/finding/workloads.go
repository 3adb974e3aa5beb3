package finding

import (
	"cmp"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Workloads is a set of workloads' names. It is no slice, so that a Finding can be compared.
type Workloads struct{ names string }

const separator = "\x1f"

// WorkloadsOf returns the set of these workloads, each as NAMESPACE/NAME.
func WorkloadsOf(objects ...cluster.Object) Workloads {
	names := list.Map(objects, func(o cluster.Object) string { return cmp.Or(o.Namespace, "default") + "/" + o.Name })
	return Workloads{strings.Join(list.Distinct(names), separator)}
}

// Names lists them, sorted.
func (w Workloads) Names() []string {
	if w.names == "" {
		return nil
	}
	return strings.Split(w.names, separator)
}
