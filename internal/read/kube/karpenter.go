package kube

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// nodePool is a NodePool, without what its EC2NodeClass decides.
type nodePool struct {
	group     cluster.Group
	className string
}

type nodePoolSpec struct {
	Requirements          []requirement
	Taints, StartupTaints []object.Taint
	NodeClassRef          struct{ Group, APIVersion, Kind, Name string }
	// Kubelet moved to the class in v1.
	Kubelet karpenterKubelet
}

type condition struct{ Type, Status string }

type karpenterKubelet struct {
	value.Node
	MaxPods, PodsPerCore *int
}

type requirement struct {
	value.Node
	Key      string
	Operator corev1.NodeSelectorOperator
	Values   []string
}

func (r *reader) nodePool(node *value.Node) {
	var written struct {
		Metadata object.Metadata
		Spec     struct {
			Limits   map[string]*value.Node
			Template struct {
				Metadata object.Metadata
				Spec     nodePoolSpec
			}
		}
		Status struct{ Conditions []condition }
	}
	if !r.Decode(node, &written) {
		return
	}
	spec, labels := written.Spec.Template.Spec, written.Spec.Template.Metadata.Labels
	origins := nodePoolKeys.In(node.At("spec", "template"))
	g := cluster.Group{
		Name: written.Metadata.Name, Place: r.Place, Manager: cluster.Karpenter,
		Labels: labels, Taints: r.Taints(origins, spec.Taints), StartupTaints: r.Taints(origins, spec.StartupTaints),
		Unknown: cluster.NodeRole, Origins: origins,
		IsUnready: slices.Contains(written.Status.Conditions, condition{Type: "Ready", Status: "False"}),
	}
	switch class := spec.NodeClassRef; {
	case cmp.Or(class.Group, GroupOf(class.APIVersion)) == "eks.amazonaws.com":
		g.Manager, g.ToolLabels = cluster.AutoMode, map[string]string{cluster.NodePoolLabel: g.Name}
		g.Unknown |= cluster.Types
	case class.Kind != "" && class.Kind != "EC2NodeClass":
		r.Settled(node.Origin, "the kind of its class", class.Kind)
		r.Spell(node.Origin, object.RoleKind, class.Kind, "EC2NodeClass")
		return // another cloud's
	}
	// Karpenter treats a template's labels as requirements.
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		label := value.Node{Origin: r.OriginOf("spec", "template", "metadata", "labels", key)}
		spec.Requirements = append(spec.Requirements, requirement{label, key, corev1.NodeSelectorOpIn, []string{labels[key]}})
	}
	for i, written := range spec.Requirements {
		if unknown := r.unknownRequirement(i, written); unknown != 0 {
			g.Unknown |= unknown
		} else {
			g.Requirements = append(g.Requirements, r.requirement(written))
		}
	}
	noteRequirements(origins, spec.Requirements)
	g.Unknown |= r.unknownAspects(nodePoolAspects)
	if g.Manager == cluster.Karpenter {
		g.InstanceTypes = required(&g, cluster.TypeLabels...)
		g.Limits = r.poolLimits(written.Spec.Limits)
	}
	if slices.Equal(required(&g, corev1.LabelOSStable), []string{"windows"}) {
		g.Image = attach.Image{Family: attach.Windows, Architecture: catalog.AMD64}
	}
	r.karpenterPods(spec.Kubelet, &g)
	if !g.Unknown.Has(cluster.Zones) {
		requireZones(&g)
	}
	r.found.nodePools = append(r.found.nodePools, nodePool{group: g, className: spec.NodeClassRef.Name})
}

var nodePoolKeys = cluster.Keys{
	cluster.OfLabels: {"metadata.labels"}, cluster.OfTaints: {"spec.taints", "spec.startupTaints"},
	cluster.OfMaxPods: {"spec.kubelet.maxPods"},
}

