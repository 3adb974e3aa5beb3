package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var driverMiscounts = Rule{
	ID: "driver-miscounts", Level: cluster.Warning, check: checkMiscounts, quotesValues: true,
	Title:   "This release of the driver counts an instance type's slots wrong",
	Symptom: attachHangs,
	Why: "The driver takes each type's slots from a table of its own, which has often been wrong: " +
		"p5 and trn2 48xlarge had 128 before 1.49, p3 and f1 had 39 before 1.60, " +
		"and several releases count one too many on most types. No release is right for Windows on Xen, " +
		"nor for types on which real hardware stopped below the documented figure.",
	Fix: "Upgrade to the release that the finding names, or set a safe fixed limit.",
}

func checkMiscounts(t *topology.Topology, out *output) {
	for _, g := range t.PluginGroups() {
		var mended, lasting []topology.Running
		var mendedIn release.Version
		for _, r := range faultyPlugins(t, g, out, t.Miscounts) {
			end := t.MiscountEnds(r)
			if !end.Known() {
				lasting = append(lasting, r)
				continue
			}
			mended = append(mended, r)
			if !mendedIn.AtLeast(end) {
				mendedIn = end
			}
		}
		if len(mended) > 0 {
			out.Report(g.Object(), finding{
				Message: miscounted(mended), Shared: amongPools(g, miscountedSome, len(mended)),
				Detail: fmt.Sprintf("Driver %s counts slots that these nodes lack.", t.Driver.Deployed.Version) +
					worstMiscount(t, mended) + findsNoSlot + assumedDriver(t),
				Fix: fmt.Sprintf("Upgrade to driver %s or later, or set a safe fixed limit.",
					g.CountsRightFrom(mendedIn)),
			})
		}
		if len(lasting) > 0 {
			out.Report(g.Object(), finding{
				Message: miscounted(lasting), Shared: amongPools(g, miscountedSome, len(lasting)),
				Detail: "The driver assumes more slots than these nodes have, and no release corrects that." +
					worstMiscount(t, lasting) + findsNoSlot + assumedDriver(t),
				Fix: "Set a safe fixed limit, or let ebsk8s_csi_addon set one for each type.",
			})
		}
	}
}

const miscountedSome = "would advertise too many volumes on some types"

func miscounted(faulty []topology.Running) string {
	return "would advertise too many volumes on " + phrase.And(topology.TypeNames(nodesOf(faulty)))
}

// worstMiscount gives the numbers, except for releases so old that theirs are not known.
func worstMiscount(t *topology.Topology, faulty []topology.Running) string {
	excess := func(r topology.Running) int { return t.CountsAtLast(r) - r.Safe.Limit }
	worst := slices.MaxFunc(faulty, func(a, b topology.Running) int {
		return cmp.Or(cmp.Compare(excess(a), excess(b)), cmp.Compare(b.Type.Name, a.Type.Name))
	})
	if excess(worst) <= 0 {
		return ""
	}
	return " It can " + advertisesTooMany(t, worst) + "."
}
