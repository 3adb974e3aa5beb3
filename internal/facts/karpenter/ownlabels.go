package karpenter

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// wellKnownLabels are those of Kubernetes' domains that every release takes.
var wellKnownLabels = []string{
	corev1.LabelInstanceType, corev1.LabelFailureDomainBetaRegion, corev1.LabelFailureDomainBetaZone,
	corev1.LabelTopologyRegion, corev1.LabelTopologyZone, corev1.LabelArchStable, corev1.LabelOSStable,
	"beta.kubernetes.io/arch", "beta.kubernetes.io/os",
}

// IsOnceRestricted tells whether a NodePool could not have a label while Karpenter kept Kubernetes' domains to itself.
func IsOnceRestricted(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(domain, ending) })
	}
	isExempt := endsIn("node.kubernetes.io", "node-restriction.kubernetes.io", "kops.k8s.io")
	return endsIn("kubernetes.io", "k8s.io") && !isExempt && !slices.Contains(wellKnownLabels, key)
}

// CapacityTypeLabel says whether a node is spot, on-demand or reserved.
const CapacityTypeLabel = "karpenter.sh/capacity-type"
