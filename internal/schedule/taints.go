package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// NewDaemonPod is NewPod with the tolerations that the DaemonSet controller adds.
func NewDaemonPod(spec corev1.PodSpec) *Pod {
	added := []corev1.Toleration{
		{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
		{Key: corev1.TaintNodeDiskPressure, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeMemoryPressure, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodePIDPressure, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule},
	}
	if spec.HostNetwork {
		added = append(added, corev1.Toleration{
			Key: corev1.TaintNodeNetworkUnavailable, Effect: corev1.TaintEffectNoSchedule,
		})
	}
	for i := range added {
		added[i].Operator = corev1.TolerationOpExists
	}
	spec.Tolerations = slices.Concat(spec.Tolerations, added)
	return NewPod(spec)
}

// Toleration returns the first toleration that matches the taint: the one whose time limit counts.
func (p *Pod) Toleration(taint corev1.Taint) (corev1.Toleration, verdict.Verdict) {
	tolerated := verdict.No
	for _, toleration := range p.tolerations {
		if toleration.ToleratesTaint(klog.Logger{}, &taint, false) {
			return toleration, verdict.Yes
		}
		if mayTolerate(toleration, taint) {
			tolerated = verdict.Maybe
		}
	}
	return corev1.Toleration{}, tolerated
}

// mayTolerate tells whether the toleration matches for some reading of its unknown texts.
func mayTolerate(toleration corev1.Toleration, taint corev1.Taint) bool {
	if cluster.IsUnknown(toleration.Key) {
		toleration.Key = taint.Key
	}
	if cluster.IsUnknown(toleration.Value) {
		toleration.Value = taint.Value
	}
	if cluster.IsUnknown(string(toleration.Effect)) {
		toleration.Effect = taint.Effect
	}
	if cluster.IsUnknown(string(toleration.Operator)) {
		toleration.Operator = corev1.TolerationOpExists
	}
	return toleration.ToleratesTaint(klog.Logger{}, &taint, false)
}

// BlockedBy returns the node's taints that keep the pod from being scheduled.
func (p *Pod) BlockedBy(node cluster.Node) []corev1.Taint {
	return slices.DeleteFunc(node.Taints(), func(taint corev1.Taint) bool {
		_, tolerated := p.Toleration(taint)
		return tolerated != verdict.No
	})
}

// EvictedBy returns the node's taints that keep the pod off, at once or after a time.
func (p *Pod) EvictedBy(node cluster.Node) []corev1.Taint {
	return slices.DeleteFunc(node.Taints(), p.Withstands)
}

// Withstands tells whether the pod may tolerate the taint for good, rather than until it is evicted.
func (p *Pod) Withstands(taint corev1.Taint) bool {
	toleration, tolerated := p.Toleration(taint)
	expires := taint.Effect == corev1.TaintEffectNoExecute && toleration.TolerationSeconds != nil
	return tolerated != verdict.No && !expires
}

// Tolerates tells whether the node's taints let the pod be scheduled.
func (p *Pod) Tolerates(node cluster.Node) verdict.Verdict {
	all := p.toleratesUnknown(node.Group)
	for _, taint := range node.Taints() {
		_, tolerated := p.Toleration(taint)
		all = min(all, tolerated)
	}
	return all
}

func (p *Pod) toleratesUnknown(g *cluster.Group) verdict.Verdict {
	all := corev1.Toleration{Operator: corev1.TolerationOpExists}
	if g.Unknown.Has(cluster.Taints) && !slices.Contains(p.tolerations, all) {
		return verdict.Maybe
	}
	return verdict.Yes
}
