package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const (
	hasNoController = "It has no controller, so it runs only if somebody creates it again."
	orderDecides    = "That depends on the order in which the pods are placed."
	isUnsettled     = "That depends on labels, sizes or requests that the input does not show."
	mayHang         = "The scheduler may choose a node that advertises more slots than are safe, or has no plugin, where the pod would hang."
	keepClaim       = "Keep the claim: a new one would start empty."
)

// describe gives a move's outcome in words. A doubt makes it uncertain.
func (t *trial) describe(m *move) Pod {
	p := Pod{
		Namespace: m.Namespace, Name: m.name, HasVolume: m.hasVolume(), Zone: m.node.Zone, Group: m.node.group.name,
		Outcome: m.outcome,
	}
	var doubt string
	switch m.outcome {
	case Moves:
		p.Summary = "A node that remains takes it."
		p.Fix, doubt = t.doubtOfMove(m)
	case NeedsNode:
		comes := m.arrival()
		p.NodeComes, p.Fix, p.GoesInTurn = comes.Verdict, comes.fix, m.goesInTurn()
		if p.Summary = fmt.Sprintf("A new node of %s would take it. %s", m.to.group.name, comes.reason); !p.GoesInTurn {
			p.Summary = t.whyNoNode(m) + " " + p.Summary
		}
		if doubt = t.doubtOfNoNode(m); m.fits != verdict.Yes {
			doubt = cmp.Or(doubt, isUnsettled)
		} else if t.crowd.IsEntangled(m.Pod) {
			doubt = cmp.Or(doubt, orderDecides)
		} else if p.NodeComes != verdict.No && t.mayBeOutrun(m) {
			doubt = cmp.Or(doubt, "Other pods may take that node first, and the group has little room to grow.")
		}
	case Stranded:
		p.Summary, p.Fix, doubt = t.describeStranding(m)
	case Blocked:
		return t.describeHold(m, p)
	}
	if (t.hasLostController || t.lacksController) && m.outcome != Stranded && m.needsController() {
		doubt = strings.TrimSpace("Its volume attaches only once the driver's controller runs again. " + doubt)
	}
	if m.hold != nil {
		doubt = strings.TrimSpace(doubt + " " + m.hold.reason)
	}
	if m.caveat != "" && (m.outcome != Stranded || m.caveat != hasNoController) {
		doubt = strings.TrimSpace(m.caveat + " " + doubt)
	}
	if p.IsCertain = doubt == ""; m.outcome == Moves && !p.IsCertain {
		p.Summary = "A node that remains may take it."
	}
	p.Summary = strings.TrimSpace(p.Summary + " " + doubt)
	return p
}

// describeHold sees that a cure for the budget does not strand the pod.
func (t *trial) describeHold(m *move, p Pod) Pod {
	p.Summary, p.Fix, p.IsCertain = m.hold.reason, m.hold.fix, m.hold.isCertain
	if t.unheld == nil {
		t.unheld = t.carryOut(t.scenario, t.layout, false)
	}
	free := t.unheld.displaced[slices.Index(t.displaced, m)]
	if free.outcome == Stranded {
		why, fix, _ := t.unheld.describeStranding(free)
		if free.losesClaim || free.isLocal {
			p.Summary += " " + why
		} else if p.Fix != "" {
			p.Summary += " Without the budget, no node would take it."
		}
		if p.Fix != "" {
			fix += " Only then see to the budget."
		}
		p.Fix = strings.TrimSpace(fix + " " + p.Fix)
	} else if free.outcome == NeedsNode && (!m.goesInTurn() || free.arrival().Verdict != verdict.Yes) {
		p.Summary += " Without the budget, it would need a new node."
		p.Fix = strings.TrimSpace(free.arrival().fix + " " + p.Fix)
	}
	switch prior := m.node.group.prior; {
	case m.way != rolled || prior.IsNodePool():
	case prior.IsForced:
		p.Summary += " The update is forced, so EKS ends the pod after 15 minutes."
	default:
		p.Summary += " EKS then fails the update."
	}
	return p
}

