//go:build e2e

package controlplane

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// The pools to draw from are small, so that selectors and tolerations often hit and often miss.
var (
	zones     = []string{"us-east-1a", "us-east-1b", "us-east-1c"}
	types     = []string{"m5.large", "c5.large", "m7i.large"}
	tiers     = []string{"db", "web"}
	taintKeys = []string{"dedicated", "gpu", "CriticalAddonsOnly", corev1.TaintNodeNetworkUnavailable}
	effects   = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule}
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func several[T any](d dice, most int, draw func() T) []T {
	items := make([]T, 1+d.IntN(most))
	for i := range items {
		items[i] = draw()
	}
	return items
}

func randomCluster(t *testing.T, seed uint64) *cluster.Cluster {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	if d.oneIn(10) {
		return d.kopsCluster(t)
	}
	c := &cluster.Cluster{}
	for i := range 1 + d.IntN(4) {
		c.Groups = append(c.Groups, d.group(fmt.Sprint("g", i)))
	}
	values := chart.Values{}
	values.Set(d.plugin(), "node")
	for i := range pick(d, 0, 0, 1, 1, 2) {
		values.Set(d.plugin(), chart.EntriesKey, fmt.Sprint("extra", i))
	}
	values.Set(d.controller(), "controller")
	c.Drivers = []cluster.Driver{chartWith(t, pick(d, "", "", "", "2.40.0", "2.30.0"), values.JSON())}
	if d.oneIn(3) {
		installValues(t, c, csi.Options{Strategy: pick(d, csi.PerType, csi.PerLimit, csi.ByDriver), NoOverlapGuard: d.oneIn(3)})
	}
	return c
}

func (d dice) kopsCluster(t *testing.T) *cluster.Cluster {
	c := kopsCluster(t, pick(d, "1.23.0", "1.25.0", "1.27.0", "1.30.0"), pick(d, 1, 1, 3), pick(d, 1, 1, 2))
	c.Drivers[0].Kops.ExternalPermissions = !d.oneIn(4)
	if d.oneIn(2) {
		c.Groups = append(c.Groups, d.group("extra"))
		c.Groups[len(c.Groups)-1].Manager = cluster.Kops
	}
	return c
}

// group has a node of each of its types, so that the real cluster holds every kind of node that the model checks.
func (d dice) group(name string) cluster.Group {
	g := cluster.Group{
		Name: name, Manager: pick(d, cluster.EKS, cluster.Self), Zones: []string{pick(d, zones...)},
		InstanceTypes: slices.Compact(several(d, 2, func() string { return pick(d, types...) })), Labels: map[string]string{},
	}
	g.Start = max(len(g.InstanceTypes), pick(d, 1, 1, 2))
	g.Min, g.Max = g.Start, g.Start
	if !d.oneIn(3) {
		g.Labels["tier"] = pick(d, tiers...)
	}
	if d.oneIn(3) {
		g.Labels["rank"] = pick(d, "1", "3")
	}
	if d.oneIn(8) {
		g.Image.Family = attach.Windows
	} else if d.oneIn(8) {
		g.Labels[cluster.ComputeTypeLabel], g.NoEBS = pick(d, cluster.ForeignComputeTypes...), d.oneIn(2)
	}
	for _, key := range d.Perm(len(taintKeys))[:pick(d, 0, 0, 1, 1, 2)] {
		g.Taints = append(g.Taints, corev1.Taint{Key: taintKeys[key], Value: pick(d, "", "db"), Effect: pick(d, effects...)})
	}
	return g
}

func (d dice) toleration() corev1.Toleration {
	toleration := corev1.Toleration{Key: pick(d, taintKeys...), Operator: corev1.TolerationOpExists}
	if d.oneIn(3) {
		toleration.Key = ""
	} else if d.oneIn(2) {
		toleration.Operator, toleration.Value = pick(d, "", corev1.TolerationOpEqual), pick(d, "", "db")
	}
	if !d.oneIn(3) {
		toleration.Effect = pick(d, effects[:2]...)
	}
	if toleration.Effect == corev1.TaintEffectNoExecute && d.oneIn(2) {
		toleration.TolerationSeconds = new(int64(300))
	}
	return toleration
}

func (d dice) expression(byType bool) corev1.NodeSelectorRequirement {
	match := pick(d, chart.In, chart.NotIn, chart.NotIn)
	if byType && d.oneIn(3) {
		return match(corev1.LabelInstanceTypeStable, pick(d, types...))
	}
	return pick(d, match("tier", pick(d, tiers...)), match(corev1.LabelTopologyZone, pick(d, zones...)),
		corev1.NodeSelectorRequirement{Key: "tier", Operator: pick(d, corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist)},
		corev1.NodeSelectorRequirement{Key: "rank", Operator: pick(d, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt), Values: []string{"2"}})
}

