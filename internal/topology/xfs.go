package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// CannotMountNewXFS tells whether the driver formats XFS with features that the kernel of the group's image lacks.
func (t *Topology) CannotMountNewXFS(g *Group) Answer {
	formatsNew := t.Driver.Has(release.DriverFormatsNewXFS)
	oldKernel := certain(g.Image.Family == attach.AL2).unless(g.Lacks(cluster.Image))
	running, hidden := t.RunningOn(g)
	withoutLegacy := no.unless(hidden)
	if slices.ContainsFunc(running, func(r Running) bool { return !r.Plugin.LegacyXFS }) {
		withoutLegacy = yes
	}
	return oldKernel.And(withoutLegacy).And(formatsNew).firstMissing()
}
