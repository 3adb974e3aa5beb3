package csi

import (
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// placementKeys are those by which the user's values can tell one node from another.
var placementKeys = []string{"nodeSelector", "affinity", "tolerations", "tolerateAllTaints"}

// Reads returns the aspects of a cluster's groups on which the generated values can depend.
// settled lists the groups whose taints and size at the start are final.
func Reads(c *cluster.Cluster, settled []cluster.Group) cluster.Aspects {
	aspects := cluster.Types | cluster.Disks | cluster.Image
	if c.Network.ENIBound == attach.MaxPods {
		aspects |= cluster.MaxPods
	}
	placement := placementIn(chart.UserValues(c.Driver()))
	if placement != "" {
		aspects |= cluster.Labels
	}
	if strings.Contains(placement, "zone") || strings.Contains(placement, "region") {
		aspects |= cluster.Zones
	}
	if placement != "" || !slices.ContainsFunc(settled, takesController) {
		aspects |= cluster.Taints | cluster.StartSize
	}
	return aspects
}

// NeedsUserData tells whether the user's settings make the values depend on the max pods, labels or taints there.
func NeedsUserData(c *cluster.Cluster) bool {
	return c.Network.ENIBound == attach.MaxPods || placementIn(chart.UserValues(c.Driver())) != ""
}

// takesController tells whether the controller, placed as the chart does by default, needs no toleration of ours.
func takesController(g cluster.Group) bool {
	return !g.IsServerless() && g.MayStartWithNodes() && len(g.LastingTaints()) == 0 && g.Image.OS() == "linux"
}

// placementIn returns all that the values say of placement, as one text.
func placementIn(values chart.Values) string {
	var text strings.Builder
	for key, value := range values {
		if slices.Contains(placementKeys, key) {
			text.WriteString(chart.Values{key: value}.JSON())
		} else {
			text.WriteString(placementIn(values.Map(key)))
		}
	}
	return text.String()
}