// placement draws what the plugin and the controller have in common.
func (d dice) placement(byType bool) chart.Values {
	values := chart.Values{}
	if d.oneIn(5) {
		values.Set(pick(d, map[string]string{"tier": pick(d, tiers...)}, map[string]string{corev1.LabelOSStable: "linux"}), "nodeSelector")
	}
	if d.oneIn(4) {
		values.Set(several(d, 2, func() corev1.NodeSelectorTerm {
			return corev1.NodeSelectorTerm{MatchExpressions: several(d, 2, func() corev1.NodeSelectorRequirement { return d.expression(byType) })}
		}), "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
	}
	if d.oneIn(2) {
		values.Set(several(d, 3, d.toleration), "tolerations")
	}
	return values
}

func (d dice) plugin() chart.Values {
	values := d.placement(true)
	if !d.oneIn(3) {
		values.Set(d.oneIn(6), "tolerateAllTaints")
	}
	for _, key := range []string{"enableWindows", "hostNetwork"} {
		if d.oneIn(4) {
			values.Set(d.oneIn(2), key)
		}
	}
	return values
}

// controller selects by no instance type, since a group does not say which of its types it starts with.
func (d dice) controller() chart.Values {
	values := d.placement(false)
	values.Set(pick(d, 1, 2, 2, 3), "replicaCount")
	if d.oneIn(4) {
		values.Set([]corev1.PodAffinityTerm{{
			TopologyKey:   pick(d, corev1.LabelHostname, corev1.LabelTopologyZone, "tier"),
			LabelSelector: metav1.SetAsLabelSelector(map[string]string{chart.AppLabel: pick(d, chart.ControllerName, chart.ControllerName, "other")}),
		}}, "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	}
	// Only domains that nest are combined. With others the outcome depends on which node the scheduler happens to try first.
	keys := pick(d, nil, nil, []string{corev1.LabelHostname}, []string{corev1.LabelTopologyZone}, []string{"tier"},
		[]string{corev1.LabelTopologyZone, corev1.LabelHostname})
	if values.On("affinity", "podAntiAffinity") && len(keys) > 0 {
		keys = []string{corev1.LabelHostname}
	}
	var constraints []corev1.TopologySpreadConstraint
	for _, key := range keys {
		constraints = append(constraints, d.spread(key, len(keys) == 1))
	}
	if len(constraints) > 0 {
		values.Set(constraints, "topologySpreadConstraints")
	}
	return values
}

func (d dice) spread(key string, alone bool) corev1.TopologySpreadConstraint {
	honour, ignore := new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore)
	constraint := corev1.TopologySpreadConstraint{
		MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.DoNotSchedule,
		NodeTaintsPolicy: pick(d, nil, honour, ignore), NodeAffinityPolicy: pick(d, nil, honour, ignore),
	}
	if alone && d.oneIn(4) {
		constraint.MaxSkew = 2
	}
	if d.oneIn(8) {
		constraint.WhenUnsatisfiable = corev1.ScheduleAnyway
	} else if d.oneIn(4) {
		constraint.MinDomains = new(pick[int32](d, 2, 3))
	}
	return constraint
}

// kopsCluster has one group of workers, and runs the driver's controller there.
func kopsCluster(t *testing.T, kopsVersion string, controlPlaneGroups, workers int) *cluster.Cluster {
	c := &cluster.Cluster{
		ByKops: true, Versions: cluster.Versions{Kops: version(t, kopsVersion)},
		Drivers: []cluster.Driver{{Installer: cluster.ByKops, Kops: cluster.KopsDriver{ExternalPermissions: true}}},
		Groups: []cluster.Group{{
			Name: "nodes", Manager: cluster.Kops, InstanceTypes: types[:1], Zones: zones[:1], Min: workers, Max: workers, Start: workers,
		}},
	}
	for _, zone := range zones[:controlPlaneGroups] {
		c.Groups = append(c.Groups, cluster.Group{
			Name: "control-plane-" + zone, Manager: cluster.Kops, ControlPlane: true, InstanceTypes: types[:1], Zones: []string{zone},
			Min: 1, Max: 1, Start: 1, ToolLabels: map[string]string{cluster.ControlPlaneLabel: ""},
			Taints: []corev1.Taint{{Key: cluster.ControlPlaneLabel, Effect: corev1.TaintEffectNoSchedule}},
		})
	}
	return c
}
