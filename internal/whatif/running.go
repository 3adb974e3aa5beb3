package whatif

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var ebsDrivers = []string{cluster.DriverProvisioner, cluster.AutoModeProvisioner}

// observe lays out the snapshot's nodes and pods.
func (w *World) observe() {
	s := w.snapshot
	l := &layout{
		podOf: map[*schedule.Pod]*pod{}, isOfDaemon: map[*schedule.Pod]bool{}, resources: map[corev1.ResourceName]bool{},
	}
	asScheduled := map[*snapshot.Pod]*schedule.Pod{}
	nodes, hasSickPlugin := map[string]*node{}, map[string]bool{}
	for _, p := range s.Pods {
		if p.Part == snapshot.NodePlugin && p.Ready.IsFalse() {
			hasSickPlugin[p.Node] = true
		}
	}
	for _, load := range schedule.ObserveAs(s, func(p *snapshot.Pod) *schedule.Pod {
		asScheduled[p] = schedule.PodOf(s, p)
		return asScheduled[p]
	}).Nodes {
		seen := s.Nodes[load.Name]
		n := &node{Node: load, name: seen.Name, instanceType: seen.InstanceType(), group: w.groupOf(seen)}
		if n.group != nil {
			n.group.nodes = append(n.group.nodes, n)
			w.holdToSafeLimit(n, seen, hasSickPlugin[n.name])
		}
		l.nodes, nodes[n.name] = append(l.nodes, n), n
	}

	workloads := map[cluster.Object]*workload{}
	byName := func(a, b *snapshot.Pod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name.Name, b.Name.Name))
	}
	for _, seen := range slices.SortedFunc(maps.Values(s.Pods), byName) {
		if seen.Owner.Kind == cluster.DaemonSet || seen.Owner.Kind == string(snapshot.Nodes) {
			l.isOfDaemon[asScheduled[seen]] = true
			continue
		}
		// Only a StatefulSet waits for a deleted pod to end before it makes the next.
		isReplaced := seen.IsDeleted() && seen.Owner.Kind != cluster.StatefulSet
		if seen.HasEnded() || isReplaced {
			continue
		}
		for name := range seen.Requests {
			l.resources[name] = true
		}
		p := &pod{
			name: seen.Name.Name, node: nodes[s.Destination(seen)],
			isReady: seen.Ready.IsTrue() && !seen.IsDeleted(), hasStarted: seen.Phase != corev1.PodPending && !seen.IsDeleted(),
			isAiling: seen.Ready.IsFalse(),
		}
		current := asScheduled[seen]
		if current == nil {
			current = schedule.PodOf(s, seen)
		}
		w.succeed(p, seen, current)
		id := cluster.Object{
			Kind: cluster.Kind(cmp.Or(seen.Owner.Kind, cluster.Pod)), Namespace: seen.Namespace,
			Name: cmp.Or(seen.Owner.Name, p.name),
		}
		if workloads[id] == nil {
			workloads[id] = &workload{Object: id, isController: seen.Part == snapshot.Controller, scaler: seen.Scaler}
		}
		p.of = workloads[id]
		p.of.pods, l.pods, l.podOf[current] = append(p.of.pods, p), append(l.pods, p), p
	}
	controllers := list.Where(l.pods, func(p *pod) bool { return p.of.isController })
	isOff := len(s.Controllers) > 0 && slices.Max(slices.Collect(maps.Values(s.Controllers))) == 0
	works := func(p *pod) bool { return p.node != nil && !p.isAiling }
	w.running, w.lacksController = l, (len(controllers) > 0 || isOff) && !slices.ContainsFunc(controllers, works)
}

