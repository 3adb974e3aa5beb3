package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var provisionerMismatch = Rule{
	ID: "provisioner-mismatch", Level: cluster.Error, check: checkProvisioners,
	Title:   "A storage class or a volume is for another kind of node than its pods get",
	Symptom: claimWaits + "\n" + "CSINode i-0a1b2c3d does not contain driver ebs.csi.aws.com",
	Why: "EKS Auto Mode has a driver of its own, ebs.csi.eks.amazonaws.com, which serves only its nodes. " +
		"The ordinary driver, ebs.csi.aws.com, serves only the others. " +
		"A volume keeps the driver that made it, so a new provisioner in its class does not help it. " +
		"A cluster with both kinds needs both drivers, a class for each, and " +
		"selectors that keep each pod with its own. " +
		"A class for which the cluster has no node at all is an error, and the other cases are warnings.",
	Fix: advise(recreatesClass.to("Use the provisioner that fits the cluster's nodes")) + ifVolumesExist,
}

var ifVolumesExist = " " + advise(copiesVolume.to("If it has volumes, restore a snapshot of each into a new claim"))

func checkProvisioners(t *topology.Topology, out *output) {
	for _, class := range t.ClassesInPlay() {
		out.At(cluster.OfProvisioner).Judge(class.Object(), hasNodesFor(t, class.Provisioner).Not(),
			classWithoutNodes(class), because("no node for", class.Provisioner))
	}
	for _, class := range t.UnlistedClassesInPlay() {
		f := classWithoutNodes(class)
		f.Severity = cluster.Warning
		f.Fix = advise(needsClaim.to("Make a class with the provisioner %s, and name that in the claims",
			cluster.AutoModeProvisioner))
		out.Judge(class.Object(), hasNodesFor(t, class.Provisioner).Not(), f, because("no node for", class.Provisioner))
	}
	for _, volume := range t.Volumes {
		if !volume.Released {
			out.At(cluster.OfProvisioner).Judge(volume.Object(), hasNodesFor(t, volume.Driver).Not(), finding.Finding{
				Message: "would have no node that " + volume.Driver + " serves", Severity: cluster.Warning,
				Detail: "A volume keeps its driver whatever its class says, so it could not be attached.",
				Fix: advise(addsNodes.to("Keep a group that its driver serves"),
					restoreUnder(otherProvisioner(volume.Driver))),
			}, because("no node for", volume.Driver))
		}
	}
	for _, w := range t.Workloads {
		checkKindOfNode(t, w, out)
	}
}

func otherProvisioner(provisioner string) string {
	if provisioner == cluster.AutoModeProvisioner {
		return cluster.DriverProvisioner
	}
	return cluster.AutoModeProvisioner
}

func restoreUnder(provisioner string) cure {
	return copiesVolume.to("Restore a snapshot of the volume into a new claim of a class with the provisioner %s",
		provisioner)
}

func classWithoutNodes(class cluster.Class) finding.Finding {
	f := finding.Finding{
		Message: "would have no node that " + class.Provisioner + " serves",
		Detail:  "The cluster has no Auto Mode, so its claims would stay Pending.",
		Fix: advise(recreatesClass.to("Use the provisioner %s", otherProvisioner(class.Provisioner))) +
			ifVolumesExist,
	}
	if class.NeedsDriver() {
		f.Detail = "All nodes are of Auto Mode, so its claims would stay Pending."
	}
	return f
}

func checkKindOfNode(t *topology.Topology, w *topology.Workload, out *output) {
	if !t.HasAutoMode() {
		return
	}
	for _, claim := range w.Mounts() {
		groups, strays := straysFromAutoMode(t, w, claim)
		names := make([]string, len(groups))
		for i, g := range groups {
			names[i] = g.Object().Name
		}
		out.At(cluster.OfPlacement).Judge(w.Object(), strays, finding.Finding{
			Message: "can land on nodes that cannot mount Auto Mode's volumes", Severity: cluster.Warning,
			Detail: fmt.Sprintf("Only Auto Mode nodes run %s, and nothing keeps the pods off %s.",
				cluster.AutoModeProvisioner, phrase.And(phrase.Quoted(slices.Compact(names)))),
			Fix: advise(restartsPods.to("Give the pods the nodeSelector %s: auto", cluster.ComputeTypeLabel)),
		}, because("strays to", names...))
		out.At(cluster.OfPlacement).Judge(w.Object(), isConfinedToAutoMode(t, w, claim), finding.Finding{
			Severity: cluster.Warning,
			Message:  "would run only on Auto Mode nodes, with a volume of the ordinary driver",
			Detail: "Auto Mode nodes do not run " + cluster.DriverProvisioner +
				", so the volume could not be made or attached.",
			Fix: advise(restartsPods.to("Keep the pods on an ordinary group"),
				restoreUnder(cluster.AutoModeProvisioner)),
		}, because("only Auto Mode for", claim.Name))
	}
}