func (t *trial) doubtOfMove(m *move) (fix, doubt string) {
	addRoom := "To be sure, first add a node" + inZones(m.zones()) + "."
	switch {
	case m.victims != nil:
		return addRoom, "It has to preempt pods of lower priority, which then need nodes too."
	case m.fits != verdict.Yes:
		return "", isUnsettled
	case m.prospect != verdict.Yes || t.spreadsFurther(m):
		return addRoom, orderDecides
	case t.mayHang(m):
		return "Lower the limit, or get the plugin to run; ebsk8s slots shows on which nodes.", mayHang
	case slices.ContainsFunc(m.Volumes, func(v *schedule.Volume) bool { return isEBS(v) && t.users[v.Key] > 1 }):
		return "", "It shares a volume with another pod, and runs only if both get the same node."
	}
	return "", ""
}

// mayBeOutrun tells whether the pod's group may be full before it has a node. Pods that wait already come before it.
func (t *trial) mayBeOutrun(m *move) bool {
	g := m.to.group
	after := size{t.sizes[g].nodes, maps.Clone(t.sizes[g].used)}
	for range t.pendingFor(g) {
		after.add(g, m.to.Type)
	}
	return !after.hasRoomFor(g, m.to.Type) && (t.pendingFor(g) > 0 || slices.ContainsFunc(t.displaced, func(other *move) bool {
		return other != m && other.outcome != Blocked && other.prospect != verdict.Yes && t.couldJoin(g, other.pod)
	}))
}

func (t *trial) pendingFor(g *group) int {
	if _, isAsked := t.pending[g]; !isAsked {
		t.pending[g] = len(list.Where(t.pods, func(p *pod) bool { return p.node == nil && t.couldJoin(g, p) }))
	}
	return t.pending[g]
}

func (t *trial) couldJoin(g *group, p *pod) bool {
	return slices.ContainsFunc(g.offers, func(o *offer) bool { return t.scenario.allows(o) && o.takes(p) })
}

// spreadsFurther tells whether a new node is a new domain, whose emptiness closes the others to the pod.
func (t *trial) spreadsFurther(m *move) bool {
	for _, spread := range m.Spreads() {
		for _, added := range t.added {
			value, _ := added.Label(spread.Key)
			if spread.Key == corev1.LabelHostname || !t.hasDomain(spread.Key, value) {
				return true
			}
		}
	}
	return false
}

func (t *trial) hasDomain(key, value string) bool {
	for n := range t.open {
		if own, _ := n.Label(key); own == value {
			return true
		}
	}
	return false
}

// mayHang tells whether the scheduler can put the pod on a node that cannot attach its volumes.
func (t *trial) mayHang(m *move) bool {
	for _, v := range list.Where(m.Volumes, isEBS) {
		most := int64(max(t.crowd.MostVolumes(m.Pod, v.Driver), len(m.Volumes)))
		for _, own := range t.crowd.Reach(m.Pod) {
			n := t.open[own]
			if slices.Contains(n.overstates, v.Driver) && int64(n.SlotsUsed(v.Driver))+most > n.Limits[v.Driver].Least &&
				len(n.Lacks(m.Pod)) == 0 {
				return true
			}
		}
	}
	return false
}

func inZones(zones []string) string {
	if len(zones) == 0 {
		return ""
	}
	return " in " + phrase.Or(zones)
}

