package topology

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// CountsVolumesFlag makes the autoscaler look at CSINodes.
const CountsVolumesFlag = "enable-csi-node-aware-scheduling"

var missingAutoscalerFlags = missing("Some of Cluster Autoscaler's flags are not known. Check again once they are.")

// ofAutoscalers asks each installation in the input. Of several, it is not known which runs a group.
func (t *Topology) ofAutoscalers(ask func(cluster.Autoscaler) Answer) Answer {
	all, some := certain(len(t.Cluster.Autoscalers) > 0), no
	for _, autoscaler := range t.Cluster.Autoscalers {
		answer := ask(autoscaler)
		all, some = all.And(answer), some.Or(answer)
	}
	if all.Verdict != some.Verdict {
		return maybe(missing("The input holds Cluster Autoscaler several times, with different flags. " +
			"Check one cluster at a time."))
	}
	return all
}

// anyFlag tells whether a flag has a value that passes a test.
func anyFlag(autoscaler cluster.Autoscaler, name string, passes func(value string) bool) Answer {
	values := autoscaler.Flag(name)
	switch {
	case slices.ContainsFunc(values, passes):
		return yes
	case slices.ContainsFunc(values, cluster.IsUnknown), autoscaler.MayHaveOtherFlags():
		return maybe(missingAutoscalerFlags)
	}
	return no
}

// AutoscalerMistakesStartupTaint tells whether the autoscaler takes the group's start-up taint for a lasting one.
func (t *Topology) AutoscalerMistakesStartupTaint(g *Group) Answer {
	if _, isTainted := g.StartupTaint(); !isTainted {
		return no
	}
	isKey := func(value string) bool { return value == cluster.StartupTaintKey }
	beginsKey := func(value string) bool { return strings.HasPrefix(cluster.StartupTaintKey, value) }
	return g.CanGrow().And(t.ofAutoscalers(func(a cluster.Autoscaler) Answer {
		isTold := anyFlag(a, "startup-taint-prefix", beginsKey)
		for _, name := range []string{"startup-taint", "ignore-taint", "status-taint"} {
			isTold = isTold.Or(anyFlag(a, name, isKey))
		}
		return isTold.Not().firstMissing()
	}))
}

// AutoscalerLacksCSINode tells whether the autoscaler counts volumes, and has no CSINode for the empty group.
func (t *Topology) AutoscalerLacksCSINode(g *Group) Answer {
	counts := t.ofAutoscalers(func(a cluster.Autoscaler) Answer {
		return anyFlag(a, CountsVolumesFlag, func(value string) bool {
			isOn, _ := strconv.ParseBool(value)
			return isOn
		})
	})
	mayBeEmpty := certain(g.Min == 0).unless(g.Lacks(cluster.MinSize))
	isTagged := no.unless(g.Lacks(cluster.Tags))
	if strings.Contains(g.Tags[cluster.CSIDriverTag], cluster.DriverProvisioner) {
		isTagged = yes
	}
	return counts.And(mayBeEmpty).And(isTagged.And(t.AutoscalerReadsDriverTag()).Not())
}

// AutoscalerReadsDriverTag tells whether the release imagines a CSINode for a group with cluster.CSIDriverTag.
func (t *Topology) AutoscalerReadsDriverTag() Answer {
	version := t.Cluster.Versions.Autoscaler
	return Has(release.AutoscalerReadsDriverTag, version, missingAutoscaler)
}
