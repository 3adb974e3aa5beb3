package live

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// Complete adds what the snapshot shows to a part that was read from the objects which Reader.Declare got.
func Complete(part *cluster.Cluster, s *snapshot.Snapshot) {
	for _, g := range groupsOf(s) {
		// A NodePool says more than its nodes do.
		isDeclared := func(other cluster.Group) bool { return other.Manager == g.Manager && other.Name == g.Name }
		if !slices.ContainsFunc(part.Groups, isDeclared) {
			part.Groups = append(part.Groups, g)
		}
	}
	for i := range part.Drivers {
		part.Drivers[i].Advertised = advertisedLimits(s)
	}
	for i := range part.Classes {
		part.Classes[i].Running = true
	}
	part.Versions.Kubernetes = oldestKubelet(s)
	if !s.Shows(snapshot.Classes, snapshot.DaemonSets, snapshot.Deployments) {
		part.AddUnlisted(gap.Anything)
	}
	part.NetworkUnknown = part.NetworkUnknown || !part.ShowsCNI
	// An autoscaler can bring a node from a group that has none now.
	mayScale := len(part.Autoscalers) > 0 || s.HasScaled() || !s.Shows(snapshot.Deployments)
	if mayScale || !s.Shows(snapshot.Nodes) {
		part.AddUnlisted(gap.Groups)
	}
	for _, unseen := range s.Unseen {
		if !slices.Contains([]snapshot.Kind{snapshot.Events, snapshot.Attachments, snapshot.Budgets}, unseen.Kind) { // no rule reads these
			part.AddNotRead(unseen.Step, gap.Nothing, "%s", unseen.Reason)
		}
	}
}

// oldestKubelet stands for the cluster's version, since what the rules ask of it is the kubelet's doing.
func oldestKubelet(s *snapshot.Snapshot) release.Version {
	var oldest release.Version
	for _, node := range s.Nodes {
		version, err := release.ParseKubernetes(node.Kubelet)
		if err == nil && (!oldest.Known() || oldest.After(version)) {
			oldest = version.Bare()
		}
	}
	return oldest
}
