package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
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
		names, strays := []string(nil), topology.No
		if ofAutoMode(claim) == verdict.Yes && !keepsToAutoMode(t, claim) {
			names, strays = takenBy(t, w, false)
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
	isOfAutoMode := func(e corev1.TopologySelectorLabelRequirement) bool {
		return e.Key == cluster.ComputeTypeLabel || e.Key == cluster.AutoModeZoneLabel
	}
	return slices.ContainsFunc(classes, func(class cluster.Class) bool {
		return slices.ContainsFunc(topologyExpressions(class), isOfAutoMode)
	})
}

// takenBy tells whether a group of Auto Mode, or else an ordinary one, takes the workload, and names those that do.
func takenBy(t *topology.Topology, w *topology.Workload, autoMode bool) ([]string, topology.Answer) {
	var groups []string
	taken := verdict.No
	for _, g := range t.NodeGroups() {
		if (g.Manager == cluster.AutoMode) != autoMode {
			continue
		}
		takes := g.Takes(w.Placement)
		if takes == verdict.Yes {
			groups = append(groups, g.Object().Name)
		}
		taken = max(taken, takes)
	}
	return groups, topology.Doubting(taken, topology.MissingFor(w.Object(),
		"which kind of node takes it depends on labels or taints that the input leaves unknown. State those."))
}

// isConfinedToAutoMode tells whether a pod with a claim of the ordinary driver can land only on Auto Mode nodes.
// Where the cluster has no others, the fault is the class's or the volume's.
func isConfinedToAutoMode(t *topology.Topology, w *topology.Workload, c topology.Claim) topology.Answer {
	if ofAutoMode(c) != verdict.No || t.HasOnlyAutoMode() {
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

var driverNotInstalled = Rule{
	ID: "driver-not-installed", Level: cluster.Warning, check: checkDriverInstalled,
	Title:   "An EBS storage class has no driver",
	Symptom: claimWaits,
	Why: "From Kubernetes 1.23 every EBS volume goes through the CSI driver, " +
		"those of the in-tree provisioner kubernetes.io/aws-ebs too. EKS does not install the driver by itself. " +
		"Where the input makes such a cluster and has neither a driver nor a claim, the command gives a note.",
	Fix: installDriver +
		" If it is installed elsewhere, set addon_version or chart_version (--addon-version, --chart-version).",
}

var installDriver = advise(restartsNothing.to("Install the aws-ebs-csi-driver add-on or chart, with an IAM role"))

func checkDriverInstalled(t *topology.Topology, out *output) {
	fix := installDriver + " If it is installed elsewhere, " +
		either(t, "pass --addon-version or --chart-version.", "set addon_version or chart_version.")
	if t.Cluster.MadeAt != (cluster.Place{}) && !t.InProvider && !t.UsesEBS() && !t.HasAutoMode() &&
		len(t.Cluster.Before.Drivers) == 0 && hasDriver(t).Verdict == verdict.No {
		out.Report(cluster.Object{Kind: cluster.KindDriver, Name: cluster.DriverName, Place: t.Cluster.MadeAt}, finding.Finding{
			Severity: cluster.Note, Message: "is not installed", Fix: fix,
			Detail:    "The input makes a cluster with no aws-ebs-csi-driver add-on or chart, and no Auto Mode.",
			Condition: "It matters once a pod claims an EBS volume, as none could be made.",
		}, only("no driver"))
	}
	classes := slices.Concat(t.ClassesInPlay(), t.UnlistedClassesInPlay())
	detail := "The input shows no aws-ebs-csi-driver add-on or chart, and no Auto Mode. " +
		"Without one, every claim stays Pending."
	if t.HasAutoMode() {
		detail = "The input shows no aws-ebs-csi-driver add-on or chart, " +
			"and Auto Mode serves only classes with the provisioner " +
			cluster.AutoModeProvisioner + ". Every claim stays Pending."
	}
	for _, class := range classes {
		if class.NeedsDriver() {
			f := finding.Finding{Message: "would have no driver", Detail: detail, Fix: fix}
			out.At(cluster.OfProvisioner).Judge(class.Object(), hasDriver(t).Not(), f, only("no driver"))
		}
	}
}

// hasDriver tells whether the cluster has the ordinary driver, or needs none for its ordinary classes.
func hasDriver(t *topology.Topology) topology.Answer {
	// With only Auto Mode nodes, a driver would serve no class.
	if !t.Driver.Assumed || t.Cluster.ByKops || t.HasOnlyAutoMode() {
		return topology.Yes
	}
	needed := topology.Has(release.KubernetesNeedsDriver, t.Cluster.Versions.Kubernetes, topology.MissingKubernetes)
	if needed.Verdict == verdict.Yes && t.Cluster.MayLack(gap.Driver) {
		return topology.Unsure("Some input is not known, and may hold the driver. Check again once it is.")
	}
	return needed.Not()
}
