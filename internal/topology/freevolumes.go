package topology

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// freeVolumes are the PersistentVolumes that are reserved for no claim. Kubernetes gives each to one claim that it suits.
type freeVolumes struct {
	byClass map[string][]*cluster.Volume
	takers  map[*cluster.Volume]namespacedName
}

// takeFreeVolume returns the volume that a claim gets, or nil.
func (t *Topology) takeFreeVolume(claim Claim) *cluster.Volume {
	if claim.Ephemeral || claim.Volume != "" && !cluster.IsUnknown(claim.Volume) {
		return nil
	}
	class, name := "", namespacedName{claim.Namespace, claim.Name}
	if claim.Class != nil {
		class = *claim.Class
	} else if len(claim.Classes) > 0 {
		class = claim.Classes[0].Name
	}
	// A pod that cannot reach a free EBS volume gets a new one, so such a volume holds it nowhere.
	mayHaveClass := len(claim.Classes) > 0 || claim.Class == nil && (t.MayHideClasses() || t.MayKeepOldDefault())
	canBeMade := mayHaveClass && claim.Selector == nil && claim.Volume == ""
	for _, volume := range t.free.byClass[class] {
		taker, isTaken := t.free.takers[volume]
		if (!isTaken || taker == name) && (!canBeMade || !volume.IsEBS()) && suits(volume, claim) {
			t.free.takers[volume] = name
			return volume
		}
	}
	return nil
}

// suits gives the benefit of the doubt to what is not stated or not known.
func suits(volume *cluster.Volume, claim Claim) bool {
	lacks := func(mode corev1.PersistentVolumeAccessMode) bool {
		return len(volume.AccessModes) > 0 && mode != cluster.UnknownText && !slices.Contains(volume.AccessModes, mode)
	}
	isTooSmall := volume.Size > 0 && volume.Size < claim.Size
	return !isTooSmall && !slices.ContainsFunc(claim.AccessModes, lacks) && maySelect(claim.Selector, volume.Labels)
}

func maySelect(written *metav1.LabelSelector, own map[string]string) bool {
	selector, err := metav1.LabelSelectorAsSelector(written) // it refuses unknown text
	return written == nil || err != nil || selector.Matches(labels.Set(own)) ||
		slices.ContainsFunc(slices.Collect(maps.Values(own)), cluster.IsUnknown)
}
