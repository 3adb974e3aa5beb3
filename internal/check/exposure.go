package check

import (
	"cmp"
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// keepsLevel tells whether a finding that endangers no workload in sight has its rule's level all the same.
// Whoever adds a resource of the provider has asked about limits and zones, so only their workloads can rule it out.
func keepsLevel(t *topology.Topology) bool {
	return t.InProvider && (len(t.Stateful()) == 0 || t.Cluster.MayLack(gap.Workloads))
}

// atRisk returns the workloads as a finding holds them.
func atRisk(workloads ...*topology.Workload) finding.Workloads {
	return finding.WorkloadsOf(list.Map(workloads, (*topology.Workload).Object)...)
}

// workloadsOn lists those with volumes that may land on a group.
func workloadsOn(t *topology.Topology, g *topology.Group) []*topology.Workload {
	return list.Map(t.TenantsOf(g), func(w topology.Tenant) *topology.Workload { return w.Workload })
}

// nameWorkloads begins a sentence, as in "shop/orders-db, with 3 volumes,".
func nameWorkloads(workloads []*topology.Workload) string {
	volumes := 0
	for _, w := range workloads {
		volumes += w.PossibleVolumes()
	}
	names := list.Map(workloads, func(w *topology.Workload) string { return w.Object().QualifiedName() })
	return fmt.Sprintf("%s, with %s,", phrase.Some(names), phrase.Count(volumes, "volume"))
}

// overfill says how near the input comes to passing the safe limit of some nodes.
type overfill struct {
	t *topology.Topology
	// reached holds the nodes on which it can, and tenants the workloads that land on those.
	reached map[*topology.Node]bool
	tenants []*topology.Workload
	// nearest is the node with the fewest slots to spare, once it has these volumes.
	nearest *topology.Node
	volumes int
}

func overfillOf(t *topology.Topology, nodes []*topology.Node) overfill {
	o := overfill{t: t, reached: map[*topology.Node]bool{}}
	for _, n := range nodes {
		safe := t.LikelySafe(n)
		volumes := t.MostVolumesOn(n, safe+1)
		if o.nearest == nil || cmp.Or(cmp.Compare(safe-volumes, o.spare()), cmp.Compare(n.Type.Name, o.nearest.Type.Name)) < 0 {
			o.nearest, o.volumes = n, volumes
		}
		if volumes > safe || n.RunsNearlyFull() {
			o.reached[n] = true
		}
	}
	o.tenants = t.TenantsOn(list.Where(nodes, func(n *topology.Node) bool { return o.reached[n] })...)
	return o
}

func (o overfill) spare() int { return o.t.LikelySafe(o.nearest) - o.volumes }

// matters tells whether a finding should speak of a node: it can be overfilled, or none can.
func (o overfill) matters(n *topology.Node) bool { return len(o.reached) == 0 || o.reached[n] }

func (o overfill) mattersOn(r topology.Running) bool { return o.matters(r.Node) }

// weigh names in a finding about too many volumes what it endangers, or makes it a note that says what it would take.
// The finding gives the numbers of one node, which must matter.
func (o overfill) weigh(f finding.Finding, n *topology.Node) finding.Finding {
	f.AtRisk = atRisk(o.tenants...)
	switch volumes := o.t.MostVolumesOn(n, topology.Unbounded); {
	case volumes > o.t.LikelySafe(n):
		f.Detail = fmt.Sprintf("%s can put %d on one %s. %s",
			nameWorkloads(o.t.TenantsOn(n)), volumes, n.Type.Name, f.Detail)
	case o.reached[n]:
		f.Detail = fmt.Sprintf("A running %s has %s already. %s",
			n.Type.Name, phrase.Count(n.Group.MostVolumes[n.Type.Name], "volume"), f.Detail)
	case keepsLevel(o.t):
	default:
		f.Severity, f.Shared.Weight = cluster.Note, -o.spare()
		f.Condition = fmt.Sprintf("It takes %s on one %s, and %s.",
			phrase.Count(o.t.LikelySafe(o.nearest)+1, "volume"), o.nearest.Type.Name, o.whatWasRead())
	}
	return f
}

func (o overfill) whatWasRead() string {
	switch {
	case len(o.t.Stateful()) == 0:
		return "no workload with volumes was read"
	case o.volumes == 0:
		return "no workload that was read puts one there"
	}
	return fmt.Sprintf("the workloads that were read put at most %d there", o.volumes)
}

// dependents finds the workloads at stake in a fault of a workload, or of a claim, a volume or a class that it needs.
type dependents struct {
	users map[cluster.Object][]*topology.Workload
	named map[cluster.Object]finding.Workloads
}

func (d *dependents) of(t *topology.Topology, object cluster.Object) finding.Workloads {
	if d.users == nil {
		d.users, d.named = usersOf(t), map[cluster.Object]finding.Workloads{}
	}
	if _, isNamed := d.named[object]; !isNamed {
		d.named[object] = atRisk(d.users[object]...)
	}
	return d.named[object]
}

func usersOf(t *topology.Topology) map[cluster.Object][]*topology.Workload {
	users := map[cluster.Object][]*topology.Workload{}
	for _, w := range t.Workloads {
		needs := []cluster.Object{w.Object()}
		for _, claim := range w.Claims() {
			needs = append(append(needs, claim.Object()), list.Map(claim.Classes, cluster.Class.Object)...)
			if claim.Bound != nil {
				needs = append(needs, claim.Bound.Object())
			}
		}
		for _, object := range needs {
			users[object] = append(users[object], w)
		}
	}
	return users
}
