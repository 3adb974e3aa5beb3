package cluster

import corev1 "k8s.io/api/core/v1"

// Cluster Autoscaler builds the template for an empty group's node from Auto Scaling group tags with these prefixes.
const (
	LabelTagPrefix = "k8s.io/cluster-autoscaler/node-template/label/"
	TaintTagPrefix = "k8s.io/cluster-autoscaler/node-template/taint/"
)

// CSIDriverTag lists the drivers of an empty group's node, for an autoscaler that counts volumes.
const CSIDriverTag = "k8s.io/cluster-autoscaler/node-template/csi-driver"

// TemplateTags returns the tags that tell the autoscaler of these labels and taints.
// It leaves out start-up taints, as the autoscaler would never grow a group whose template has one.
func TemplateTags(labels map[string]string, taints []corev1.Taint) map[string]string {
	tags := map[string]string{}
	for key, value := range labels {
		tags[LabelTagPrefix+key] = value
	}
	for _, taint := range taints {
		// A key has one tag, which goes to an effect that keeps pods off.
		_, taken := tags[TaintTagPrefix+taint.Key]
		if !IsTransient(taint) && (!taken || taint.Effect != corev1.TaintEffectPreferNoSchedule) {
			tags[TaintTagPrefix+taint.Key] = taint.Value + ":" + string(taint.Effect)
		}
	}
	return tags
}
