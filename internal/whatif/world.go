package whatif

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// World is a cluster that scenarios can be tried on.
type World struct {
	*topology.Topology
	groups []*group
	zones  []string
	// snapshot and running are nil unless the cluster was seen running.
	snapshot *snapshot.Snapshot
	running  *layout
	// lacksController is set where the driver's controller is installed, and has no ready pod even now.
	lacksController bool
}

// group is a group as it runs, as it is declared, or both.
type group struct {
	name string
	// names are all that a scenario can call it by.
	names []string
	// next says what its new nodes are like. It is nil for a group that gets none.
	next *topology.Group
	// prior is the group before a plan, or nil.
	prior *cluster.Group
	// nodes are those that run.
	nodes  []*node
	offers []*offer
}

// layout says which pod is on which node.
type layout struct {
	nodes []*node
	pods  []*pod
	// podOf finds a pod by the form that it has on its node. It lacks those of DaemonSets.
	podOf map[*schedule.Pod]*pod
	// Of a running cluster, isOfDaemon tells the pods that each node gets, and resources holds all that pods ask for.
	isOfDaemon map[*schedule.Pod]bool
	resources  map[corev1.ResourceName]bool
}

type node struct {
	*schedule.Node
	name, instanceType string
	// group is nil on Fargate, where each pod gets a node whatever is lost.
	group *group
	// overstates holds the drivers of which the scheduler would give it more volumes than are safe.
	overstates []string
	// For a node that a scenario adds, comes says whether it does in its zone, and comesAnywhere whether in any.
	comes, comesAnywhere arrival
}

type pod struct {
	// Pod is the one that takes its place, which differs in its ephemeral volumes.
	*schedule.Pod
	name string
	of   *workload
	// node is nil for a pod that is Pending.
	node *node
	// isReady is as a budget counts it, and hasStarted is false for a pod that no budget protects.
	isReady, hasStarted bool
	// isAiling is set where its status says that it is not ready.
	isAiling bool
	// ephemeral lists, of a pod that is only declared, the volumes that go with it.
	ephemeral []*schedule.Volume
	// caveat is a sentence on why it may not run where it fits, or empty.
	caveat string
	// losesClaim is set where a claim has been deleted, and isLocal where a volume is on its node's own disk.
	losesClaim, isLocal bool
}

type workload struct {
	cluster.Object
	pods         []*pod
	isController bool
	scaler       snapshot.Scaler
}

// New takes a cluster and, if it was seen running, the snapshot of it. Pods and nodes are then the snapshot's.
func New(c *cluster.Cluster, types catalog.Catalog, s *snapshot.Snapshot) (*World, error) {
	own := *c
	own.Groups = slices.Clone(c.Groups)
	for i := range own.Groups {
		if g := &own.Groups[i]; g.IsObserved && g.Manager == cluster.Karpenter {
			g.Unknown |= cluster.Types // a NodePool seldom allows only those that run
		}
	}
	t, err := topology.Resolve(&own, types)
	if err != nil {
		return nil, err
	}
	w := &World{Topology: t, snapshot: s}
	w.findGroups()
	if s != nil {
		w.observe()
	}
	w.findZones()
	w.nameGroups()
	for _, g := range w.groups {
		g.offers = w.offersOf(g)
	}
	return w, nil
}

func (w *World) findGroups() {
	byIdentity := map[string]*group{}
	// The group that stands for all of Auto Mode is needless beside its NodePools.
	hasPools := slices.ContainsFunc(w.Groups, func(g *topology.Group) bool { return isAutoModePool(g.Group) })
	for _, next := range w.Groups {
		if next.Manager != cluster.Fargate && (next.Manager != cluster.AutoMode || isAutoModePool(next.Group) == hasPools) {
			g := &group{name: cmp.Or(next.Name, next.Place.Address), next: next}
			w.groups, byIdentity[identityOf(next.Group)] = append(w.groups, g), g
		}
	}
	for i := range w.Cluster.Before.Groups {
		prior := &w.Cluster.Before.Groups[i]
		switch same := byIdentity[identityOf(prior)]; {
		case same != nil:
			same.name, same.prior = prior.Name, prior
		case prior.IsAutoScalingGroup() || prior.Turnover != "":
			w.groups = append(w.groups, &group{name: prior.Name, prior: prior})
		}
	}
}

// identityOf is what a group keeps through a plan.
func identityOf(g *cluster.Group) string {
	if g.IsAutoScalingGroup() {
		return g.Place.Address
	}
	return string(g.Manager) + " " + g.Name
}

func isAutoModePool(g *cluster.Group) bool { return g.Manager == cluster.AutoMode && g.IsNodePool() }

func (w *World) findZones() {
	for _, zone := range w.Zones() {
		w.zones = append(w.zones, zone.Name)
	}
	for _, g := range w.groups {
		w.zones = append(w.zones, list.Map(g.nodes, func(n *node) string { return n.Zone })...)
	}
	if w.snapshot != nil {
		for _, volume := range w.snapshot.Volumes {
			if cluster.IsEBSDriver(volume.Driver) {
				w.zones = append(w.zones, volume.Zones...)
			}
		}
	}
	w.zones = list.Where(list.Distinct(w.zones), func(zone string) bool { return zone != "" && !cluster.IsZoneID(zone) })
	if len(w.zones) == 0 && w.running == nil {
		w.zones = []string{cluster.StandInZone(1), cluster.StandInZone(2), cluster.StandInZone(3)}
	}
}

// IsRunning tells whether the pods and nodes are those of a running cluster.
func (w *World) IsRunning() bool { return w.running != nil }

// HasPods tells whether there is anything to ask about: groups, and pods that may have EBS volumes.
func (w *World) HasPods() bool {
	if w.running != nil {
		return len(w.running.pods) > 0 && len(w.running.nodes) > 0
	}
	return len(w.groups) > 0 && len(w.Stateful()) > 0
}

// rowOf returns a node's instance type, of which nothing is known if the catalog lacks it.
func (w *World) rowOf(n *node) *catalog.InstanceType {
	if n.HasType() || len(w.Catalog.Lacks([]string{n.instanceType})) > 0 {
		return n.Type
	}
	row, _ := w.Catalog.Lookup(n.instanceType)
	return &row
}

func (p *pod) hasVolume() bool { return slices.ContainsFunc(p.Volumes, isEBS) }

func (p *pod) needsController() bool {
	return slices.ContainsFunc(p.Volumes, func(v *schedule.Volume) bool { return v.Driver == cluster.DriverProvisioner })
}

func isEBS(v *schedule.Volume) bool { return cluster.IsEBSDriver(v.Driver) }

// zones returns those that its EBS volumes hold it to, or nothing if it is free.
func (p *pod) zones() []string {
	pinned := list.Where(p.Volumes, func(v *schedule.Volume) bool { return isEBS(v) && len(v.Zones) > 0 })
	return schedule.CommonZones(list.Map(pinned, func(v *schedule.Volume) []string { return v.Zones }))
}

func (g *group) turnover() cluster.Turnover {
	if g == nil || g.prior == nil {
		return ""
	}
	return g.prior.Turnover
}
