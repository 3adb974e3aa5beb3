package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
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
	Fix: advise(restartsDriver.to("Upgrade to the release that the finding names")) +
		" If no release counts right, the finding gives a fixed limit to set.",
}

func checkMiscounts(t *topology.Topology, out *output) {
	for _, g := range t.PluginGroups() {
		excess := func(r topology.Running) int { return overcount(t, r) }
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
			out.Report(g.Object(), finding.Finding{
				Message: miscounted(mended), Shared: amongPools(g, miscountedSome, len(mended)),
				Detail: fmt.Sprintf("Driver %s counts slots that these nodes lack.", t.Driver.Deployed.Version) +
					worstMiscount(t, mended) + findsNoSlot + assumedDriver(t),
				Fix: advise(restartsDriver.to("Upgrade to driver %s or later", g.CountsRightFrom(mendedIn))),
			}, excesses(mended, excess))
		}
		if len(lasting) > 0 {
			out.Report(g.Object(), finding.Finding{
				Message: miscounted(lasting), Shared: amongPools(g, miscountedSome, len(lasting)),
				Detail: "The driver assumes more slots than these nodes have, and no release corrects that." +
					worstMiscount(t, lasting) + findsNoSlot + assumedDriver(t),
				Fix: advise(fixedLimitCures(t, lasting[0].Plugin)...),
			}, excesses(lasting, excess))
		}
	}
}

const miscountedSome = "would advertise too many volumes on some types"

func miscounted(faulty []topology.Running) string {
	return "would advertise too many volumes on " + phrase.And(topology.TypeNames(nodesOf(faulty)))
}

func overcount(t *topology.Topology, r topology.Running) int { return t.CountsAtLast(r) - r.Safe.Limit }

// worstMiscount gives the numbers, except for releases so old that theirs are not known.
func worstMiscount(t *topology.Topology, faulty []topology.Running) string {
	worst := slices.MaxFunc(faulty, func(a, b topology.Running) int {
		return cmp.Or(cmp.Compare(overcount(t, a), overcount(t, b)), cmp.Compare(b.Type.Name, a.Type.Name))
	})
	if overcount(t, worst) <= 0 {
		return ""
	}
	return " It can " + advertisesTooMany(t, worst) + "."
}
