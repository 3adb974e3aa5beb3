//go:build e2e

package controlplane

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestGeneratedValuesGiveEachNodeOnePluginWithItsLimit(t *testing.T) {
	group := func(name string, instanceTypes ...string) cluster.Group {
		count := len(instanceTypes)
		return cluster.Group{Name: name, Manager: cluster.Self, InstanceTypes: instanceTypes, Zones: zones[:1], Start: count, Max: count}
	}
	tainted, windows := group("tainted", "m5d.4xlarge"), group("windows", "m5.xlarge")
	tainted.Taints, windows.Image.Family = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoExecute}}, attach.Windows
	undeclared := []cluster.Group{group("surprise", "r5.large")}
	for _, computeType := range cluster.ForeignComputeTypes {
		foreign := group(computeType, "m5.large", "r5.large")
		foreign.Labels = map[string]string{cluster.ComputeTypeLabel: computeType}
		undeclared = append(undeclared, foreign)
	}
	for _, strategy := range []csi.Strategy{csi.PerType, csi.PerLimit} {
		t.Run(string(strategy), func(t *testing.T) {
			c := &cluster.Cluster{
				Groups:  []cluster.Group{group("mixed", types...), tainted, windows},
				Drivers: []cluster.Driver{chartWith(t, "", "node: {tolerateAllTaints: false}")},
			}
			limits := installValues(t, c, csi.Options{Strategy: strategy})
			sets, s := render(c).Plugins, newStage(t)
			s.launch(slices.Concat(c.Groups, undeclared)...)
			s.installPlugin(sets)
			plugins := s.afterEvictions()
			for _, node := range s.nodes {
				pods := meantFor(node, plugins)
				if node.Labels[cluster.ComputeTypeLabel] != "" && len(pods) == 0 {
					continue
				} else if node.Labels[cluster.ComputeTypeLabel] != "" || len(pods) != 1 || len(bound(staying(pods))) != 1 {
					t.Fatalf("%s gets %d plugins, and %d stay", node.Name, len(pods), len(bound(staying(pods))))
				}
				set := sets[slices.IndexFunc(sets, func(set cluster.Plugin) bool { return set.Name == pods[0].Labels[setLabel] })]
				if limit, _ := set.FixedLimit(); limit != limits[node.Labels[corev1.LabelInstanceTypeStable]] || set.OS != node.Labels[corev1.LabelOSStable] {
					t.Errorf("%s runs %s, with the limit %d", node.Name, set.Name, limit)
				}
			}
		})
	}
}
