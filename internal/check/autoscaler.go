package check

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var autoscalerSettings = Rule{
	ID: "autoscaler-settings", Level: cluster.Warning, check: checkAutoscalerSettings,
	Title: "Cluster Autoscaler's flags keep it from adding the right node",
	Symptom: "pod didn't trigger scale-up: 1 node(s) had untolerated taint {ebs.csi.aws.com/agent-not-ready: true}\n" +
		"error obtaining NodeInfo for name \"template-node-for-...\": csi nodes template-node-for-... not found",
	Why: "The autoscaler does not know the driver's start-up taint unless a flag names it. " +
		"With --" + topology.CountsVolumesFlag + " it needs a CSINode for every node that it imagines, " +
		"and up to 1.36.1 it has none for an empty group on AWS (autoscaler issue 10131). " +
		"The cure that was merged after those releases asks for a tag (10133). " +
		"The rule reads the autoscaler's Deployment or its Helm release, and is silent without either.",
	Fix: advise(restartsAutoscaler.to("Pass the flag that the finding names, or drop the one that it blames")) +
		" If you use ebsk8s_csi_addon, its cluster_autoscaler_args hold the flags for the taint and for balancing.",
}

func checkAutoscalerSettings(t *topology.Topology, out *output) {
	taintFlag := cluster.StartupTaintFlag(t.Cluster.Versions.Autoscaler)
	switchOff := restartsAutoscaler.to("Switch the flag off").but("it then adds one node at a time for volumes")
	other := addsNodes.to("Keep at least one node in the group")
	if t.AutoscalerReadsDriverTag().Verdict == verdict.Yes {
		other = restartsNothing.to("Tag its Auto Scaling group %s=%s, as a pool with csi_driver_tag does",
			cluster.CSIDriverTag, cluster.DriverProvisioner)
	}
	for _, g := range t.ScalingGroups() {
		out.Judge(g.Object(), t.AutoscalerMistakesStartupTaint(g), finding.Finding{
			Message: "has a start-up taint that Cluster Autoscaler is not told of",
			Detail: "The autoscaler takes the taint to be lasting. It then sees no use in a new node of the group: " +
				"it adds further ones while the first starts, or none at all, and pods stay Pending.",
			Fix: advise(restartsAutoscaler.to("Give the autoscaler %s=%s", taintFlag, cluster.StartupTaintKey)),
		}, only("start-up taint"))
		out.Judge(g.Object(), t.AutoscalerLacksCSINode(g), finding.Finding{
			Message: "would not grow from 0 nodes",
			Detail: "With --" + topology.CountsVolumesFlag + ", Cluster Autoscaler cannot imagine a node of an empty " +
				"group, as it has no CSINode for it. Pods whose volumes are in the group's zone stay Pending.",
			Fix: advise(switchOff, other),
		}, only("counts volumes"))
	}
}
