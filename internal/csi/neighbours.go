package csi

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
)

// CNIValues returns, as JSON, the values of the vpc-cni add-on that the limits rely on.
func CNIValues(network attach.Network) string {
	values := chart.Values{}
	if variables := network.Variables(); len(variables) > 0 {
		values.Set(variables, "env")
	}
	return values.JSON()
}

// AutoscalerArgs returns the flags under which Cluster Autoscaler treats a pool's zones as one and waits out the start-up taint.
func AutoscalerArgs(c *cluster.Cluster) []string {
	version := c.Versions.Autoscaler
	ignored := []string{"eks.amazonaws.com/sourceLaunchTemplateId", "eks.amazonaws.com/sourceLaunchTemplateVersion"}
	if version.Known() && !release.AutoscalerIgnoresDriverZone.In(version) {
		ignored = append(ignored, cluster.DriverZoneLabel)
	}
	if !release.AutoscalerIgnoresZoneID.In(version) {
		ignored = append(ignored, cluster.ZoneIDLabel)
	}
	args := []string{"--balance-similar-node-groups=true"}
	for _, label := range ignored {
		args = append(args, "--balancing-ignore-label="+label)
	}
	if slices.ContainsFunc(c.Groups, func(g cluster.Group) bool {
		_, tainted := g.StartupTaint()
		return tainted && g.IsAutoScalingGroup()
	}) {
		flag := "--startup-taint="
		if release.AutoscalerSaysIgnoreTaint.In(version) {
			flag = "--ignore-taint="
		}
		args = append(args, flag+cluster.StartupTaintKey)
	}
	return args
}
