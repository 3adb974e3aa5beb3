package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/karpenter"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var karpenterLabelRefused = Rule{
	ID: "karpenter-label-refused", Level: cluster.Warning, check: checkKarpenterLabels,
	Title:   "This release of Karpenter rejects one of a NodePool's labels",
	Symptom: `label domain "kubernetes.io" is restricted`,
	Why: "Before 1.9, Karpenter keeps labels under kubernetes.io and k8s.io to itself, " +
		"node-role.kubernetes.io among them. " +
		"The API server rejects such a NodePool, so pods that need its nodes stay Pending. " +
		"The well-known labels are exempt, as are node.kubernetes.io, node-restriction.kubernetes.io and kops.k8s.io.",
	Fix: advise(
		replacesNodes.to("Use a prefix of your own, in the pool and in its pods' selectors"),
		upgradesKarpenter.to("Upgrade Karpenter and its CRDs to 1.9 or later"),
	),
}

func checkKarpenterLabels(t *topology.Topology, out *output) {
	version := t.Cluster.Versions.Karpenter
	takes := topology.Has(release.KarpenterTakesKubernetesLabels, version, topology.MissingKarpenter)
	for _, g := range t.Groups {
		keys := slices.Collect(maps.Keys(g.Labels))
		for _, requirement := range g.Requirements {
			keys = append(keys, requirement.Key)
		}
		labels := list.Distinct(list.Where(keys, karpenter.IsOnceRestricted))
		refused := topology.Certain(g.Manager == cluster.Karpenter && len(labels) > 0).And(takes.Not())
		var settings []cluster.Setting // a requirement has no origin of its own
		if slices.ContainsFunc(labels, func(key string) bool { _, isLabel := g.Labels[key]; return isLabel }) {
			settings = append(settings, cluster.OfLabels)
		}
		out.At(settings...).Judge(g.Object(), refused, finding.Finding{
			Message: "would be rejected for " + phrase.And(labels),
			Detail:  fmt.Sprintf("Karpenter %s takes no such label, so the pool would launch no node.", version),
		}, because("label", labels...))
	}
}