// ofAutoMode tells whether Auto Mode's driver, and not the ordinary one, serves an EBS claim.
func ofAutoMode(c topology.Claim) verdict.Verdict {
	if c.Bound != nil {
		return verdict.Of(c.Bound.Driver == cluster.AutoModeProvisioner)
	}
	ordinary := slices.ContainsFunc(c.Classes, cluster.Class.NeedsDriver)
	auto := slices.ContainsFunc(c.Classes, func(class cluster.Class) bool { return !class.NeedsDriver() })
	if ordinary == auto {
		return verdict.Maybe
	}
	return verdict.Of(auto)
}

// keepsToAutoMode tells whether the claim's class lets the scheduler choose only Auto Mode nodes.
func keepsToAutoMode(t *topology.Topology, c topology.Claim) bool {
	classes := c.Classes
	if c.Bound != nil {
		classes = t.ClassesFor(topology.Claim{Claim: cluster.Claim{Class: &c.Bound.Class}})
	}
	return slices.ContainsFunc(classes, func(class cluster.Class) bool {
		for _, term := range class.AllowedTopologies {
			for _, expression := range term.MatchLabelExpressions {
				if expression.Key == cluster.ComputeTypeLabel || expression.Key == cluster.AutoModeZoneLabel {
					return true
				}
			}
		}
		return false
	})
}

// takenBy tells whether a group of Auto Mode, or else an ordinary one, takes the workload, and returns those that do.
func takenBy(t *topology.Topology, w *topology.Workload, autoMode bool) ([]*topology.Group, topology.Answer) {
	var groups []*topology.Group
	taken := topology.No
	for _, g := range t.NodeGroups() {
		if (g.Manager == cluster.AutoMode) != autoMode {
			continue
		}
		switch g.Takes(w.Placement) {
		case verdict.Yes:
			groups = append(groups, g)
			taken = topology.Yes
		case verdict.Maybe:
			taken = taken.Or(topology.UnsureOf(w.Object(),
				"which kind of node takes it hangs on labels or taints that the input does not settle. State those."))
		}
	}
	return groups, taken.FirstMissing()
}

// straysFromAutoMode tells whether a pod with a claim of Auto Mode can land on ordinary nodes,
// and returns their groups.
func straysFromAutoMode(
	t *topology.Topology, w *topology.Workload, c topology.Claim,
) ([]*topology.Group, topology.Answer) {
	if ofAutoMode(c) != verdict.Yes || !t.HasAutoMode() || keepsToAutoMode(t, c) {
		return nil, topology.No
	}
	return takenBy(t, w, false)
}

// isConfinedToAutoMode tells whether a pod with a claim of the ordinary driver can land only on Auto Mode nodes.
// Where the cluster has no others, the fault is the class's or the volume's.
func isConfinedToAutoMode(t *topology.Topology, w *topology.Workload, c topology.Claim) topology.Answer {
	if ofAutoMode(c) != verdict.No || !t.HasAutoMode() || t.HasOnlyAutoMode() {
		return topology.No
	}
	_, byAutoMode := takenBy(t, w, true)
	_, byOrdinary := takenBy(t, w, false)
	// Auto Mode launches a node for any pod whose wishes its pools allow.
	confined := topology.Certain(byAutoMode.Verdict != verdict.No).And(byOrdinary.Not())
	if confined.Verdict == verdict.Yes {
		return topology.Yes.Unless(t.LacksNodes())
	}
	return confined
}

// hasNodesFor tells whether the cluster has the kind of node that an EBS provisioner serves.
// A cluster that shows no node of either kind passes for an ordinary one.
func hasNodesFor(t *topology.Topology, provisioner string) topology.Answer {
	ofAutoMode := provisioner == cluster.AutoModeProvisioner
	if !ofAutoMode && !t.HasOnlyAutoMode() || ofAutoMode && t.HasAutoMode() {
		return topology.Yes
	}
	return topology.No.Unless(t.LacksNodes())
}
