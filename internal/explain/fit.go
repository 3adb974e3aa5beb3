package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// obstacles is a set of reasons for which a node does not take a pod.
// The scheduler reports only the first that it meets on each node, so we work them out again.
type obstacles int

const (
	otherZone obstacles = 1 << iota
	noSlot
	// noPlugin is the start-up taint, or the lack of a label that the plugin adds.
	noPlugin
	notReady
	cordoned
	tainted
	unselected
	tooSmall
	shunned
	// leaving is a node that is being deleted.
	leaving
)

// fit is how a pod fits a node.
type fit struct {
	node      *snapshot.Node
	obstacles obstacles
}

func (q *inquiry) fitOnNodes() []fit {
	if q.fits != nil || q.pod.Placement == nil {
		return q.fits
	}
	spec := *q.pod.Placement
	required := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
	tolerant := schedule.NewPod(corev1.PodSpec{Tolerations: spec.Tolerations})
	avoided := q.avoided()
	waitsForPlugin := q.schedulerSays().has(driverNotInstalled)
	for _, node := range q.nodes {
		f := fit{node: node, obstacles: q.volumeObstacles(node)}
		for _, taint := range untolerated(tolerant, node) {
			f.obstacles |= obstacleOf(taint)
		}
		if waitsForPlugin && q.lacksDriver(node) {
			f.obstacles |= noPlugin
		}
		if node.Cordoned && isLeaving(node) {
			f.obstacles |= leaving
		}
		if selected, _ := required.Match(q.loadOf(node).node); !selected {
			f.obstacles |= unselected
		}
		if len(q.lacking(node)) > 0 {
			f.obstacles |= tooSmall
		}
		if slices.ContainsFunc(avoided, func(d domains) bool { return d.hold(node) }) {
			f.obstacles |= shunned
		}
		q.fits = append(q.fits, f)
	}
	return q.fits
}

// lacksDriver is also true of a node that has no CSINode.
func (q *inquiry) lacksDriver(node *snapshot.Node) bool {
	return q.Shows(snapshot.CSINodes) && slices.ContainsFunc(q.mounts, func(m mount) bool {
		_, registered := q.Registrations[node.Name][m.driver]
		return m.isEBS() && !registered
	})
}

// nodeThatLacksOnly returns a node that would take the pod but for this, or nil.
func (q *inquiry) nodeThatLacksOnly(obstacle obstacles) *snapshot.Node {
	for _, f := range q.fitOnNodes() {
		if f.obstacles == obstacle {
			return f.node
		}
	}
	return nil
}

// leavingTaints are put on a node by what is about to terminate it.
var leavingTaints = []string{
	"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption", corev1.TaintNodeOutOfService,
}

func isLeaving(node *snapshot.Node) bool {
	return node.Deleted || slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool {
		return slices.Contains(leavingTaints, taint.Key) || strings.HasPrefix(taint.Key, "aws-node-termination-handler/")
	})
}

func repels(taint corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }

