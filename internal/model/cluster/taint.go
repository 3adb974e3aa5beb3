package cluster

import (
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// StartupTaintKey is the taint that the plugin lifts once it has reported the node's limit.
const StartupTaintKey = "ebs.csi.aws.com/agent-not-ready"

// EKSEffects gives each effect in the spelling of the EKS API.
var EKSEffects = map[corev1.TaintEffect]string{
	corev1.TaintEffectNoSchedule:       "NO_SCHEDULE",
	corev1.TaintEffectNoExecute:        "NO_EXECUTE",
	corev1.TaintEffectPreferNoSchedule: "PREFER_NO_SCHEDULE",
}

// ParseEffect reads an effect in the spelling of Kubernetes or of EKS.
func ParseEffect(text string) (corev1.TaintEffect, error) {
	for effect := range EKSEffects {
		if strings.EqualFold(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), string(effect)) {
			return effect, nil
		}
	}
	return "", errors.New("a taint's effect must be NoSchedule, NoExecute or PreferNoSchedule")
}

// ParseTaint reads key=value:Effect or key:Effect.
func ParseTaint(text string) (corev1.Taint, error) {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	parsed, err := ParseEffect(effect)
	return corev1.Taint{Key: key, Value: value, Effect: parsed}, err
}

// IsTransient tells whether, by the conventions of CSI drivers, CNIs and the autoscaler,
// an agent lifts the taint at start-up.
func IsTransient(taint corev1.Taint) bool {
	return strings.HasSuffix(taint.Key, "/agent-not-ready") ||
		taint.Key == "cni.istio.io/not-ready" ||
		strings.HasPrefix(taint.Key, "startup-taint.cluster-autoscaler.kubernetes.io/") ||
		strings.HasPrefix(taint.Key, "ignore-taint.cluster-autoscaler.kubernetes.io/")
}
