package check

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var groupDestroyedFirst = Rule{
	ID: "group-destroyed-first", Level: cluster.Warning, check: checkSuccession, NeedsPlan: true, OfState: true,
	Title:   "A plan destroys a group with nodes, and makes its successors only then",
	Symptom: "no nodes available to schedule pods",
	Why: "Terraform destroys one resource and creates others at the same time, and create_before_destroy orders " +
		"only a resource and its own replacement. So the old nodes are drained before the new ones are there, and " +
		"if the new groups fail, the pods have nowhere to go. The successors are the group's copies for each zone; " +
		"or else the groups with its labels and no further taints; or else those with one of its labels, or its " +
		"taints. The rule is silent if such groups run already in each zone, with nodes of the same architecture " +
		"and memory, or if the cluster is destroyed too. The provider compares its arguments with its state. There " +
		"this is an error, unless the group may have no node, keeps its name, or a lesser group would let its pods in.",
	Fix: advise(needsGroup.to("Keep the old group beside its successors")),
}

// RunOnChange gives what the provider finds between its state and its arguments. There a sure finding is an error,
// since nothing else stands between it and the apply.
func RunOnChange(input Input) []finding.Finding {
	t, err := topology.ResolveNodes(input.Cluster, input.Catalog)
	if err != nil {
		return nil // Run reports it
	}
	rules := slices.DeleteFunc(slices.Clone(Rules), func(rule Rule) bool { return !rule.OfState })
	for i := range rules {
		rules[i].Level = cluster.Error
	}
	findings := judge(t, input, rules).Findings
	for i := range findings {
		findings[i].Fix += " If a moved block keeps the group, which the provider cannot see, go on."
	}
	return findings
}

func checkSuccession(t *topology.Topology, out *output) {
	for _, prior := range t.DestroyedGroups() {
		succession := t.SuccessionOf(prior)
		successors := succession.Late
		if len(successors) == 0 {
			continue
		}
		f := finding.Finding{Message: "would be destroyed before the groups that take its pods exist"}
		// The group may have no node, or only have been moved to another address.
		isNamesake := func(g *topology.Group) bool { return g.Name == prior.Name }
		if prior.Unknown.Has(cluster.StartSize) || succession.MayServe || slices.ContainsFunc(successors, isNamesake) {
			f.Severity = cluster.Warning
		}
		names := make([]string, len(successors))
		for i, g := range successors {
			names[i] = g.Name
			// The old group's own setting is gone with it.
			f.Severity = cmp.Or(g.Rules[out.rule.ID], f.Severity)
		}
		f.Detail = "Only this plan makes " + phrase.And(names) + ", and Terraform does not wait for that. " +
			"The pods would be evicted with no node to go to."
		out.Report(prior.Object(), f, only("destroyed first"))
	}
}

var zoneAbandoned = Rule{
	ID: "zone-abandoned", Level: cluster.Warning, check: checkAbandonedZones, NeedsPlan: true,
	Title:   "A plan takes the last group for some pods out of a zone",
	Symptom: volumeAffinityConflict,
	Why: "A volume stays in the zone where it was made. When a plan destroys a group, gives it other subnets or " +
		"holds it at size 0, its pods need another group in that same zone, with its labels and no further taints. " +
		"Where the input holds the cluster's volumes, the rule names those that are left behind, " +
		"and is silent if there are none. It is silent too when the cluster itself is destroyed.",
	Fix: advise(
		restartsNothing.to("Keep a group for those pods in the zone"),
		copiesVolume.to("First restore a snapshot of each volume in a zone that stays"),
	),
}

func checkAbandonedZones(t *topology.Topology, out *output) {
	for _, prior := range t.PriorGroups() {
		zones, missing := t.AbandonedZones(prior)
		out.NotChecked(missing)
		detail := "No other group there takes the same pods, so any with a volume there would stay Pending. " +
			"To see whether there are such, check with --live."
		if len(t.Volumes) > 0 {
			var stranded []string
			zones = slices.DeleteFunc(zones, func(zone string) bool {
				inZone := t.StrandedIn(zone)
				stranded = append(stranded, inZone...)
				return len(inZone) == 0
			})
			detail = "No other group there takes the same pods. That strands " + phrase.Count(len(stranded), "volume") +
				", whose pods would stay Pending: " + phrase.And(stranded) + "."
		}
		if len(zones) > 0 {
			f := finding.Finding{Message: "would leave " + phrase.And(zones), Detail: detail}
			out.Report(prior.Object(), f, because("leaves", zones...))
		}
	}
}

var driverRemoved = Rule{
	ID: "driver-removed", Level: cluster.Warning, check: checkDriverRemoved, NeedsPlan: true,
	Title: "A plan destroys the driver, and installs no other",
	Symptom: `AttachVolume.Attach failed for volume "pvc-1" : ` +
		"timed out waiting for external-attacher of ebs.csi.aws.com CSI driver to attach volume",
	Why: "Running pods keep their volumes, so nothing fails at the apply. But no volume is made, attached or " +
		"detached any more, and the next pod that moves is stuck. The rule is silent when the cluster itself is " +
		"destroyed, and when the driver stays in the cluster because the add-on has preserve set or is only forgotten.",
	Fix: advise(
		restartsNothing.to("Keep the driver"),
		restartsNothing.to("Let Terraform forget it, with a removed block that has destroy = false"),
		restartsDriver.to("Install another in the same plan"),
	),
}

func checkDriverRemoved(t *topology.Topology, out *output) {
	for _, driver := range t.Cluster.Before.Drivers {
		out.Judge(driver.Object(), t.LosesDriver(), finding.Finding{
			Message: "would be destroyed, and nothing takes its place",
			Detail:  "Running pods keep their volumes. Any pod that starts or moves afterwards cannot attach its own.",
		}, only("removed"))
	}
}
