package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// listedNodes is how many nodes the evidence describes.
const listedNodes = 5

// waitsForClaim tells whether a claim must get its volume before the scheduler goes on.
func (q *inquiry) waitsForClaim() bool {
	return slices.ContainsFunc(slices.Concat(q.mounts, q.others), func(m mount) bool {
		return m.isBeingMade() || m.Claim == nil && m.Volume == nil
	})
}

// seeksNode tells whether it is the nodes that keep the pod waiting, and we can see them.
func (q *inquiry) seeksNode() bool {
	isGated := q.pod.Placement != nil && len(q.pod.Placement.SchedulingGates) > 0
	unread := func(m mount) bool { return m.Claim != nil && m.Claim.Volume != "" && m.Volume == nil }
	return q.stage == unscheduled && !isGated && !q.waitsForClaim() && q.Shows(snapshot.Nodes) &&
		!slices.ContainsFunc(q.mounts, unread)
}

// zones returns those that suit all of the pod's volumes, and whether the volumes set any bound.
func (q *inquiry) zones() (common []string, bounded bool) {
	ofEach := list.Where(list.Map(q.mounts, mount.Zones), func(zones []string) bool { return len(zones) > 0 })
	return schedule.CommonZones(ofEach), len(ofEach) > 0
}

// inZone words where the pod's nodes must be, as " in us-east-1a", or returns "".
func (q *inquiry) inZone() string {
	if zones, _ := q.zones(); len(zones) > 0 {
		return " in " + phrase.Or(zones)
	}
	return ""
}

func (q *inquiry) whereVolumesAre() []string {
	var evidence []string
	for _, m := range q.mounts {
		switch zones := m.Zones(); {
		case len(zones) == 0:
		case m.Volume == nil:
			evidence = append(evidence, fmt.Sprintf("%s can be made only in %s, by its class.", m, phrase.Or(zones)))
		default:
			evidence = append(evidence, fmt.Sprintf("%s is in %s.", m, phrase.Or(zones)))
		}
	}
	return evidence
}

// whatOthersSay quotes the scheduler and the autoscaler.
func (q *inquiry) whatOthersSay() []string {
	scaling := q.podEvents(q.pod, "TriggeredScaleUp", "Nominated", "NotTriggerScaleUp")
	return []string{q.schedulerSays().quote(), newest(scaling).quote()}
}

var zoneHasNoNode = &Cause{
	ID: "zone-has-no-node", Title: "No node is in the volume's zone", stages: unscheduled, find: findEmptyZone,
}

func findEmptyZone(q *inquiry) *Finding {
	zones, bounded := q.zones()
	isThere := func(zone string) bool { return slices.Contains(zones, zone) }
	if !q.seeksNode() || !bounded || slices.ContainsFunc(q.nodeZones, isThere) {
		return nil
	}
	if len(zones) == 0 {
		return q.splitOverZones()
	}
	served := list.Map(q.nodeZones, func(zone string) string { return cmp.Or(zone, "no stated zone") })
	nodes := "The cluster has no nodes."
	if len(served) > 0 {
		nodes = "The nodes are in " + phrase.And(served) + "."
	}
	zone := phrase.Or(zones)
	if f := q.inOtherRegion(); f != nil {
		f.Evidence = append(q.whereVolumesAre(), nodes)
		return f
	}
	f := &Finding{
		Summary:  fmt.Sprintf("The volume attaches only in %s, where the cluster has no node.", zone),
		Evidence: slices.Concat(q.whereVolumesAre(), []string{nodes}, q.whatOthersSay()),
	}
	fix := fmt.Sprintf("Add a node in %s, from a group that is in that zone alone. Nothing restarts. "+
		"Groups at zero nodes cannot be seen from here: if one is there, see why it does not grow.", zone)
	fix += q.checkAutoscaler()
	if len(q.bound()) > 0 {
		fix += " Keep the claim: a new one would start empty, and the policy Delete would destroy this volume."
	}
	f.Fix = do(fix)
	return f
}

