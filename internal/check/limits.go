package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

const attachHangs = `AttachVolume.Attach failed for volume "pvc-0a1b2c3d": rpc error: code = Internal desc = Could not attach volume: ` +
	"attachment of disk failed, expected device to be attached but was attaching"

// excess is a node that advertises more volumes than are safe.
type excess struct {
	node
	plugin     *plugin
	advertised int
}

// worstOf returns the largest excess, the nodes of all, and a sentence on the other types.
func worstOf(excesses []excess) (excess, []node, string) {
	slices.SortStableFunc(excesses, func(a, b excess) int {
		return cmp.Or(cmp.Compare(b.advertised-b.safe.Limit, a.advertised-a.safe.Limit), cmp.Compare(a.Type.Name, b.Type.Name))
	})
	var nodes []node
	var others []string
	for _, e := range excesses {
		nodes = append(nodes, e.node)
		if e.Type.Name != excesses[0].Type.Name {
			others = append(others, fmt.Sprintf("%s (%d safe)", e.Type.Name, e.safe.Limit))
		}
	}
	if len(others) == 0 {
		return excesses[0], nodes, ""
	}
	return excesses[0], nodes, " The same goes for " + phrase.And(slices.Compact(others)) + "."
}

func (e excess) says(verb string) string {
	return fmt.Sprintf("%s advertise %s on %s, where the safe limit is %d", verb, phrase.Count(e.advertised, "volume"), e.Type.Name, e.safe.Limit)
}

var attachLimitTooHigh = Rule{
	ID: "attach-limit-too-high", Level: cluster.Error, check: checkLimitTooHigh, quotesValues: true,
	Title:   "A fixed attach limit is higher than a node can honour",
	Symptom: attachHangs,
	Why: "The scheduler trusts the limit that a node advertises. On most instance types volumes share their slots with " +
		"network interfaces, so a limit that suits one type is too high for another, and the pod that asks for the slot too many hangs in ContainerCreating.",
	Fix: "Lower the limit to the safe one, or let ebsk8s_csi_addon set a limit for each instance type.",
}

func checkLimitTooHigh(r *run) {
	for _, g := range r.pluginGroups() {
		if r.lacksValues() {
			return
		}
		var excesses []excess
		r.eachPlugin(g, func(n node, p *plugin) {
			switch limit, fixed := p.FixedLimit(); {
			case !fixed, n.safe.Limit == 0: // no-volume-slots covers the latter
			case limit > n.safe.Limit:
				excesses = append(excesses, excess{n, p, limit})
			default:
				r.skipIfInexact(g, n)
			}
		})
		if len(excesses) == 0 {
			continue
		}
		worst, nodes, others := worstOf(excesses)
		if r.mayBeLeftOut(g, nodes) {
			continue
		}
		r.report(g.subject(), claim{
			says: worst.says("would"), fix: r.loweringAdvice(worst.plugin),
			detail: fmt.Sprintf("%s. A pod whose volume finds no slot hangs in ContainerCreating.%s", worst.safe.Sum(), others),
		})
	}
}

// loweringAdvice names the one limit that suits every node of the plugin, in whichever group.
func (r *run) loweringAdvice(p *plugin) string {
	if p.lowestSafe == 0 {
		for _, g := range r.pluginGroups() {
			for _, n := range g.nodes {
				if n.safe.Limit > 0 && slices.Contains(n.runs, p) {
					p.lowestSafe = min(cmp.Or(p.lowestSafe, n.safe.Limit), n.safe.Limit)
				}
			}
		}
	}
	setting := strings.Join(append(slices.Clone(p.Path), chart.LimitKey), ".")
	if r.driver.Generated {
		return fmt.Sprintf("Remove the limit that you gave in limit_overrides or values, or lower it to %d.", p.lowestSafe)
	} else if p.LimitIsArgument {
		setting = chart.LimitFlag + " in additionalArgs"
	}
	return fmt.Sprintf("Lower %s to %d, which suits all of its nodes, or let the ebsk8s_csi_addon resource set a limit for each type.", setting, p.lowestSafe)
}

var attachLimitConflict = Rule{
	ID: "attach-limit-conflict", Level: cluster.Error, check: checkLimitConflict, quotesValues: true,
	Title:   "One DaemonSet gets both a fixed limit and a reserve",
	Symptom: "only one of --volume-attach-limit and --reserved-volume-attachments may be specified",
	Why: "The plugin exits when it is given both flags. An additionalDaemonSets entry inherits each from node on its own, " +
		"so one in node and the other in the entry is enough.",
	Fix: "Set reservedVolumeAttachments to -1 in an entry that has a limit. Keep volumeAttachLimit off node, as an entry cannot cancel it.",
}

