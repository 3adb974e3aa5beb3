// Package generate works out what the provider's resources, data sources and functions give for their arguments.
// The provider serves it to Terraform, and the command calls it for those that it meets in source.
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
	// Facts is nil for the embedded catalog, without EC2.
	Facts Facts
	// OutputsOnly skips the rules, and leaves findings and not_checked unknown.
	OutputsOnly bool
}

// Facts is what the provider's configuration adds to the arguments. It reports its own failures.
type Facts interface {
	// Catalog returns one that has those of the named types that exist. It is not ready while that has to wait.
	Catalog(names []string) (types catalog.Catalog, ready bool)
	// EC2 returns what the rules that need AWS ask about these groups, or nil.
	EC2(groups []cluster.Group, levels cluster.Levels) *cluster.EC2Facts
}

// Result is what a Request gives.
type Result struct {
	// Outputs maps every computed attribute to its value. After a fault they are unknown.
	Outputs *value.Node
	// Faults are the arguments that cannot be used. They do not repeat a value that was refused.
	Faults []*cluster.InputError
	// Diagnostics are the findings and notices to show, at the levels that the user has set.
	Diagnostics []finding.Finding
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

func (embeddedFacts) EC2([]cluster.Group, cluster.Levels) *cluster.EC2Facts { return nil }

// run is the work on one Request.
type run struct {
	Request
	reader
	root        argument
	outputs     fields
	diagnostics []finding.Finding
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
		for name := range r.outputs {
			r.outputs[name] = unknown()
		}
	}
	return Result{Outputs: object(r.outputs), Faults: r.faults, Diagnostics: r.diagnostics}
}

// catalogFor is not ready after a fault either, since the rest of the work would only repeat that.
func (r *run) catalogFor(names []string) (catalog.Catalog, bool) {
	if !r.ok() {
		return catalog.Embedded(), false
	}
	return r.Facts.Catalog(names)
}

func (r *run) show(diagnostics ...finding.Finding) {
	r.diagnostics = append(r.diagnostics, diagnostics...)
}