func untolerated(pod schedule.Pod, node *snapshot.Node) []corev1.Taint {
	taints := node.Taints
	if node.Cordoned {
		taints = append(slices.Clip(taints),
			corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	return where(taints, func(taint corev1.Taint) bool {
		_, tolerated := pod.Toleration(taint)
		return repels(taint) && tolerated != verdict.Yes
	})
}

func obstacleOf(taint corev1.Taint) obstacles {
	switch taint.Key {
	case cluster.StartupTaintKey:
		return noPlugin
	case corev1.TaintNodeUnschedulable:
		return cordoned
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, "karpenter.sh/unregistered",
		"node.cloudprovider.kubernetes.io/uninitialized":
		return notReady
	}
	if cluster.IsTransient(taint) {
		return notReady
	}
	return tainted
}

func taintNames(taints []corev1.Taint) []string {
	var names []string
	for _, taint := range taints {
		names = append(names, taint.ToString())
	}
	return names
}

// lacking returns the resources of which the node has too little left.
func (q *inquiry) lacking(node *snapshot.Node) []corev1.ResourceName {
	requested := q.loadOf(node).requested
	var names []corev1.ResourceName
	if most, stated := node.Allocatable[corev1.ResourcePods]; stated && requested[corev1.ResourcePods] >= most {
		names = append(names, corev1.ResourcePods)
	}
	for name, amount := range q.pod.Requests {
		if amount > 0 && amount > node.Allocatable[name]-requested[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (q *inquiry) volumeObstacles(node *snapshot.Node) obstacles {
	var found obstacles
	for _, m := range q.mounts {
		zones := m.zones()
		switch {
		case len(zones) > 0 && !slices.Contains(zones, node.Zone()):
			found |= otherZone
		case q.reaches(node, m):
		case q.isUnregistered(node, m.driver):
			found |= noPlugin
		default:
			found |= otherZone
		}
		if limit, limited := q.limitOf(node, m.driver); limited {
			if needed := q.slotsNeeded(node, m.driver); needed > 0 && q.loadOf(node).used[m.driver]+needed > limit {
				found |= noSlot
			}
		}
	}
	if slices.ContainsFunc(q.others, func(m mount) bool { return !q.reaches(node, m) }) {
		found |= unselected
	}
	return found
}

// reaches tells whether a node meets the affinity of a volume or, before there is one, its class's topologies.
func (v *view) reaches(node *snapshot.Node, m mount) bool {
	if m.volume != nil && m.volume.Affinity != nil {
		matches, _ := schedulinghelper.MatchNodeSelectorTerms(v.loadOf(node).node, m.volume.Affinity)
		return matches
	}
	if m.volume != nil || m.class == nil || len(m.class.AllowedTopologies) == 0 {
		return true
	}
	return slices.ContainsFunc(m.class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchLabelExpressions, func(e corev1.TopologySelectorLabelRequirement) bool {
			return !slices.Contains(e.Values, node.Labels[e.Key])
		})
	})
}

// zones returns where the volume is or may be made, and nothing where that may be anywhere.
func (m mount) zones() []string {
	if m.volume != nil {
		return m.volume.Zones
	}
	if !m.isUnbound() || m.class == nil {
		return nil
	}
	zones := map[string]bool{}
	for _, term := range m.class.AllowedTopologies {
		at := slices.IndexFunc(term.MatchLabelExpressions, func(e corev1.TopologySelectorLabelRequirement) bool {
			return slices.Contains(cluster.ZoneLabels, e.Key)
		})
		if at < 0 {
			return nil
		}
		for _, zone := range term.MatchLabelExpressions[at].Values {
			zones[zone] = true
		}
	}
	return slices.Sorted(maps.Keys(zones))
}

// slotsNeeded leaves out volumes that a pod on the node mounts already. The pod's own leftover attachment is not one.
func (q *inquiry) slotsNeeded(node *snapshot.Node, driver string) int {
	needed := 0
	for _, m := range q.mounts {
		if _, mounted := q.loadOf(node).mounted[m.key()]; !mounted && m.driver == driver {
			needed++
		}
	}
	return needed
}

// domains are the values of a node label that a pod's anti-affinity rules out.
type domains struct {
	key    string
	values map[string]bool
}

func (d domains) hold(node *snapshot.Node) bool {
	value, labelled := node.Labels[d.key]
	return labelled && d.values[value]
}

// avoided follows the pod's own required anti-affinity, within the namespaces that it names.
func (q *inquiry) avoided() []domains {
	var all []domains
	for _, term := range schedule.RequiredAntiAffinity(q.pod.Placement.Affinity) {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil || term.LabelSelector == nil {
			continue
		}
		if len(term.Namespaces) == 0 {
			term.Namespaces = []string{q.pod.Namespace}
		}
		key := selector.String() + " " + term.TopologyKey + " " + fmt.Sprint(term.Namespaces)
		if q.occupied[key] == nil {
			q.occupied[key] = q.domainsWith(selector, term)
		}
		all = append(all, domains{term.TopologyKey, q.occupied[key]})
	}
	return all
}

func (v *view) domainsWith(selector labels.Selector, term corev1.PodAffinityTerm) map[string]bool {
	values := map[string]bool{}
	for _, node := range v.nodes {
		for _, pod := range v.podsOn[node.Name] {
			if slices.Contains(term.Namespaces, pod.Namespace) && selector.Matches(labels.Set(pod.Labels)) {
				values[node.Labels[term.TopologyKey]] = true
			}
		}
	}
	return values
}
