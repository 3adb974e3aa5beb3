package topology

import (
	"cmp"
	"math"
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

// Tenant is a workload with volumes whose pods may land on a group.
type Tenant struct {
	*Workload
	// alike is shared by the tenants that choose nodes alike.
	alike *Candidate
}

// TenantsOf lists the group's tenants, those with the most volumes first.
func (t *Topology) TenantsOf(g *Group) []Tenant {
	if t.tenants == nil {
		t.tenants = map[*Group][]Tenant{}
		mostFirst := func(a, b *Workload) int { return cmp.Compare(b.PossibleVolumes(), a.PossibleVolumes()) }
		for _, w := range slices.SortedStableFunc(slices.Values(t.Stateful()), mostFirst) {
			for _, c := range t.CandidatesFor(w) {
				t.tenants[c.Group] = append(t.tenants[c.Group], Tenant{w, c})
			}
		}
	}
	return t.tenants[g]
}

// Load is the most that the input's workloads can bring to one node.
type Load struct {
	// Volumes is a bound that no order of scheduling passes, whatever limit the node advertises.
	Volumes int
	Tenants []Tenant
}

// LoadOf bounds the volumes on a node by each of its resources in turn: pods, CPU and memory. A bound is needed, since
// filling the node in one order proves nothing about another.
func (t *Topology) LoadOf(n *Node) Load {
	room := schedule.Allocatable(n.Node, n.Of.network)
	selects := map[*Candidate]bool{}
	var load Load
	var shares []share
	for _, w := range t.TenantsOf(n.Of) {
		if _, isAsked := selects[w.alike]; !isAsked {
			selects[w.alike] = slices.ContainsFunc(n.Zones, func(zone string) bool {
				return w.Placement.Fits(n.In(zone)) != verdict.No
			})
		}
		if pods := w.mostPodsWithin(room); selects[w.alike] && pods > 0 {
			load.Tenants, shares = append(load.Tenants, w), append(shares, share{w.Workload, pods})
		}
	}
	load.Volumes = Unbounded
	for name, amount := range room {
		load.Volumes = min(load.Volumes, volumesWithin(name, amount.Most, shares))
	}
	return load
}

func (w *Workload) requestOf(name corev1.ResourceName) int64 {
	if name == corev1.ResourcePods {
		return 1
	}
	return w.Placement.Requests[name]
}

func (w *Workload) mostPodsWithin(room map[corev1.ResourceName]schedule.Range) int {
	pods := int64(w.MostPodsIn("") + w.MostReplicas - w.Replicas)
	if w.KeepsApart() {
		pods = min(pods, 1)
	}
	for name, amount := range room {
		if request := w.requestOf(name); request > 0 {
			pods = min(pods, amount.Most/request)
		}
	}
	return int(pods)
}

// share is the most pods of a workload that a node takes if it has no others.
type share struct {
	*Workload
	pods int
}

// volumesWithin fills an amount of one resource with the volumes that take least of it, where a pod's request is
// divided evenly among its volumes.
func volumesWithin(name corev1.ResourceName, amount int64, shares []share) int {
	cost := func(s share) float64 { return float64(s.requestOf(name)) / float64(s.Possible.perPod()) }
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(cost(a), cost(b)) })
	const rounding = 1e-6
	volumes, left := 0, float64(amount)
	counted := map[cluster.Object]bool{}
	for _, s := range shares {
		before := len(counted)
		for _, claim := range s.Possible.Shared {
			counted[claim.Object()] = true
		}
		count := s.pods*s.Possible.Own + s.Possible.Unnamed + len(counted) - before
		if needed := float64(count) * cost(s); needed > left {
			return volumes + int(math.Floor(left/cost(s)+rounding))
		}
		volumes, left = volumes+count, left-float64(count)*cost(s)
	}
	return volumes
}

// fewSlots is how near to its safe limit a running node must be for the limit to matter.
const fewSlots = 3

// RunsNearlyFull tells whether a running node of this kind is within a few slots of its safe limit.
func (n *Node) RunsNearlyFull() bool {
	inUse := n.Group.MostVolumes[n.Type.Name]
	return inUse > 0 && inUse >= n.Safe.Limit-fewSlots
}