// noteRequirements takes for the origin of the types a list of them, or else the first requirement that narrows them.
func noteRequirements(origins cluster.Origins, requirements []requirement) {
	var narrowing []value.Origin
	for _, written := range requirements {
		switch at := cmp.Or(written.OriginAt("values"), written.Origin); {
		case slices.Contains(cluster.TypeLabels, written.Key) && written.Operator == corev1.NodeSelectorOpIn:
			origins.Note(cluster.OfTypes, at)
			for _, item := range written.At("values").Elements() {
				origins.Note(cluster.OfType(catalog.Normalize(item.Text)), item.Origin)
			}
		case cluster.IsAboutZones(written.Key):
			origins.Note(cluster.OfZones, at)
		case written.Key == corev1.LabelArchStable: // nearly every pool has it, and it leaves hundreds of types
		case karpenter.IsTypeLabel(written.Key):
			narrowing = append(narrowing, at)
		}
	}
	origins.Note(cluster.OfTypes, narrowing...)
}

func (r *reader) poolLimits(written map[string]*value.Node) karpenter.Limits {
	limits := karpenter.Limits{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		node := written[name]
		if node == nil {
			continue
		}
		r.Spell(node.Origin, object.RoleKey, name, "cpu", "memory")
		quantity, isQuantity := parseQuantity(strings.TrimSpace(node.Text))
		limits[corev1.ResourceName(name)] = nil
		switch {
		case isQuantity:
			limits[corev1.ResourceName(name)] = &quantity
		case !cluster.IsUnknown(object.OrUnknown(node.Text)):
			r.Gapf(gap.Fix, gap.Nothing, "the limit on %s in %s is not a quantity such as 1000 or 64Gi.", name, r.Object)
		}
	}
	return limits
}

func (r *reader) requirement(written requirement) corev1.NodeSelectorRequirement {
	r.spellLabel(written.Origin, written.Key)
	isType := slices.Contains(cluster.TypeLabels, written.Key)
	choosesNodes := isType || slices.Contains(cluster.ZoneLabels, written.Key) ||
		written.Key == corev1.LabelArchStable || strings.HasPrefix(written.Key, "karpenter.k8s.aws/instance-")
	for i, value := range written.Values {
		if choosesNodes {
			written.Values[i] = r.Settled(written.Origin, "a value for "+written.Key, value)
		}
		if isType {
			written.Values[i] = catalog.Normalize(value)
		}
	}
	_, compares := karpenter.Comparisons[written.Operator]
	switch operator := written.Operator; {
	case compares:
		if _, err := strconv.Atoi(strings.Join(written.Values, ",")); err != nil {
			r.Failf(written.Origin, "operator %s needs one whole number as its value", operator)
		}
	case operator == corev1.NodeSelectorOpIn && len(written.Values) == 0:
		r.Failf(written.Origin, "operator In needs values")
	case !slices.Contains([]corev1.NodeSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"}, operator):
		r.Failf(written.Origin,
			"a requirement's operator must be In, NotIn, Exists, DoesNotExist, Gt, Gte, Lt or Lte")
	}
	return corev1.NodeSelectorRequirement{Key: written.Key, Operator: written.Operator, Values: written.Values}
}

// required returns the first In list for one of these labels.
func required(g *cluster.Group, keys ...string) []string {
	for _, requirement := range g.Requirements {
		if requirement.Operator == corev1.NodeSelectorOpIn && slices.Contains(keys, requirement.Key) {
			return slices.Clone(requirement.Values)
		}
	}
	return nil
}

func requireZones(g *cluster.Group) {
	g.TakeEveryZone(nil)
	g.InEveryZone = !slices.ContainsFunc(g.Requirements, func(requirement corev1.NodeSelectorRequirement) bool {
		return cluster.IsAboutZones(requirement.Key) && requirement.Operator != corev1.NodeSelectorOpExists
	})
	zones := slices.DeleteFunc(required(g, cluster.ZoneLabels...), func(zone string) bool { return !g.MayBeIn(zone) })
	if len(zones) > 0 {
		g.SetZones(zones)
		g.Unknown &^= cluster.Zones
	}
}

func (r *reader) karpenterPods(written karpenterKubelet, g *cluster.Group) {
	g.MaxPods = r.Count(written.Origin, "maxPods", written.MaxPods, 0)
	if r.Count(written.Origin, "podsPerCore", written.PodsPerCore, 0) > 0 {
		g.Unknown |= cluster.MaxPods
	}
}
