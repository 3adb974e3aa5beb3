package generate

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// Trial is what a resource gives the rules to examine.
type Trial struct {
	// Cluster holds what is known, and marks what is not. Its driver has the generated values, if there are any.
	Cluster *cluster.Cluster
	Catalog catalog.Catalog
	// OfPool is set when the cluster is no more than the groups of an ebsk8s_node_pool.
	OfPool bool
	// IsFinal is set when nothing in the arguments can change at apply.
	IsFinal bool
	// Change holds the groups of this plan and of the last apply. It is nil unless one of those goes.
	Change *cluster.Cluster
	// Early is set while only some of the driver's values are unknown, and has those that win over them.
	Early *cluster.Driver
	// HasOverrides is set when limit_overrides reach that driver.
	HasOverrides bool

	// OfValues are the generator's notices, which may quote the driver's values.
	OfValues []finding.Finding
	// Public is the result without sensitive_values. It is nil where there are none.
	Public *Result
}

// ClusterCheck computes an ebsk8s_cluster_check.
func ClusterCheck(request Request) Result {
	r := startCluster(request, false)
	if r.cluster.IsEmpty() && !r.Arguments.HoldsUnknown() && len(r.notices) == 0 {
		r.notify(finding.NothingToCheck.About(r.root.at("manifests").path.Object(),
			"holds nothing to check, and no other argument does",
			"There is no node group, driver value, or manifest of a kind that the rules read.",
			"Add the cluster's node groups, the driver's values, or its storage classes and workloads."))
	}
	if types, ready := r.catalogFor(r.cluster.InstanceTypes()); ready && r.prepareTrial(types) && r.hasOnlyValuesUnknown() {
		r.trial.Early = new(r.lastValues())
	}
	return r.result()
}

// prepareTrial tells whether there is one.
func (r *clusterRun) prepareTrial(types catalog.Catalog) bool {
	if !r.ok() || r.OutputsOnly || r.policy.IsPending {
		return false
	}
	c := *r.cluster
	if r.hasUnfollowed {
		c.AddUnlisted(gap.Anything)
	}
	r.trial = &Trial{Cluster: &c, Catalog: types, IsFinal: !r.Arguments.HoldsUnknown(), Change: r.change()}
	return true
}
