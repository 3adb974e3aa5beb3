package csi

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// CNIValues returns, as JSON, the user's values for the vpc-cni add-on with the variables that the limits rely on.
// A variable that the user sets stays as it is written.
func CNIValues(network attach.Network, own chart.Values) string {
	values := own.WithoutNulls()
	for name, setting := range network.Variables() {
		if values.At("env", name) == nil {
			values.Set(setting, "env", name)
		}
	}
	return values.JSON()
}

// CNIHazards warns when CNIValues would take the place of settings that custom networking cannot do without.
func CNIHazards(network attach.Network, own chart.Values) []finding.Finding {
	if len(own) > 0 || !network.UsesVPCCNI() || network.CustomNetworking == nil || !*network.CustomNetworking {
		return nil
	}
	return []finding.Finding{finding.CNIIncomplete.About(cluster.ArgumentNamed("vpc_cni_values").Object(),
		"is not set, so vpc_cni_configuration_values switches on custom networking alone",
		"Given to the add-on, that output replaces your own settings, such as ENI_CONFIG_LABEL_DEF. "+
			"New nodes then find no ENIConfig, and their pods get no addresses.",
		"Put the add-on's values in vpc_cni_values. If you do not use that output, switch this off in rules.")}
}

// AutoscalerArgs returns the flags under which Cluster Autoscaler treats a pool's zones as one,
// and waits out the start-up taint.
func AutoscalerArgs(c *cluster.Cluster) []string {
	version := c.Versions.Autoscaler
	ignored := []string{
		"eks.amazonaws.com/sourceLaunchTemplateId", "eks.amazonaws.com/sourceLaunchTemplateVersion",
		"nodegroup-name", // the autoscaler gives it to an empty managed group's node, from the tag eks:nodegroup-name
	}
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
	needsFlag := func(g cluster.Group) bool {
		_, tainted := g.StartupTaint()
		return tainted && g.IsAutoScalingGroup()
	}
	if slices.ContainsFunc(c.Groups, needsFlag) {
		args = append(args, cluster.StartupTaintFlag(version)+"="+cluster.StartupTaintKey)
	}
	return args
}
