package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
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
		out.Judge(class.Object(), t.HasNodesFor(class.Provisioner).Not(), classWithoutNodes(class),
			because("no node for", class.Provisioner))
	}
	for _, class := range t.UnlistedClassesInPlay() {
		f := classWithoutNodes(class)
		f.Severity = cluster.Warning
		f.Fix = advise(needsClaim.to("Make a class with the provisioner %s, and name that in the claims",
			cluster.AutoModeProvisioner))
		out.Judge(class.Object(), t.HasNodesFor(class.Provisioner).Not(), f, because("no node for", class.Provisioner))
	}
	for _, volume := range t.Volumes {
		if !volume.Released {
			out.Judge(volume.Object(), t.HasNodesFor(volume.Driver).Not(), finding.Finding{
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
		groups, strays := t.StraysFromAutoMode(w, claim)
		names := make([]string, len(groups))
		for i, g := range groups {
			names[i] = g.Object().Name
		}
		out.Judge(w.Object(), strays, finding.Finding{
			Message: "can land on nodes that cannot mount Auto Mode's volumes", Severity: cluster.Warning,
			Detail: fmt.Sprintf("Only Auto Mode nodes run %s, and nothing keeps the pods off %s.",
				cluster.AutoModeProvisioner, phrase.And(phrase.Quoted(slices.Compact(names)))),
			Fix: advise(restartsPods.to("Give the pods the nodeSelector %s: auto", cluster.ComputeTypeLabel)),
		}, because("strays to", names...))
		out.Judge(w.Object(), t.IsConfinedToAutoMode(w, claim), finding.Finding{
			Severity: cluster.Warning,
			Message:  "would run only on Auto Mode nodes, with a volume of the ordinary driver",
			Detail: "Auto Mode nodes do not run " + cluster.DriverProvisioner +
				", so the volume could not be made or attached.",
			Fix: advise(restartsPods.to("Keep the pods on an ordinary group"),
				restoreUnder(cluster.AutoModeProvisioner)),
		}, because("only Auto Mode for", claim.Name))
	}
}
