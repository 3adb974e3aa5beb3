package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
)

type objectID struct{ kind, namespace, name string }

// ownership is one entry of an object's ownerReferences.
type ownership struct{ owned, owner objectID }

// makers holds the kinds that name what they make after themselves, with a suffix, by the kind that they make.
var makers = map[string]string{cluster.ReplicaSet: cluster.Deployment, cluster.Job: cluster.CronJob}

func ownershipsOf(o object.Object) []ownership {
	var all []ownership
	namespace := cmp.Or(o.TextAt("metadata", "namespace"), defaultNamespace)
	owned := objectID{o.Kind, namespace, o.TextAt("metadata", "name")}
	for _, reference := range o.At("metadata", "ownerReferences").Elements() {
		owner := objectID{reference.TextAt("kind"), namespace, reference.TextAt("name")}
		all = append(all, ownership{owned, owner})
		// A list of pods and Deployments lacks the ReplicaSets between them.
		if end := strings.LastIndex(owner.name, "-"); end > 0 && makers[owner.kind] != "" {
			all = append(all, ownership{owned, objectID{makers[owner.kind], namespace, owner.name[:end]}})
		}
	}
	return all
}

// withoutOwned drops the workloads for which another, directly or through other objects, already accounts.
func withoutOwned(workloads []cluster.Workload, ownerships []ownership) []cluster.Workload {
	// No chain of controllers is longer, and a cycle ends here.
	const longestChain = 4
	owners := map[objectID][]objectID{}
	for _, o := range ownerships {
		owners[o.owned] = append(owners[o.owned], o.owner)
	}
	present := map[objectID]bool{}
	for _, w := range workloads {
		present[objectID{w.Kind, w.Namespace, w.Name}] = true
	}
	return slices.DeleteFunc(workloads, func(w cluster.Workload) bool {
		self := objectID{w.Kind, w.Namespace, w.Name}
		seen := map[objectID]bool{}
		level := []objectID{self}
		for range longestChain {
			var above []objectID
			for _, id := range level {
				if !seen[id] {
					seen[id] = true
					above = append(above, owners[id]...)
				}
			}
			if slices.ContainsFunc(above, func(id objectID) bool { return id != self && present[id] }) {
				return true
			}
			level = above
		}
		return false
	})
}