// whyNoNode says what keeps the pod off the nodes that remain.
func (t *trial) whyNoNode(m *move) string {
	where := inZones(m.zones())
	var all schedule.Obstacles
	for _, n := range t.crowd.Reach(m.Pod) {
		if own := n.RefusesItself(m.Pod).Sure; own != 0 {
			all |= own
		} else {
			all |= schedule.Shunned
		}
	}
	var lacks []string
	for i, obstacle := range []schedule.Obstacles{schedule.NoRoom, schedule.NoSlot} {
		if all&obstacle != 0 {
			lacks = append(lacks, [...]string{"room for its requests", "a safe slot"}[i])
		}
	}
	switch isPeers := all&schedule.Shunned != 0; {
	case len(lacks) > 0 && isPeers:
		return fmt.Sprintf("The nodes that remain%s lack %s, or its affinity or spreading rules them out.", where, phrase.Or(lacks))
	case len(lacks) > 0:
		return fmt.Sprintf("The nodes that remain%s lack %s.", where, phrase.Or(lacks))
	case isPeers:
		return fmt.Sprintf("Affinity, anti-affinity or spreading keeps it off the nodes that remain%s.", where)
	}
	for n := range t.open {
		if where == "" || slices.Contains(m.zones(), n.Zone) {
			return fmt.Sprintf("The nodes that remain%s are cordoned, are tainted against it, or do not match its selectors.", where)
		}
	}
	return fmt.Sprintf("No node remains%s.", where)
}

// doubtOfNoNode is empty where no node that remains gets the pod, however the scheduler goes about it.
func (t *trial) doubtOfNoNode(m *move) string {
	switch own := t.cordoned[m.node]; {
	case m.prospect != verdict.No:
		return orderDecides
	case t.mayHang(m):
		return mayHang
	case own != nil && own.RefusesItself(m.Pod).Sure&schedule.Cordoned == 0:
		return "It tolerates the cordon, so it may come back to a drained node."
	}
	return ""
}

func (t *trial) describeStranding(m *move) (summary, fix, doubt string) {
	zones := m.zones()
	switch {
	case m.losesClaim:
		return "Its claim has been deleted, and goes with the pod. Under the policy Delete so does the data.",
			"Keep the pod running, and first set the PersistentVolume's reclaim policy to Retain.",
			"If the claim is made again, the pod starts on an empty volume."
	case t.hasLostZone(m):
		return fmt.Sprintf("Its volume is in %s, and attaches nowhere else.", phrase.Or(zones)),
			"Beforehand, run replicas in other zones, or take snapshots that can be restored there. In an outage, wait for the zone. " + keepClaim, ""
	case m.isLocal:
		return "It has a volume on its node's own disk, so it runs on no other. That data goes with the node.",
			"Before the node goes, copy that data, or see that the application can rebuild it from other replicas.", ""
	}
	doubt = t.doubtOfNoNode(m)
	isEntangled := t.crowd.IsEntangled(m.Pod) || len(m.Spreads()) > 0 && len(t.added) > 0
	var full []string
	isShunned := false
	for _, o := range t.offers {
		blank := t.blankFor(o, m.pod, verdict.Maybe, nil)
		if blank == nil {
			continue
		}
		left := t.left[o.group]
		isLet, hadRoom := t.peersLet(blank, m.pod) != verdict.No, t.blankFor(o, m.pod, verdict.Maybe, &left) != nil
		if isShunned = isShunned || !isLet; isLet {
			full = append(full, o.group.name)
		}
		if hadRoom && (isLet || isEntangled) {
			doubt = cmp.Or(doubt, orderDecides)
		}
	}
	summary = t.whyNoNode(m)
	switch full = list.Distinct(full); {
	case len(full) > 0:
		fix = fmt.Sprintf("First raise the maximum size or the limits of %s.", full[0])
		return fmt.Sprintf("%s Group %s cannot grow any further.", summary, phrase.Or(full)), fix, doubt
	case isShunned:
		return summary + " Its affinity or spreading rules out a new node too.",
			"Loosen that rule: ScheduleAnyway for a spread, or a preferred affinity. That restarts its pods.", doubt
	case len(t.scenario.Types) > 0:
		fix = fmt.Sprintf("Add a group or NodePool like %s%s, with other instance types.", m.node.group.name, inZones(zones))
	case m.way == drained || t.scenario.Plan:
		fix = fmt.Sprintf("First add a group%s that takes the pod, with the labels and taints of %s.", inZones(zones), m.node.group.name)
	default:
		fix = fmt.Sprintf("Add a second group%s that takes the pod, with the labels and taints of %s.", inZones(zones), m.node.group.name)
	}
	return summary + " No group can add one that takes it.", fix, doubt
}
