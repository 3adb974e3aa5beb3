package whatif

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// This file assumes a layout for a cluster that was not seen running. Each group has its starting size, and grows as
// its pods need. A workload's pods are spread evenly, and the first is put where the scenario strikes, as it may be.

// The most that is laid out. mostWork bounds pods times nodes times scenarios.
const (
	mostPods, mostNodes = 20_000, 5_000
	mostWork            = 500_000_000
)

func (w *World) affords(scenarios int) error {
	if w.running != nil {
		return nil
	}
	pods, nodes := 0, 0
	for _, declared := range w.Workloads {
		pods += declared.Replicas
	}
	for _, g := range w.Groups {
		nodes += g.Start
	}
	switch {
	case pods > mostPods || nodes > mostNodes:
		return fmt.Errorf("The input declares %d pods and %d nodes. At most %d and %d are laid out: ask the running cluster.",
			pods, nodes, mostPods, mostNodes)
	case pods*max(nodes, pods/10)*scenarios > mostWork:
		return fmt.Errorf("The input declares too many pods and nodes to try %d scenarios. Name one, or ask the running cluster.", scenarios)
	}
	return nil
}

// assume also returns the workloads of which a pod finds no node even now.
func (w *World) assume(s Scenario) (l *layout, homeless []*workload) {
	f, l := w.newFleet(), &layout{podOf: map[*schedule.Pod]*pod{}}
	for _, g := range w.groups {
		f.offers = append(f.offers, g.offers...)
		f.start(g, s)
	}
	var workloads []*workload
	if controller := w.Driver.Deployed.Controller; controller != nil && !w.Driver.Assumed {
		if _, onFargate := w.ControllerOnFargate(controller); onFargate.Verdict == verdict.No {
			workloads = append(workloads, w.controllerOf(controller))
		}
	}
	// Pods with volumes go first, as they have fewer nodes to choose from.
	for _, declared := range byRank(w.Workloads, func(d *topology.Workload) int { return -min(d.PossibleVolumes(), 1) }) {
		profile, _ := w.OnFargate(declared.Namespace, declared.Labels)
		if (declared.RunsForGood() || declared.Kind == cluster.Pod) && declared.Kind != cluster.DaemonSet && !declared.Repeats && profile == nil {
			workloads = append(workloads, w.workloadOf(declared))
		}
	}
	for _, own := range workloads {
		for _, p := range own.pods {
			if f.settle(p, s); p.node != nil {
				l.podOf[p.Pod] = p
			} else if p.hasVolume() && !slices.Contains(homeless, own) {
				homeless = append(homeless, own)
			}
			l.pods = append(l.pods, p)
		}
	}
	l.nodes = f.added
	return l, homeless
}

// start gives a group its first nodes, from the zone and of the type that the scenario takes.
func (f *fleet) start(g *group, s Scenario) {
	if g.next == nil || !g.next.IsAutoScalingGroup() || len(g.offers) == 0 {
		return
	}
	offers := byRank(g.offers, func(o *offer) int { return int(verdict.Of(s.allows(o))) })
	for i := range g.next.Start {
		o := offers[i%len(offers)]
		if at := slices.IndexFunc(o.kinds, func(kind *topology.Node) bool { return slices.Contains(s.Types, kind.Type.Name) }); len(o.kinds) > 0 {
			f.keep(f.launch(f.blank(o, o.kinds[max(at, 0)])))
		}
	}
}

// settle finds a node for a pod, and holds its volumes to that node's zone.
func (f *fleet) settle(p *pod, s Scenario) {
	inZone, onNode := map[string]int{}, map[*node]int{}
	for _, other := range p.of.pods {
		if other.node != nil {
			inZone[other.node.Zone]++
			onNode[other.node]++
		}
	}
	const weight = 1 << 16
	rank := func(isStruck bool, zone string) int {
		if isStruck && len(inZone) == 0 {
			return -1
		}
		return inZone[zone]
	}
	nodes := byRank(f.added, func(n *node) int {
		return (rank(s.wayOf(n) != stays, n.Zone)*weight+onNode[n])*weight + len(n.Pods())
	})
	if at := slices.IndexFunc(nodes, func(n *node) bool { return n.Refuses(p.Pod).Fits() != verdict.No }); at >= 0 {
		p.node = nodes[at]
		p.node.Add(p.Pod)
	} else if _, blank := f.offerFor(p, byRank(f.offers, func(o *offer) int { return rank(!s.allows(o), o.Zone) }), verdict.Maybe); blank != nil {
		p.node = f.launchFor(p, blank)
	}
	for _, v := range p.Volumes {
		if p.node != nil && len(v.Zones) != 1 && !slices.Contains(p.ephemeral, v) {
			v.Zones = []string{p.node.Zone}
		}
	}
}

func (w *World) controllerOf(controller *cluster.Controller) *workload {
	own := &workload{
		Object: cluster.Object{Kind: cluster.Deployment, Namespace: w.Driver.RunsIn(), Name: chart.ControllerName}, isController: true,
	}
	for i := range controller.Replicas {
		p := &pod{Pod: schedule.NewPod(controller.Pod), name: fmt.Sprint(own.Name, "-", i), of: own, isReady: true, hasStarted: true}
		p.Namespace, p.Labels = own.Namespace, controller.Labels
		own.pods = append(own.pods, p)
	}
	return own
}

func (w *World) workloadOf(declared *topology.Workload) *workload {
	own := &workload{Object: declared.Object()}
	claims := map[string]topology.Claim{}
	for _, claim := range declared.Claims() {
		claims[claim.Name] = claim
	}
	var shared []*schedule.Volume
	for _, claim := range declared.Possible.Shared {
		shared = append(shared, w.volumeOf(claim, claim.Name))
	}
	for i := range declared.Possible.Unnamed {
		shared = append(shared, w.volumeOf(topology.Claim{}, fmt.Sprint(own.QualifiedName(), i)))
	}
	for i := range declared.Replicas {
		p := &pod{name: fmt.Sprint(own.Name, "-", declared.FirstOrdinal+i), of: own, isReady: true, hasStarted: true}
		if declared.Kind == cluster.Pod {
			p.name, p.caveat = own.Name, hasNoController
		}
		volumes := slices.Clone(shared)
		for _, template := range declared.OwnClaims {
			name := template.Name + "-" + p.name
			claim, exists := claims[name]
			if !exists {
				claim = claims[template.Name+"-"+own.Name]
			}
			if claim.MayBeEBS() && declared.Possible.Own > 0 {
				volumes = append(volumes, w.volumeOf(claim, name))
				if claim.Ephemeral {
					p.ephemeral = append(p.ephemeral, volumes[len(volumes)-1])
				}
			}
		}
		p.Pod = declared.Placement.With(volumes)
		own.pods = append(own.pods, p)
	}
	return own
}

func (w *World) volumeOf(claim topology.Claim, name string) *schedule.Volume {
	v := &schedule.Volume{Key: claim.Namespace + "/" + name}
	if classes := list.Where(claim.Classes, cluster.Class.IsEBS); len(classes) > 0 {
		v.Driver, v.Zones = classes[0].Provisioner, classes[0].Zones()
	} else if claim.Bound != nil {
		v.Driver, v.Zones = claim.Bound.Driver, claim.Bound.Zones
	} else if w.HasOnlyAutoMode() {
		v.Driver = cluster.AutoModeProvisioner
	}
	if v.Driver != cluster.AutoModeProvisioner {
		v.Driver = cluster.DriverProvisioner
	}
	return v
}
