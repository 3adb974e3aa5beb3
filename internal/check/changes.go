package check

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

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
	for i := range t.Cluster.Before.Groups {
		prior := &t.Cluster.Before.Groups[i]
		if !prior.MayHaveNodes() || prior.NoEBS || prior.IsServerless() {
			continue
		}
		out.NotChecked(lacksPriorZones(t, prior))
		zones := list.Where(prior.Zones, func(zone string) bool { return out.Holds(keepsPlaceFor(t, prior, zone).Not()) })
		detail := "No other group there takes the same pods, so any with a volume there would stay Pending. " +
			"To see whether there are such, check with --live."
		if len(t.Volumes) > 0 {
			var stranded []string
			zones = slices.DeleteFunc(zones, func(zone string) bool {
				inZone := strandedIn(t, zone)
				stranded = append(stranded, inZone...)
				return len(inZone) == 0
			})
			detail = "No other group there takes the same pods. That strands " + phrase.Count(len(stranded), "volume") +
				", whose pods would stay Pending: " + phrase.And(stranded) + "."
		}
		if len(zones) > 0 {
			f := finding.Finding{Message: "would leave " + phrase.And(zones), Detail: detail}
			out.At(whatLeaves(t, prior)).Report(prior.Object(), f, because("leaves", zones...))
		}
	}
}

// whatLeaves names the setting by which a group that stays leaves a zone. One that is destroyed has none written.
func whatLeaves(t *topology.Topology, prior *cluster.Group) cluster.Setting {
	if slices.ContainsFunc(t.Groups, func(g *topology.Group) bool { return isSameAs(prior)(g) && !g.MayHaveNodes() }) {
		return cluster.OfMaxSize
	}
	return cluster.OfZones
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
		out.Judge(driver.Object(), losesDriver(t), finding.Finding{
			Message: "would be destroyed, and nothing takes its place",
			Detail:  "Running pods keep their volumes. Any pod that starts or moves afterwards cannot attach its own.",
		}, only("removed"))
	}
}

// lacksPriorZones is nil where the group's zones are known, or where it is sure to leave none.
func lacksPriorZones(t *topology.Topology, prior *cluster.Group) topology.Missing {
	groups, taints := t.VolumeGroups(), prior.LastingTaints()
	takesOver := func(g *topology.Group) bool {
		return isEverywhere(g) && (isSameAs(prior)(g) || g.Admits(prior, taints))
	}
	switch {
	case prior.InEveryZone && !slices.ContainsFunc(groups, takesOver):
		return topology.MissingFor(prior.Object(),
			"it was in every zone, and no group for its pods is sure to be now. "+
				"See that each zone with volumes keeps one.")
	case prior.Unknown.Has(cluster.Zones) && !prior.InEveryZone && !slices.ContainsFunc(groups, isSameAs(prior)):
		return topology.MissingFor(prior.Object(), "the zones that it leaves are not known. "+
			"Add the state that holds its subnets.")
	}
	return nil
}

func isEverywhere(g *topology.Group) bool { return g.InEveryZone || g.Manager == cluster.AutoMode }

func isSameAs(prior *cluster.Group) func(*topology.Group) bool {
	return func(g *topology.Group) bool { return g.Place.Address == prior.Place.Address }
}

func keepsPlaceFor(t *topology.Topology, prior *cluster.Group, zone string) topology.Answer {
	kept := topology.No
	if t.Cluster.MayLack(gap.Groups) {
		kept = topology.Maybe(topology.MissingGroups)
	}
	taints := prior.LastingTaints()
	for _, g := range t.VolumeGroups() {
		isThere := topology.Certain(isEverywhere(g)).Or(g.IsIn(zone))
		if isThere.Verdict == verdict.No {
			continue
		}
		// A group that stays keeps its pods, as they are moved along with its labels.
		takesPods := topology.Yes
		if !isSameAs(prior)(g) && !g.Admits(prior, taints) {
			takesPods = topology.No.Unless(g.Lacks(cluster.Labels))
		}
		if kept = kept.Or(isThere.And(takesPods)); kept.Verdict == verdict.Yes {
			break
		}
	}
	return kept
}

// strandedIn labels the volumes in a zone that is abandoned, but for those whose pods another group there takes.
func strandedIn(t *topology.Topology, zone string) []string {
	isServed := map[string]bool{}
	for _, w := range t.Workloads {
		takes := func(g *topology.Group) bool { return g.TakesIn(w, zone).Verdict == verdict.Yes }
		if len(w.Pinned) == 0 || !slices.ContainsFunc(t.VolumeGroups(), takes) {
			continue
		}
		for _, pod := range w.Pinned {
			for _, claim := range pod.Claims {
				isServed[claim.Bound.Name] = true
			}
		}
	}
	return list.Map(list.Where(t.Volumes, func(volume cluster.Volume) bool {
		return !volume.Released && !isServed[volume.Name] && slices.Contains(volume.Zones, zone)
	}), cluster.Volume.Label)
}

// losesDriver tells whether the plan takes the driver away, and leaves none in its place.
func losesDriver(t *topology.Topology) topology.Answer {
	isDeclared := func(driver cluster.Driver) bool { return !driver.Running }
	switch c := t.Cluster; {
	case len(c.Before.Drivers) == 0, slices.ContainsFunc(c.Drivers, isDeclared), t.HasOnlyAutoMode():
		return topology.No
	case c.MayLack(gap.Driver):
		return topology.Unsure("Some input was not read, and may install another driver. Check with all of it.")
	}
	return topology.Yes
}
