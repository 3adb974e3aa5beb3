package check

import (
	"cmp"
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

// checkImageExists passes over a group that was read from its nodes, which have an image whoever built it.
func checkImageExists(t *topology.Topology, g *topology.Group, out *output) {
	isOwn := g.PicksImage || g.Image.Type == attach.CustomType || g.Manager == cluster.Kops || g.MostVolumes != nil
	own, _ := release.Parse(g.Kubernetes) // what does not parse is not known
	version := cmp.Or(own, t.Cluster.Versions.Kubernetes)
	if g.Image.Family != attach.AL2 || isOwn || !version.Known() || release.EKSPublishesAL2.In(version) {
		return
	}
	f := finding.Finding{
		Severity: cluster.Warning,
		Message:  fmt.Sprintf("asks for Amazon Linux 2, which EKS does not publish for Kubernetes %s", version),
		Detail: "The last such image is for 1.32. The group could not be created or upgraded, " +
			"and a pod whose volume waits for a node of it would stay Pending.",
		Fix: advise(needsGroup.to("Choose Amazon Linux 2023 or Bottlerocket, and port the group's user data")),
	}
	if g.Manager == cluster.Karpenter {
		f.Detail = "The last such image is for 1.32. The pool would launch no node, also for a pod with a volume."
		f.Fix = advise(replacesNodes.to("Move its EC2NodeClass to Amazon Linux 2023 or Bottlerocket, and port its userData"))
	}
	out.At(cluster.OfImage).Report(g.Object(), f, only("no such image"))
}
