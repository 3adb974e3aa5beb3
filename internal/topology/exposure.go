package topology

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// These match the names that people give to other kinds of storage, and that other clouds give to their disks.
// A name with a word of EBS outweighs the vague ones, as in gp2-local-zone.
var (
	ofOtherStorage = regexp.MustCompile(`(?i)efs|fsx|nfs|smb|lustre|ontap|host-?path|` +
		`longhorn|ceph|rook|openebs|mayastor|portworx|topolvm|linstor|directpv|juicefs|gluster`)
	vaguelyOther = regexp.MustCompile(`(?i)s3|local|nvme`)
	ofOtherCloud = regexp.MustCompile(`(?i)azure|managed-(csi|premium)|gce|\bpd-|-rw[ox]$|do-block|hcloud|cinder|vsphere`)
	ofEBS        = regexp.MustCompile(`(?i)(^|[^a-z])(ebs|gp[23]|io[12]|st1|sc1)($|[^a-z])`)
)

// SuggestsOtherStorage tells whether a class, a claim or a volume is named like one that is not on EBS.
func SuggestsOtherStorage(name string) bool {
	return ofOtherStorage.MatchString(name) || vaguelyOther.MatchString(name) && !ofEBS.MatchString(name)
}

// isOnOtherCloud tells whether a pod selects its nodes by a label of GKE or AKS.
func isOnOtherCloud(pod corev1.PodSpec) bool {
	for key := range pod.NodeSelector {
		if strings.HasPrefix(key, "cloud.google.com/") || strings.HasPrefix(key, "kubernetes.azure.com/") {
			return true
		}
	}
	return false
}

// MayBeEBS tells whether the claim is on EBS, or else is for one node while nothing shows that it is on other storage.
func (c Claim) MayBeEBS() bool {
	if c.IsEBS != verdict.Maybe {
		return c.IsEBS == verdict.Yes
	}
	isStatic := c.Class != nil && *c.Class == ""
	class := *cmp.Or(c.Class, new(""))
	return !isStatic && c.IsForOneNode().Verdict != verdict.No &&
		!SuggestsOtherStorage(class+" "+c.Volume) && (!ofOtherCloud.MatchString(class) || ofEBS.MatchString(class))
}

// UsesEBS tells whether anything in the input shows that the cluster has EBS volumes, or is meant to.
func (t *Topology) UsesEBS() bool {
	return !t.Driver.Assumed || t.Cluster.DefaultValues || len(t.Volumes)+len(t.ClassesInPlay())+len(t.Stateful()) > 0 ||
		slices.ContainsFunc(t.Claims, Claim.MayBeEBS)
}

// Stateful lists the workloads that may mount an EBS volume, each once.
func (t *Topology) Stateful() []*Workload {
	return list.Where(t.Workloads, func(w *Workload) bool { return !w.Repeats && w.Possible.perPod() > 0 })
}

// MayHaveUnseenWorkloads tells whether the input shows signs of workloads with volumes beyond those that were read.
func (t *Topology) MayHaveUnseenWorkloads() bool {
	return len(t.Cluster.ClassesOfCharts) > 0 ||
		slices.ContainsFunc(t.Cluster.Gaps, func(g cluster.Gap) bool { return g.Likely.Has(gap.Workloads) })
}

// HasRoomFor tells whether the group can launch a node that is large enough for one of the workload's pods.
func (g *Group) HasRoomFor(w *Workload) bool {
	return !g.isPaused && slices.ContainsFunc(g.LargestNodes(), func(n *Node) bool {
		return w.mostPodsWithin(schedule.Allocatable(n.Node, g.network)) > 0
	})
}
