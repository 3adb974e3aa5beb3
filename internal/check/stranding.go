package check

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

var planStrandsPods = Rule{
	ID: "plan-strands-pods", Level: cluster.Warning, check: checkStranding, NeedsPlan: true, NeedsCluster: true,
	Title:   "A plan takes nodes away from running pods that no other node would take",
	Symptom: "0/3 nodes are available: 1 Insufficient memory, 2 node(s) didn't match PersistentVolume's node affinity.",
	Why: "When a plan destroys, replaces, rolls or empties a group, each of its pods with a volume needs another node in " +
		"the volume's zone, with room, a safe slot, and labels and taints that suit it. The rule places the running " +
		"pods on the nodes that remain or can come, as ebsk8s whatif does. It leaves to zone-abandoned the zones " +
		"that keep no such group at all. ebsk8s whatif --live, with the same plan, says what each pod lacks.",
	Fix: advise(addsNodes.to("First add a group that takes those pods in their zones, or let one grow, and apply that")),
}

func checkStranding(t *topology.Topology, out *output) {
	if out.planned == nil {
		return
	}
	out.NotChecked(out.planned.UntriedChanges)
	for _, change := range out.planned.Changes {
		prior := change.Group
		var workloads []cluster.Object
		var said []string
		var first whatif.Pod
		isCertain := false
		for _, w := range out.planned.Workloads {
			stranded := list.Where(w.Pods, func(p whatif.Pod) bool {
				isAbandoned := slices.Contains(prior.Zones, p.Zone) && keepsPlaceFor(t, prior, p.Zone).Verdict == verdict.No &&
					out.levels[zoneAbandoned.ID] != cluster.Off
				return p.Outcome == whatif.Stranded && p.Group == prior.Name && (p.HasVolume && !isAbandoned || w.IsController && w.IsDown())
			})
			if len(stranded) > 0 {
				if workloads == nil {
					first = stranded[0]
				}
				workloads, said = append(workloads, w.Object), append(said, w.QualifiedName()+" "+w.Summary)
				isCertain = isCertain || slices.ContainsFunc(stranded, func(p whatif.Pod) bool { return p.IsCertain })
			}
		}
		if workloads == nil {
			continue
		}
		f := finding.Finding{
			Message: "would leave running pods without a node", AtRisk: finding.WorkloadsOf(workloads...),
			Detail: "The plan " + string(change.Turnover) + " it: " + phrase.Some(said) + ". Take " + first.Name + ". " + first.Summary,
		}
		if !isCertain {
			f.Message = "may leave running pods without a node"
		}
		out.At(cluster.OfTypes).Report(prior.Object(), f, because("strands", f.AtRisk.Names()...))
	}
}