func checkLimitConflict(r *run) {
	if r.lacksValues() {
		return
	}
	fix := r.rule.Fix
	if r.driver.Generated {
		fix = `Remove volumeAttachLimit from your values, and use limit_overrides. limit_strategy "reserved" sets the reserve itself.`
	}
	inNode := false
	for _, p := range r.plugins {
		_, fixed := p.FixedLimit()
		_, reserves := p.FixedReserve()
		// A conflict in node is the one cause of those that entries inherit.
		if fixed && reserves && !inNode {
			inNode = p.Path[0] == "node"
			r.report(r.keySubject(p.Path...), claim{
				says:   "would pass the plugin both volumeAttachLimit and reservedVolumeAttachments",
				detail: "The plugin refuses that pair and exits, so its nodes would mount no volume. Entries inherit both settings from node.",
				fix:    fix,
			})
		}
	}
}

var noVolumeSlots = Rule{
	ID: "no-volume-slots", Level: cluster.Error, check: checkNoSlots,
	Title:   "An instance type has no slot left for volumes",
	Symptom: attachHangs,
	Why: "System volumes and network interfaces can take every slot of a few storage and accelerator types. No setting says " +
		`"no volumes here", because a limit of 0 means no limit. For a Karpenter pool that has usable types too, this is a warning, and the others get a limit of 1.`,
	Fix: "Use another type, cap network interfaces with max_enis, or set uses_ebs = false and keep pods with volumes away by a taint.",
}

func checkNoSlots(r *run) {
	for _, g := range r.pluginGroups() {
		var full []node
		for _, n := range g.nodes {
			if n.Type.Name != "" && n.safe.Limit == 0 {
				full = append(full, n)
			} else {
				r.skipIfInexact(g, n)
			}
		}
		if len(full) == 0 || r.mayBeLeftOut(g, full) {
			continue
		}
		names := typeNames(full)
		c := claim{
			says:   "would have no safe volume slot on " + phrase.And(names),
			detail: fmt.Sprintf("On %s, %s. A pod with an EBS volume can hang there in ContainerCreating.", full[0].Type.Name, full[0].safe.Sum()),
			fix:    "Use another type, lower max_enis, or set uses_ebs = false (--no-ebs) if no pod there mounts a volume.",
		}
		if g.Manager == cluster.Karpenter && len(names) < len(g.types()) {
			c.level = cluster.Warning
			c.fix = "Exclude them with the requirement node.kubernetes.io/instance-type NotIn [" + strings.Join(names, ", ") + "]."
		}
		r.report(g.subject(), c)
	}
}

var maxPodsExceedsAddresses = Rule{
	ID: "max-pods-exceeds-addresses", Level: cluster.Warning, check: checkMaxPods,
	Title:   "A node takes more pods than it has addresses for",
	Symptom: `Failed to create pod sandbox: plugin type="aws-cni" failed (add): add cmd: failed to assign an IP address to container`,
	Why: "Capping network interfaces frees slots for volumes, but takes pod addresses away, and the kubelet's max pods does not follow. " +
		"Custom networking takes the first interface's addresses too.",
	Fix: "Lower max pods to what the allowed interfaces serve, or switch on prefix delegation.",
}

func checkMaxPods(r *run) {
	for _, g := range r.groupsWhere(func(g *cluster.Group) bool { return !g.IsServerless() }) {
		if r.Cluster.NetworkUnknown {
			r.skip(networkUnknown)
			return
		}
		var tightest node
		var short []node
		shortfall := 0
		for _, n := range g.nodes {
			if addresses, bounded := n.machine.AddressablePods(); bounded && n.machine.Pods() > addresses {
				if short = append(short, n); n.machine.Pods()-addresses > shortfall {
					tightest, shortfall = n, n.machine.Pods()-addresses
				}
			}
		}
		if r.Cluster.Network.UsesVPCCNI() && r.lacks(g, cluster.MaxPods) || shortfall == 0 {
			continue
		}
		pods := tightest.machine.Pods()
		fix := fmt.Sprintf("Switch on prefix delegation, allow more network interfaces, or lower max pods to %d.", pods-shortfall)
		if names := typeNames(short); len(names) < len(g.types()) {
			fix = "Switch on prefix delegation, leave max pods to its default for each type, or leave out " + phrase.And(names) + "."
		}
		r.report(g.subject(), claim{
			says:   fmt.Sprintf("would take %d pods on %s, and have addresses for %d", pods, tightest.Type.Name, pods-shortfall),
			detail: "That counts the network interfaces allowed, any prefixes, and 2 pods on the host's network. Further pods hang in ContainerCreating.",
			fix:    fix,
		})
	}
}