// inOtherRegion is what a restore or a copied manifest leaves behind.
func (q *inquiry) inOtherRegion() *Finding {
	for _, m := range q.bound() {
		if len(m.Zones()) == 0 || m.Claim == nil {
			continue
		}
		if region := cluster.RegionOf(m.Zones()[0]); region != "" && q.region != "" && region != q.region {
			return &Finding{
				Summary: fmt.Sprintf("The PersistentVolume is in the region %s, where this cluster can have no node.", region),
				Fix: append(q.keepVolume(m).then("Leave the original alone, as another cluster may use it. Copy a snapshot "+
					"of it to "+q.region+", and make a volume from that, of the same type and with the tag "+
					"ebs.csi.aws.com/cluster=true. Set VOLUME_ID and ZONE to its id and zone. It lacks what was written "+
					"after the snapshot."), q.moveClaim(m, theVolumeID, theZone)...),
				stops: q.holdersOf(m),
			}
		}
	}
	return nil
}

func (q *inquiry) splitOverZones() *Finding {
	f := &Finding{
		Summary: "The pod's volumes are in different zones, and no node is in both.", Evidence: q.whereVolumesAre(),
	}
	placed := list.Where(q.bound(), func(m mount) bool { return len(m.Zones()) > 0 })
	for _, m := range placed {
		if zone := placed[0].Zones()[0]; !slices.Contains(m.Zones(), zone) {
			f.Fix = slices.Concat(q.keepVolume(m), do("To bring "+m.Name+" to the others, "+copyVolume(zone)),
				q.moveClaim(m, theVolumeID, zone),
				do("A class with volumeBindingMode WaitForFirstConsumer keeps new volumes together."))
			f.stops = q.holdersOf(m)
			return f
		}
	}
	f.Fix = do("Recreate the class of the claim that has no volume, with the others' zone in allowedTopologies. " +
		"That leaves its volumes alone.")
	return f
}

// checkAutoscaler says what keeps a node from coming.
func (q *inquiry) checkAutoscaler() string {
	if newest(q.podEvents(q.pod, "TriggeredScaleUp", "NotTriggerScaleUp")).has("max node group size reached") {
		return " The autoscaler says that a group is at its maximum size: " +
			"raise that, if its nodes would take the pod."
	}
	if !q.hasNodePools {
		return ""
	}
	return " Or see that a NodePool takes the pod, allows that zone, has a subnet there and is below its limits."
}

var nodeVolumeLimit = &Cause{
	ID: "node-volume-limit", Title: "The nodes are at their volume limit", stages: unscheduled, find: findFullNodes,
	restsOn: []snapshot.Kind{snapshot.Pods},
}

func findFullNodes(q *inquiry) *Finding {
	if !q.seeksNode() {
		return nil
	}
	f := &Finding{
		Summary:  fmt.Sprintf("Each node%s that would take the pod is at its volume limit.", q.inZone()),
		Evidence: q.whereVolumesAre(),
	}
	atLimit := q.survey().with[schedule.NoSlot]
	full := q.firstOf(atLimit, listedNodes)
	// A node with no obstacle that we know of has one that we do not model, or counts what we could not read.
	hasFreeNode := q.nodeThatLacksOnly(0) != nil
	if len(full) == 0 && (!hasFreeNode || !q.schedulerSays().has("exceed max volume count")) {
		return nil
	}
	f.Inferred = hasFreeNode
	hasLeftovers := false
	for _, node := range full {
		f.Evidence = append(f.Evidence, q.slotUse(node)...)
		hasLeftovers = hasLeftovers || len(q.leftoversOn(node)) > 0
	}
	fix := fmt.Sprintf("Add a node%s. Nothing restarts.", q.inZone()) + q.checkAutoscaler()
	if len(full) > 0 && !hasFreeNode && !slices.ContainsFunc(atLimit, q.wouldFitIfEmpty) {
		f.Summary = fmt.Sprintf("The pod alone needs more volumes than any node%s takes, even an empty one.", q.inZone())
		fix = "More nodes like these do not help. Require an instance type with more slots, by a node selector or " +
			"affinity, as an autoscaler does not choose by slots. Or give the pod fewer claims. " +
			"Either restarts the workload."
	}
	if hasLeftovers {
		fix += " Or see why the attachments that no pod uses stay, in the log of the container csi-attacher. " +
			"Remove a VolumeAttachment's finalizer only once EC2 shows the volume as available."
	}
	if len(full) > 0 {
		fix += q.raiseLimit(full[0])
	}
	f.Fix = do(fix)
	f.Evidence = append(f.Evidence, q.whatOthersSay()...)
	return f
}

