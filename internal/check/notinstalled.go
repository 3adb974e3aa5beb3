package check

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var driverNotInstalled = Rule{
	ID: "driver-not-installed", Level: cluster.Warning, check: checkDriverInstalled,
	Title:   "An EBS storage class has no driver",
	Symptom: claimWaits,
	Why: "From Kubernetes 1.23 every EBS volume goes through the CSI driver, " +
		"those of the in-tree provisioner kubernetes.io/aws-ebs too. EKS does not install the driver by itself.",
	Fix: advise(restartsNothing.to("Install the aws-ebs-csi-driver add-on or chart, with an IAM role")) +
		" If it is installed elsewhere, set addon_version or chart_version (--addon-version, --chart-version).",
}

func checkDriverInstalled(t *topology.Topology, out *output) {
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
			f := finding.Finding{Message: "would have no driver", Detail: detail}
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