// groupOf adds a group for nodes that the input has no word of.
func (w *World) groupOf(seen *snapshot.Node) *group {
	key := w.snapshot.GroupOf(seen)
	if key.Manager == cluster.Fargate {
		return nil
	}
	name := cmp.Or(key.Name, seen.Labels[cluster.NodePoolLabel])
	// A plan's prior state has the very name, where a declared group may have only its prefix.
	for _, isIt := range []func(*group) bool{
		func(g *group) bool { return g.prior != nil && g.prior.IsRunningAs(key.Manager, name) },
		func(g *group) bool { return g.next != nil && g.next.Manager == key.Manager && g.name == name },
		func(g *group) bool { return g.next != nil && g.prior == nil && g.next.IsRunningAs(key.Manager, name) },
		func(g *group) bool {
			return g.next != nil && key.Manager == cluster.AutoMode && g.next.Manager == key.Manager && !isAutoModePool(g.next.Group)
		},
		func(g *group) bool { return g.next == nil && g.prior == nil && g.name == name },
	} {
		if at := slices.IndexFunc(w.groups, isIt); at >= 0 {
			return w.groups[at]
		}
	}
	w.groups = append(w.groups, &group{name: name})
	return w.groups[len(w.groups)-1]
}

// holdToSafeLimit lowers a node's limits to what it can attach. Without a plugin that works, that is nothing.
func (w *World) holdToSafeLimit(n *node, seen *snapshot.Node, hasSickPlugin bool) {
	s, safe := w.snapshot, int64(cluster.NoLimit)
	if machine, isKnown := s.MachineOf(seen, w.Catalog); isKnown {
		if next := n.group.next; next != nil && n.group.turnover() == "" {
			machine.ExtraVolumes = max(machine.ExtraVolumes, next.ExtraVolumes)
		}
		safe = int64(machine.Safe().Limit)
	}
	for _, driver := range ebsDrivers {
		_, isRegistered := s.Registrations[n.name][driver]
		if !s.Shows(snapshot.CSINodes) {
			isRegistered = (driver == cluster.AutoModeProvisioner) == seen.IsAutoMode()
		}
		limit := safe
		if !isRegistered || hasSickPlugin && driver == cluster.DriverProvisioner {
			limit = 0
		}
		if advertised, has := n.Limits[driver]; !has || advertised.Most > limit {
			n.Limits[driver], n.overstates = schedule.Exactly(limit), append(n.overstates, driver)
		}
	}
}

// succeed works out the pod that takes the place of one that goes.
func (w *World) succeed(p *pod, seen *snapshot.Pod, current *schedule.Pod) {
	var volumes []*schedule.Volume
	for _, m := range w.snapshot.MountsOf(seen) {
		isEphemeral := seen.HasEphemeralClaim && m.Claim != nil && strings.HasPrefix(m.Name, p.name+"-")
		if isEphemeral {
			unbound := *m.Claim
			unbound.Volume, m.Claim, m.Volume = "", &unbound, nil
		}
		// A claim that was not read may be on EBS.
		v := &schedule.Volume{Key: m.Key(), Driver: cmp.Or(m.Driver, cluster.DriverProvisioner), Zones: m.Zones(), Affinity: m.Affinity()}
		if exists := m.Claim == nil || m.Claim.Volume != ""; exists && isEBS(v) && len(v.Zones) == 0 && p.node != nil && p.node.Zone != "" {
			v.Zones = []string{p.node.Zone}
			if m.Volume != nil && m.Volume.Affinity == nil {
				p.caveat = "Its volume names no zone, so the scheduler may choose a node in another, where it cannot attach."
			}
		}
		p.losesClaim = p.losesClaim || m.Claim != nil && m.Claim.Deleted && !isEphemeral && isEBS(v)
		p.isLocal = p.isLocal || !isEBS(v) && namesNode(v, w.snapshot.Nodes[seen.Node])
		volumes = append(volumes, v)
	}
	p.Pod = current.With(volumes)
	p.IsTerminating = false
	switch {
	case p.caveat != "":
	case seen.Owner.Kind == "":
		p.caveat = hasNoController
	case seen.AsksForMore:
		p.caveat = "It asks for a host port or a dynamic resource, which was not tried."
	}
}

// namesNode tells a volume that is held to one node. Each kind of local storage has a label of its own for that.
func namesNode(v *schedule.Volume, n *snapshot.Node) bool {
	if v.Affinity == nil || n == nil {
		return false
	}
	return slices.ContainsFunc(v.Affinity.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(slices.Concat(term.MatchExpressions, term.MatchFields), func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator == corev1.NodeSelectorOpIn && (r.Key == corev1.LabelHostname || slices.Contains(r.Values, n.Name))
		})
	})
}