func (q *inquiry) wouldFitIfEmpty(f fit) bool {
	return q.obstaclesOfPeers(f) == 0 && f.load.Emptied().RefusesItself(q.wishes).Sure&schedule.NoSlot == 0
}

func (q *inquiry) slotUse(node *snapshot.Node) []string {
	driver := q.mounts[0].Driver
	limit, _ := q.limitOf(node, driver)
	load, leftovers := q.loadOf(node), q.leftoversOn(node)
	evidence := []string{fmt.Sprintf("Node %s holds %d of %d, and the pod needs %d.",
		node.Name, load.SlotsUsed(driver), limit, load.SlotsNeeded(q.wishes, driver))}
	for _, a := range leftovers[:min(len(leftovers), listedNodes)] {
		line := fmt.Sprintf("One is %s, which no pod there uses", q.IDOf(a))
		if !a.Deleted.IsZero() {
			line += ", and which has been detaching for " + Span(q.age(a.Deleted))
		}
		evidence = append(evidence, cmp.Or(message{line, a.DetachError}.quote(), line+"."))
	}
	return evidence
}

// raiseLimit is advice only where a flag holds the node below its safe limit.
func (q *inquiry) raiseLimit(node *snapshot.Node) string {
	limit, _ := q.limitOf(node, q.mounts[0].Driver)
	isFixed := slices.ContainsFunc(q.Plugins, func(plugin cluster.Plugin) bool {
		fixed, has := plugin.FixedLimit()
		return has && fixed == limit
	})
	machine, known := q.MachineOf(node, q.catalog)
	if !isFixed || !known || machine.Safe().Limit <= limit {
		return ""
	}
	return fmt.Sprintf(" The plugin's %s=%d is below the %d that %s can take, less any disks of your "+
		"own; raise it only as far as all of that DaemonSet's instance types allow. %s",
		cluster.LimitFlag, limit, machine.Safe().Limit, machine.Type.Name, restartsPlugins)
}

var zoneHasNoRoom = &Cause{
	ID: "zone-has-no-room", Title: "The nodes in the volume's zone do not take the pod",
	stages: unscheduled, find: findFullZone,
	restsOn: []snapshot.Kind{snapshot.Pods},
}

func findFullZone(q *inquiry) *Finding {
	if !q.seeksNode() {
		return nil
	}
	elsewhere, there := q.firstOf(q.survey().elsewhere, 1), q.survey().inZone
	hasFreeNode := q.nodeThatLacksOnly(0) != nil
	// Host ports are not modelled, and the rules between pods may depend on pods or namespaces that were not read.
	unmodelled := q.schedulerSays().has("topology spread", "pod affinity", "anti-affinity", "free ports")
	if len(elsewhere) == 0 || len(there) == 0 || hasFreeNode && !unmodelled {
		return nil
	}
	f := &Finding{
		Inferred: hasFreeNode,
		Summary:  fmt.Sprintf("The volume keeps the pod%s, and no node there takes it.", q.inZone()),
		Evidence: q.whereVolumesAre(),
	}
	if node := q.nodeThatLacksOnly(schedule.Cordoned); node != nil {
		f.Fix = do(fmt.Sprintf("If node %s is to stay, and no upgrade or repair is draining it, open it again. "+
			"Nothing restarts:", node.Name), q.kubectl("uncordon", node.Name))
	}
	if rule := q.ruleAgainstZone(there); rule != "" {
		f.Fix = f.Fix.then("The pod's " + rule + " rules out the whole zone, so more nodes there do not help. Keep the " +
			"claim. Make that rule a preference, which restarts the workload and may put more of it in one zone. " +
			"Or move the pods that it counts, if they have no volumes, which restarts those.")
	} else {
		f.Fix = f.Fix.then(fmt.Sprintf("Add a node%s that takes the pod, which restarts nothing. Nodes in other zones "+
			"will not help, so let the autoscaler grow a group that is in that zone alone.", q.inZone()) + q.checkAutoscaler())
	}
	for _, fit := range there[:min(len(there), listedNodes)] {
		f.Evidence = append(f.Evidence, q.describe(fit))
	}
	if more := len(there) - listedNodes; more > 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("The zone has %d more like these.", more))
	}
	f.Evidence = append(f.Evidence, fmt.Sprintf("Node %s, in %s, would take the pod without its volumes.",
		elsewhere[0].Name, elsewhere[0].Zone()))
	f.Evidence = append(f.Evidence, q.whatOthersSay()...)
	return f
}

