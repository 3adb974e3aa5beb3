package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// checkSelector is for a claim that no volume of the input suits.
func checkSelector(t *topology.Topology, claim topology.Claim, out *output) {
	if claim.Selector == nil || claim.IsEBS != verdict.Yes {
		return
	}
	waits := topology.Yes
	if t.LacksClasses() != nil || t.Cluster.MayLack(gap.Workloads) {
		waits = topology.UnsureOf(claim.Object(), "no volume in the input matches its selector. Add the PersistentVolume.")
	}
	out.At(cluster.OfSelector).Judge(claim.Object(), waits, finding.Finding{
		Message: "has a selector that no PersistentVolume matches",
		Detail:  "No volume is made for a claim with a selector, so it would stay Pending.",
		Fix: advise(restartsNothing.to("Make the PersistentVolume that it selects"), needsClaim.to("Remove spec.selector")) +
			" If that volume is made elsewhere, add it to the input.",
	}, only("selector"))
}

// checkClone is for a claim that starts as a copy of another.
func checkClone(t *topology.Topology, claim topology.Claim, out *output) {
	if !claim.Clones || !isForDriver(claim) {
		return
	}
	bySnapshot := needsClaim.to("Name a VolumeSnapshot of the other claim as its dataSource")
	if !t.Driver.Assumed {
		out.At(cluster.OfSource).Judge(claim.Object(), t.Driver.Has(release.DriverClones).Not(), finding.Finding{
			Message: fmt.Sprintf("is a clone, which driver %s cannot make", t.Driver.Deployed.Version),
			Detail:  "It would stay Pending.", SetAt: lineOfVersion(&t.Driver),
			Fix: advise(restartsDriver.to("Upgrade the driver to %s or later", release.DriverClones.Since()), bySnapshot),
		}, only("clone"))
	}
	if class := claim.Classes[0]; len(claim.Classes) == 1 && class.Parameter("encrypted") == "false" {
		out.At(cluster.OfSource).Report(claim.Object(), finding.Finding{
			Message: fmt.Sprintf("is a clone, which the class %q cannot make", class.Name),
			Detail:  `The driver rejects a clone under encrypted: "false", so it would stay Pending.`,
			SetAt:   lineOf(placeOf(class.Place, class.Origins, cluster.OfParameter("encrypted"))),
			Fix:     advise(recreatesClass.to("Remove the parameter encrypted"), bySnapshot),
		}, only("unencrypted clone"))
	}
}

// isForDriver tells whether the ordinary driver has yet to make the claim's volume.
func isForDriver(claim topology.Claim) bool {
	return claim.NeedsVolume() && slices.ContainsFunc(claim.Classes, cluster.Class.NeedsDriver)
}
