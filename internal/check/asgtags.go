package check

import (
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var asgTagsMissing = Rule{
	ID: "asg-tags-missing", Level: cluster.Warning, check: checkTagsApplied, NeedsSource: true,
	Title:   "The provider takes it that a group has the tags in asg_tags, and it lacks them",
	Symptom: "pod didn't trigger scale-up: 1 node(s) didn't match Pod's node affinity/selector",
	Why: "The provider cannot see your other resources, so it passes scale-from-zero-labels as if each group had its " +
		"tags. Neither aws_eks_node_group nor terraform-aws-modules/eks sets them on a managed group. Without them, " +
		"Cluster Autoscaler learns an empty managed group's labels and taints only if its release and its role let it " +
		"ask EKS, and a self-managed group's not at all. This is a note for a group that never has fewer than one " +
		"node, and where the autoscaler's release is known to need no tag. Where it is known to need one, " +
		"scale-from-zero-labels says so in place of this rule.",
	Fix: advise(restartsNothing.to("Give asg_tags to the for_each of an aws_autoscaling_group_tag")),
}

func checkTagsApplied(t *topology.Topology, out *output) {
	for _, g := range t.ScalingGroups() {
		if !lacksDeclaredTags(g) {
			continue
		}
		f := finding.Finding{
			Message: "would not get the Auto Scaling tags that the provider counts on",
			Detail: "Cluster Autoscaler reads an empty group's zone, labels and taints from them. " +
				"If it cannot learn those otherwise, a pod whose volume is in that zone stays Pending.",
			Fix: advise(applyTags(g)), SetAt: lineOf(g.Declared.By),
		}
		labels, taints, _ := neededTags(t, g)
		switch version := t.Cluster.Versions.Autoscaler; {
		case g.Min > 0:
			f.Severity, f.Condition = cluster.Note, "It takes a minimum size of 0."
		case !version.Known():
		case len(labels)+len(taints) > 0 && g.Lacks(cluster.MinSize) == nil:
			continue // scale-from-zero-labels has it
		case g.Manager == cluster.EKS:
			f.Severity = cluster.Note
			f.Condition = fmt.Sprintf("Release %s asks EKS, so it takes a role without eks:DescribeNodegroup.", version)
		}
		out.At(cluster.OfTags, cluster.OfMinSize).Judge(g.Object(), topology.Yes.Unless(g.Lacks(cluster.Tags)), f, only("not tagged"))
	}
}

// lacksDeclaredTags tells whether a group lacks a tag that asg_tags has for it, but for the driver's, which no release
// needs. A tag with another value was applied.
func lacksDeclaredTags(g *topology.Group) bool {
	if g.Declared == nil || g.Declared.In == cluster.InNodeGroup {
		return false
	}
	for key := range g.Declared.Tags {
		if _, isSet := g.Tags[key]; !isSet && key != cluster.CSIDriverTag {
			return true
		}
	}
	return false
}

func applyTags(g *topology.Group) cure {
	output := g.Declared.By.Address + ".asg_tags"
	if g.Declared.In == cluster.InNodePools {
		output = "the asg_tags of " + holderOf(g.Declared)
	}
	if g.Manager == cluster.Self {
		return restartsNothing.to("Set each of %s as a tag of its Auto Scaling group", output)
	}
	return restartsNothing.to("Give %s to the for_each of an aws_autoscaling_group_tag", output)
}
