package snapshot

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestAClassHoldsOnlyVolumesYetToBeMade(t *testing.T) {
	zones := []string{"us-east-1a"}
	class := &cluster.Class{AllowedTopologies: []corev1.TopologySelectorTerm{{
		MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: zones}},
	}}}
	if m := (Mount{Claim: &Claim{}, Class: class}); !slices.Equal(m.Zones(), zones) || m.Affinity() == nil {
		t.Errorf("a claim without a volume has the zones %v and the affinity %v", m.Zones(), m.Affinity())
	}
	if m := (Mount{Claim: &Claim{Volume: "unread"}, Class: class}); m.Zones() != nil || m.Affinity() != nil {
		t.Errorf("a bound claim has the zones %v and the affinity %v", m.Zones(), m.Affinity())
	}
}
