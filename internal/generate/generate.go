// Package generate works out what the provider's resources, data sources and functions give for their arguments.
// The provider serves it to Terraform, and the command calls it for those that it meets in source.
// It runs no rule: package planning does, on the Trial of a result.
//
// Arguments and outputs are trees. Any part of one may be unknown, a repeated block is a list of maps, and a single
// block is a map or a list of one. An output is known as soon as what it depends on is, and no sooner.
package generate

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Request is one resource or data source.
type Request struct {
	Arguments *value.Node
	// Prior holds a resource's attributes as of the last apply. It is nil for a new one.
	Prior *value.Node
	// Facts is nil for the embedded catalog.
	Facts Facts
	// OutputsOnly spares the work of preparing a Trial.
	OutputsOnly bool
}

// Facts is what the provider's configuration adds to the arguments. It reports its own failures.
type Facts interface {
	// Catalog returns one that has those of the named types that exist. It is not ready while that has to wait.
	Catalog(names []string) (types catalog.Catalog, ready bool)
}

// Result is what a Request gives.
type Result struct {
	// Outputs maps every computed attribute to its value. After a fault they are unknown.
	Outputs *value.Node
	// Faults are the arguments that cannot be used. They do not repeat a value that was refused.
	Faults []*cluster.InputError
	// Notices have yet to be held against the policy.
	Notices []finding.Finding
	Policy  Policy
	// Trial is nil while no rule can run. The outputs findings and not_checked are unknown in any case.
	Trial *Trial
}

// Resources gives each resource by its type.
var Resources = map[string]func(Request) Result{
	"ebsk8s_node_pool":     NodePool,
	"ebsk8s_csi_addon":     CSIAddon,
	"ebsk8s_cluster_check": ClusterCheck,
}

// DataSources gives each data source by its type.
var DataSources = map[string]func(Request) Result{
	"ebsk8s_attach_limit":  AttachLimit,
	"ebsk8s_attach_limits": AttachLimits,
}

type embeddedFacts struct{}

func (embeddedFacts) Catalog([]string) (catalog.Catalog, bool) { return catalog.Embedded(), true }

// run is the work on one Request.
type run struct {
	Request
	reader
	root    argument
	outputs fields
	notices []finding.Finding
	trial   *Trial
}

// start begins a run with these outputs unknown.
func start(request Request, outputs ...string) *run {
	if request.Facts == nil {
		request.Facts = embeddedFacts{}
	}
	r := &run{Request: request, root: argument{node: request.Arguments}, outputs: fields{}}
	for _, name := range outputs {
		r.outputs[name] = unknown()
	}
	return r
}

func (r *run) result() Result {
	if !r.ok() {
		r.trial = nil
		for name := range r.outputs {
			r.outputs[name] = unknown()
		}
	}
	return Result{Outputs: object(r.outputs), Faults: r.faults, Notices: r.notices, Policy: r.policy, Trial: r.trial}
}

// catalogFor is not ready after a fault either, since the rest of the work would only repeat that.
func (r *run) catalogFor(names []string) (catalog.Catalog, bool) {
	if !r.ok() {
		return catalog.Embedded(), false
	}
	return r.Facts.Catalog(names)
}

func (r *run) notify(notices ...finding.Finding) { r.notices = append(r.notices, notices...) }