// ruleAgainstZone names a kind of rule between pods that keeps the pod off all these nodes, if the pod's rules of that
// kind all go by zone.
func (q *inquiry) ruleAgainstZone(there []fit) string {
	keys := map[schedule.Obstacles][]string{}
	for _, spread := range q.pod.Placement.TopologySpreadConstraints {
		if spread.WhenUnsatisfiable == corev1.DoNotSchedule {
			keys[schedule.Skewed] = append(keys[schedule.Skewed], spread.TopologyKey)
		}
	}
	keyOf := func(term corev1.PodAffinityTerm) string { return term.TopologyKey }
	affinity := cmp.Or(q.pod.Placement.Affinity, &corev1.Affinity{})
	if near := affinity.PodAffinity; near != nil {
		keys[schedule.Alone] = list.Map(near.RequiredDuringSchedulingIgnoredDuringExecution, keyOf)
	}
	if apart := affinity.PodAntiAffinity; apart != nil {
		keys[schedule.Shunned] = list.Map(apart.RequiredDuringSchedulingIgnoredDuringExecution, keyOf)
	}
	names := map[schedule.Obstacles]string{
		schedule.Skewed: "topology spread", schedule.Alone: "pod affinity", schedule.Shunned: "anti-affinity",
	}
	isOtherKey := func(key string) bool { return !slices.Contains(cluster.ZoneLabels, key) }
	for _, obstacle := range slices.Sorted(maps.Keys(keys)) {
		isSpared := func(f fit) bool { return q.obstaclesOfPeers(f)&obstacle == 0 }
		if !slices.ContainsFunc(keys[obstacle], isOtherKey) && !slices.ContainsFunc(there, isSpared) {
			return names[obstacle]
		}
	}
	return ""
}

// describe says why a node does not take the pod.
func (q *inquiry) describe(f fit) string {
	f.obstacles |= q.obstaclesOfPeers(f)
	short := list.Map(f.load.Lacks(q.wishes), corev1.ResourceName.String)
	taints := list.Where(q.wishes.BlockedBy(f.load.Node), func(taint corev1.Taint) bool {
		return obstacleOf(taint) == schedule.Tainted
	})
	var reasons []string
	for _, reason := range []struct {
		obstacles schedule.Obstacles
		text      string
	}{
		{notReady, "is not ready"},
		{schedule.Cordoned, "is cordoned"},
		{leaving, "is being deleted"},
		{schedule.Tainted, "has the taint " + phrase.And(taintNames(taints))},
		{schedule.Unselected, "does not match the pod's node selector or affinity"},
		{schedule.NoRoom, "has too little left of " + strings.Join(short, ", ")},
		{schedule.Shunned, "is ruled out by the pod's anti-affinity"},
		{schedule.Repelled, "is ruled out by another pod's anti-affinity"},
		{schedule.Alone, "is near no pod that the pod's affinity asks for"},
		{schedule.Skewed, "is ruled out by the pod's topology spread"},
		{schedule.NoSlot, "is at its volume limit"},
		{noPlugin, "has no working node plugin"},
	} {
		if f.obstacles&reason.obstacles != 0 {
			reasons = append(reasons, reason.text)
		}
	}
	if len(reasons) == 0 {
		reasons = []string{"has room, so a rule between pods must keep it off"}
	}
	return fmt.Sprintf("Node %s %s.", f.node.Name, phrase.And(reasons))
}
