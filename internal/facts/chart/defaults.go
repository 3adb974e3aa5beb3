package chart

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

var (
	a1Types = []string{"a1.medium", "a1.large", "a1.xlarge", "a1.2xlarge", "a1.4xlarge"}

	tolerateAll      = corev1.Toleration{Operator: corev1.TolerationOpExists}
	tolerateCritical = tolerateKey("CriticalAddonsOnly")
	tolerateBriefly  = corev1.Toleration{
		Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300)),
	}
)

func tolerateKey(key string) corev1.Toleration {
	return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists}
}

// In builds an expression of a node affinity.
func In(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

// NotIn is the opposite of In, and also matches a node without the label.
func NotIn(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpNotIn, Values: values}
}

func requiring(expressions ...corev1.NodeSelectorRequirement) *corev1.Affinity {
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: expressions}},
		},
	}}
}

func foreignNodes(chart release.Version) []string {
	if release.ChartExcludesAutoAndHybrid.In(chart) {
		return cluster.ForeignComputeTypes
	}
	return cluster.ForeignComputeTypes[:1]
}

// defaults returns those of a chart's default values that decide placement and limits.
func defaults(chart release.Version) Values {
	values := Values{}
	exclusions := []corev1.NodeSelectorRequirement{NotIn(cluster.ComputeTypeLabel, foreignNodes(chart)...)}
	values.Set(controllerAffinity(exclusions[0]), "controller", "affinity")
	if release.ChartExcludesA1.In(chart) {
		exclusions = append(exclusions, NotIn(corev1.LabelInstanceTypeStable, a1Types...))
	}
	values.Set(requiring(exclusions...), "node", "affinity")
	values.Set(true, "node", "enableLinux")
	values.Set(release.ChartEnablesWindows.In(chart), "node", "enableWindows")
	values.Set(release.ChartToleratesAllByDefault.In(chart), "node", "tolerateAllTaints")
	if release.ChartHasNodeTolerations.In(chart) {
		values.Set([]corev1.Toleration{tolerateBriefly}, "node", "tolerations")
	}
	if release.ChartHasControllerDefaults.In(chart) {
		values.Set([]corev1.Toleration{tolerateCritical, tolerateBriefly}, "controller", "tolerations")
	}
	values.Set(2, "controller", "replicaCount")
	values.Set(true, "controller", "serviceAccount", "create")
	values.Set(release.ChartRefreshesCount.In(chart), refreshKey)
	return values
}

func controllerAffinity(exclusion corev1.NodeSelectorRequirement) corev1.Affinity {
	ownNodes := []corev1.PreferredSchedulingTerm{{
		Weight: 1, Preference: corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{exclusion}},
	}}
	apart := []corev1.WeightedPodAffinityTerm{{
		Weight: 100,
		PodAffinityTerm: corev1.PodAffinityTerm{
			TopologyKey: corev1.LabelHostname,
			LabelSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: AppLabel, Operator: metav1.LabelSelectorOpIn, Values: []string{ControllerName}},
			}},
		},
	}}
	return corev1.Affinity{
		NodeAffinity:    &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: ownNodes},
		PodAntiAffinity: &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: apart},
	}
}
