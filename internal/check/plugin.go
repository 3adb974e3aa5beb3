package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/verdict"
)

var nodePluginMissing = Rule{
	ID: "node-plugin-missing", Level: cluster.Error, check: checkPluginMissing, quotesValues: true,
	Title:   "No node plugin runs on a group's nodes",
	Symptom: noTopologyKey + "\n" + driverNotRegistered,
	Why: "A node can mount EBS volumes only while the driver's plugin runs on it. " +
		"A taint that the plugin does not tolerate, or a selector or affinity that leaves the node out, " +
		"keeps it off, and the DaemonSet still looks healthy. A toleration with tolerationSeconds does not cover a " +
		"permanent NoExecute taint, and the first toleration that matches is the one that counts.",
	Fix: "Keep node.tolerateAllTaints true, and make the selectors of the DaemonSets cover every node. " +
		"ebsk8s_csi_addon generates such values.",
}

func checkPluginMissing(t *topology.Topology, out *output) {
	out.NotChecked(t.LacksNodesBesideFargate())
	for _, g := range t.PluginGroups() {
		bare := faultyNodes(g, out, func(n *topology.Node) topology.Answer { return t.HasPlugin(n).Not() })
		if len(bare) > 0 {
			detail, fix := whyBare(t, g, bare)
			message := "would run no EBS plugin" + onTypes(g, bare)
			out.Report(g.Object(), finding{Message: message, Detail: detail, Fix: fix})
		}
	}
}

const neverStarts = " Pods with EBS volumes would never start there."

func whyBare(t *topology.Topology, g *topology.Group, bare []*topology.Node) (detail, fix string) {
	forOtherOS := func(p *topology.Plugin) bool { return p.OS != g.Image.OS() }
	plugins := slices.DeleteFunc(slices.Clone(t.Driver.Plugins), forOtherOS)
	if len(plugins) == 0 {
		key := map[string]string{"linux": "enableLinux", "windows": "enableWindows"}[g.Image.OS()]
		return "The driver has no DaemonSet for " + g.Image.OS() + "." + neverStarts, "Set node." + key + " to true."
	}
	tolerate := "Set node.tolerateAllTaints to true, or put a toleration for it first in node.tolerations."
	if t.Driver.Observed != nil {
		tolerate = "Make {operator: Exists} the DaemonSet's first toleration."
	}
	for _, p := range plugins {
		if p.Placement.Selects(bare[0].Node) != verdict.No {
			return whyRepelled(p, g), tolerate
		}
	}
	span, excludesA1 := release.ChartExcludesA1.SpanOf(t.Driver.ChartVersion())
	if excludesA1 && !slices.ContainsFunc(bare, func(n *topology.Node) bool { return n.Type.Family() != "a1" }) {
		return "This release of the driver keeps its plugin off a1 instances." + neverStarts,
			fmt.Sprintf("Leave out the a1 family, set a1CompatibilityDaemonSet to true, or upgrade to driver %s.",
				release.DriverOfChart(span.Until))
	}
	fix = "Widen one of them."
	isEntry := func(p *topology.Plugin) bool { return slices.Contains(p.Path, chart.EntriesKey) }
	if slices.ContainsFunc(plugins, isEntry) {
		fix += " An additionalDaemonSets entry inherits node's selector and affinity, " +
			"so give each entry an affinity of its own."
	}
	return "No DaemonSet's nodeSelector and affinity match these nodes." + neverStarts,
		fix + " If no pod there mounts a volume, set uses_ebs = false (--no-ebs)."
}

func whyRepelled(p *topology.Plugin, g *topology.Group) string {
	if blocking := p.Placement.BlockedBy(g.Group); len(blocking) > 0 {
		return fmt.Sprintf("DaemonSet %s does not tolerate %s.", p.Name, describeTaints(blocking)) + neverStarts
	}
	return fmt.Sprintf("DaemonSet %s tolerates %s only for a time, as the first toleration that matches has "+
		"tolerationSeconds. The plugin would be evicted again and again, and volumes would not mount meanwhile.",
		p.Name, describeTaints(p.Placement.EvictedBy(g.Group)))
}

var nodePluginDoubled = Rule{
	ID: "node-plugin-doubled", Level: cluster.Error, check: checkPluginDoubled, quotesValues: true,
	Title:   "Two node plugins run on one node",
	Symptom: driverNotRegistered,
	Why: "Both plugins register the same driver through the same socket. Which limit the node gets is chance, " +
		"and when either leaves it deregisters the driver for both. An additionalDaemonSets entry does not narrow " +
		"the default DaemonSet, and a nodeSelector of kubernetes.io/os: linux moves the Windows twin onto Linux nodes.",
	Fix: "Exclude each entry's nodes from the default DaemonSet with a NotIn affinity, and install the driver once. " +
		"ebsk8s_csi_addon generates such values.",
}

