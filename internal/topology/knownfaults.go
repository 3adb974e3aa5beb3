package topology

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// TaintedGroups lists the groups whose new nodes wait for the plugin to lift its start-up taint.
func (t *Topology) TaintedGroups() []cluster.Object {
	var tainted []cluster.Object
	for _, g := range t.PluginGroups() {
		if _, has := g.StartupTaint(); has {
			tainted = append(tainted, g.Object())
		}
	}
	return tainted
}

// IsAddonBuild tells whether the driver is this very build of the EKS add-on.
func (d *Driver) IsAddonBuild(build string) Answer {
	return certain(d.Installer == cluster.Addon && d.Version.String() == build)
}

// SwitchesOn tells whether the user's values set a key to true.
func (d *Driver) SwitchesOn(path ...string) Answer {
	values := chart.UserValues(d.Driver)
	if d.ValuesUnknown || cluster.IsUnknown(values.Text(path...)) {
		return maybe(MissingValues)
	}
	return certain(values.On(path...))
}

// AsksTheLabeler tells whether a plugin has the labeler among its sources of metadata.
func (d *Driver) AsksTheLabeler() Answer {
	asks := func(p *Plugin) bool { return slices.Contains(p.Sources(), cluster.FromLabeler) }
	return certain(slices.ContainsFunc(d.Plugins, asks)).unless(d.LacksPlugins())
}

// owners lists the workloads that set fsGroup, and mount a file system by such a claim.
func (t *Topology) owners(isSuch func(Claim) bool) []cluster.Object {
	mounts := func(c Claim) bool { return !c.Block && isSuch(c) }
	var owners []cluster.Object
	for _, w := range t.Workloads {
		if w.SetsFSGroup && (slices.ContainsFunc(w.Own, mounts) || slices.ContainsFunc(w.Shared, mounts)) {
			owners = append(owners, w.Object())
		}
	}
	return owners
}

// OwnersOfSinglePodVolumes lists the workloads that set fsGroup, and mount a file system as ReadWriteOncePod.
func (t *Topology) OwnersOfSinglePodVolumes() []cluster.Object {
	return t.owners(func(c Claim) bool { return c.Asks(corev1.ReadWriteOncePod) })
}

// OwnersOfUntypedVolumes lists the workloads that set fsGroup, and mount a volume of the driver that has no fsType.
func (t *Topology) OwnersOfUntypedVolumes() []cluster.Object {
	return t.owners(func(c Claim) bool {
		return c.Bound != nil && c.Bound.LacksFSType && c.Bound.Driver == cluster.DriverProvisioner
	})
}

// LacksFSGroupPolicy tells whether the CSIDriver leaves it to the kubelet to decide which volumes get their fsGroup.
func (d *Driver) LacksFSGroupPolicy() Answer {
	switch d.Installer {
	case cluster.ByKops:
		return yes
	case cluster.Chart:
		return certain(!release.ChartSetsFSGroupPolicy.In(d.ChartVersion())).Or(d.SwitchesOn("useOldCSIDriver"))
	}
	return maybe(missing("The fsGroupPolicy of the CSIDriver is not known. " +
		"See that `kubectl get csidriver " + cluster.DriverProvisioner + " -o yaml` shows File."))
}

// SkipsSinglePodVolumes tells whether the kubelet leaves a ReadWriteOncePod volume to root.
// The add-on's CSIDriver is not published, and is taken to lack the policy that would prevent that.
func (t *Topology) SkipsSinglePodVolumes() Answer {
	isAddon := certain(t.Driver.Installer == cluster.Addon && !t.Driver.Assumed)
	ownsThem := Has(release.KubeletOwnsSinglePodVolumes, t.Cluster.Versions.Kubernetes, missingKubernetes)
	return ownsThem.Not().And(isAddon.Or(t.Driver.LacksFSGroupPolicy()))
}

// TunedInTreeClaims lists the claims that name a VolumeAttributesClass, and have or get an in-tree volume.
func (t *Topology) TunedInTreeClaims() []cluster.Object {
	var tuned []cluster.Object
	for _, claim := range t.Claims {
		if claim.AttributesClass != "" && claim.isInTree() {
			tuned = append(tuned, claim.Object())
		}
	}
	return tuned
}

func (c Claim) isInTree() bool {
	if c.Bound != nil {
		return c.Bound.Driver == cluster.InTreeProvisioner
	}
	isOther := func(class cluster.Class) bool { return class.Provisioner != cluster.InTreeProvisioner }
	return len(c.Classes) > 0 && !slices.ContainsFunc(c.Classes, isOther)
}
