package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var inputMisspelled = Rule{
	ID: "input-misspelled", Level: cluster.Warning, check: checkSpelling,
	Title: "A key, kind, API version or provisioner is a near miss of a real one",
	Symptom: `strict decoding error: unknown field "spec.replica"` + "\n" +
		`no matches for kind "StatefulSet" in version "app/v1"`,
	Why: "The tool that applies the file rejects the word or drops what stands under it. " +
		"The rules cannot see that part either, so a fault in it would go unnoticed.",
	Fix: advise(takesEffect.to("Correct the spelling, and check again")),
}

var misspelledKinds = map[string]cluster.Kind{
	"key":         cluster.KindKey,
	"kind":        cluster.KindKind,
	"API version": cluster.KindAPIVersion,
	"provisioner": cluster.KindProvisioner,
	"add-on":      cluster.KindAddon,
}

func checkSpelling(t *topology.Topology, out *output) {
	inOrder := slices.SortedStableFunc(slices.Values(t.Cluster.Misspellings), func(a, b cluster.Misspelling) int {
		return a.Place.Compare(b.Place)
	})
	// A baseline knows no lines, so only their number tells that a file has the word once more.
	wordOf := func(m cluster.Misspelling) cluster.Misspelling {
		m.Place.Line = 0
		return m
	}
	times := map[cluster.Misspelling]int{}
	for _, m := range inOrder {
		times[wordOf(m)]++
	}
	for _, m := range inOrder {
		kind := cmp.Or(misspelledKinds[m.Role], cluster.KindKey)
		out.CuredBy(respelling(m, kind)).Report(cluster.Object{Kind: kind, Name: m.Written, Place: m.Place}, finding.Finding{
			Message: fmt.Sprintf("is a near miss of %q", m.Meant),
			Detail:  "As written it would be rejected or ignored, and the rules may not have seen what it stands for.",
			Fix:     advise(takesEffect.to("Write %s, and check again", m.Meant)),
		}, measured("times", times[wordOf(m)]))
	}
}

// ofClaims are the keys that cannot change in a claim or a StatefulSet, so that a tool may replace one to set them.
var ofClaims = []string{
	"storageClassName", "accessModes", "volumeName", "volumeMode", "volumeClaimTemplates", "volumeClaimTemplate",
	"dataSource", "dataSourceRef", "claimName", "persistentVolumeClaim", "volumes",
}

// respelling costs nothing where the object was refused as a whole.
func respelling(m cluster.Misspelling, kind cluster.Kind) cure {
	costs := map[cluster.Kind]Cost{cluster.KindKey: takesEffect, cluster.KindProvisioner: recreatesClass}
	c := cmp.Or(costs[kind], restartsNothing).to("Correct it").by(change.Respell{At: m.Place, Written: m.Written, Meant: m.Meant})
	if slices.Contains(ofClaims, m.Meant) {
		c.doubt = "that changes which volume a pod has, and the data that it has now could be lost"
	}
	return c
}