func checkPluginDoubled(t *topology.Topology, out *output) {
	if len(t.Cluster.Drivers) > 1 {
		out.Report(t.Driver.Object(), installedTwice(t.Cluster))
	}
	for _, g := range t.PluginGroups() {
		crowded := faultyNodes(g, out, t.HasTwoPlugins)
		if len(crowded) == 0 {
			continue
		}
		landing := slices.Concat(crowded[0].Runs, crowded[0].Evicted)
		fix := "Exclude these nodes from one of them with a NotIn affinity, " +
			"or let ebsk8s_csi_addon generate the DaemonSets."
		switch {
		case landing[0].OS != landing[1].OS:
			fix = "Remove kubernetes.io/os from nodeSelector, as it also applies to the twin for the other system, " +
				"or set node.enableWindows to false."
		case t.Driver.Generated:
			fix = "In your values, exclude your entry's nodes from node's affinity. " +
				"Or remove the entry, and use limit_overrides for a limit of your own."
		}
		out.Report(g.Object(), finding{
			Message: "would run two EBS plugins" + onTypes(g, crowded), Fix: fix,
			Detail: fmt.Sprintf("DaemonSets %s and %s both match. Which limit a node gets is chance, "+
				"and when either pod leaves, the driver vanishes from the node.", landing[0].Name, landing[1].Name),
		})
	}
}

func installedTwice(c *cluster.Cluster) finding {
	installations := make([]string, len(c.Drivers))
	for i, driver := range c.Drivers {
		installations[i] = driver.String()
	}
	fix := "Keep one."
	if c.ByKops {
		fix += " To bring your own under kOps, set managed: false on its EBS CSI driver."
	}
	return finding{
		Message: fmt.Sprintf("would be installed %d times", len(c.Drivers)), Fix: fix,
		Detail: fmt.Sprintf("The input holds %s. They would fight over the same objects and nodes.",
			phrase.And(installations)),
	}
}

var driverNotInstalled = Rule{
	ID: "driver-not-installed", Level: cluster.Warning, check: checkDriverInstalled,
	Title:   "An EBS storage class has no driver",
	Symptom: claimWaits,
	Why: "From Kubernetes 1.23 every EBS volume goes through the CSI driver, " +
		"those of the in-tree provisioner kubernetes.io/aws-ebs too. EKS does not install the driver by itself.",
	Fix: "Install the aws-ebs-csi-driver add-on or chart. If it is installed elsewhere, state its version or values.",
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
			out.Judge(class.Object(), t.HasDriver().Not(), finding{
				Message: "would have no driver", Detail: detail,
				Fix: "Install the driver. If it is installed elsewhere, " +
					"set addon_version or chart_version (--addon-version, --chart-version).",
			})
		}
	}
}

var karpenterDaemonSetOverhead = Rule{
	ID: "karpenter-daemonset-overhead", Level: cluster.Warning, check: checkKarpenterOverhead, quotesValues: true,
	Title:   "An old Karpenter reserves room for every plugin DaemonSet on every node",
	Symptom: `no instance type has enough resources, daemonset overhead={"cpu":"1080m","memory":"3960Mi","pods":"35"}`,
	Why: "Before 1.14, Karpenter adds up the requests and pod slots of all DaemonSets that any type of a " +
		"NodePool could run. With one DaemonSet for each type or limit, it launches larger nodes than needed, " +
		"and never chooses small types.",
	Fix: `Upgrade Karpenter to 1.14 or later, or use limit_strategy "reserved" or "driver", which make one DaemonSet.`,
}

func checkKarpenterOverhead(t *topology.Topology, out *output) {
	version := t.Cluster.Versions.Karpenter
	budgetsAll := topology.Has(release.KarpenterBudgetsEveryDaemonSet, version, topology.MissingKarpenter)
	for _, g := range t.PluginGroups() {
		if g.Manager != cluster.Karpenter || budgetsAll.Verdict == verdict.No {
			continue
		}
		out.NotChecked(t.Driver.LacksPlugins())
		if count := g.CountPlugins(); count > 1 {
			out.Judge(g.Object(), budgetsAll, finding{
				Message: fmt.Sprintf("would budget for %d EBS plugins on each node", count),
				Detail: fmt.Sprintf("Karpenter %s adds up the requests and pod slots of every DaemonSet that one of "+
					"the pool's types matches. It would launch larger nodes than needed.", version),
			})
		}
	}
}
