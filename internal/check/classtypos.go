package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// checkClassesOfCharts finds a slip in the name of a class, in values whose chart is not in the input.
// Whether that chart makes the claim is not known, so no other name is reported.
func checkClassesOfCharts(t *topology.Topology, out *output, declared []string) {
	for _, claim := range topology.SortedByObject(t.Cluster.ClassesOfCharts) {
		isReported := func(f finding.Finding) bool { return f.Rule == out.rule.ID && f.Object == claim.Object() }
		isOfClass := func(volume cluster.Volume) bool { return volume.Class == *claim.Class }
		meant, isNear := phrase.NearMiss(*claim.Class, declared)
		if !isNear || isSibling(*claim.Class, meant) || slices.ContainsFunc(t.Cluster.OtherVolumes, isOfClass) ||
			slices.ContainsFunc(out.report.Findings, isReported) {
			continue
		}
		out.Report(claim.Object(), finding.Finding{
			Message: fmt.Sprintf("names the storage class %q, a near miss of %q", *claim.Class, meant),
			Detail:  "Nothing in the input makes a class of that name, so the chart's pod would stay Pending.",
			Fix:     advise(needsClaim.to("Write %s in the chart's values", meant)),
		}, because("class", *claim.Class))
	}
}

// isSibling tells whether two near names may well be of two classes, as are gp2 and gp3, ebs and efs, or fast and
// fast2. Letters that are lost, doubled, or in the wrong order or case are a slip.
func isSibling(a, b string) bool {
	lettersOf := func(name string) []rune {
		all := slices.Sorted(slices.Values([]rune(strings.ToLower(name))))
		return slices.DeleteFunc(all, func(r rune) bool { return r == '-' || r == '_' })
	}
	x, y := lettersOf(a), lettersOf(b)
	if len(x) == len(y) {
		return !slices.Equal(x, y)
	}
	return !slices.Equal(list.Where(x, unicode.IsDigit), list.Where(y, unicode.IsDigit))
}
