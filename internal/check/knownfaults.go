package check

import (
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// knownFault is a fault of some releases, which only those meet who use a feature.
type knownFault struct {
	// name, fixedIn and source make its row in the manual. Baselines know it by its source.
	name, fixedIn, source string
	// users lists what uses the feature, and isPresent tells whether the cluster has the fault.
	users     func(*topology.Topology) []cluster.Object
	isPresent func(*topology.Topology) topology.Answer
	// Without a fix, the cure is to upgrade to fixedIn.
	message, detail, fix string
}

const driverRepository = "kubernetes-sigs/aws-ebs-csi-driver"

var knownFaults = []knownFault{
	{
		name: "The start-up taint is never lifted", source: driverRepository + "#1588",
		fixedIn:   "driver " + release.DriverLiftsStartupTaint.Since().String(),
		users:     (*topology.Topology).TaintedGroups,
		isPresent: driverLacks(release.DriverLiftsStartupTaint),
		message:   "would keep the start-up taint for good",
		detail:    "This driver does not lift it, so new nodes would take no pods.",
		fix: advise(restartsDriver.to("Upgrade to driver %s or later",
			release.DriverRacesForStartupTaint[0].Until)),
	},
	{
		name: "A race can leave the start-up taint on a node", source: driverRepository + "#2492",
		fixedIn:   "driver " + release.DriverRacesForStartupTaint[0].Until.String(),
		users:     (*topology.Topology).TaintedGroups,
		isPresent: driverHas(release.DriverRacesForStartupTaint),
		message:   "can keep the start-up taint on a new node",
		detail: "This driver sometimes fails to lift it, " +
			"and the node then takes no pods until its plugin is restarted.",
	},
	{
		name: "The add-on v1.48.0-eksbuild.1 fails with `controller.enableMetrics`", source: driverRepository + "#2647",
		fixedIn: "add-on v1.48.0-eksbuild.2",
		users:   driverValue("controller", "enableMetrics"),
		isPresent: func(t *topology.Topology) topology.Answer {
			return t.Driver.IsAddonBuild("v1.48.0-eksbuild.1").And(t.Driver.SwitchesOn("controller", "enableMetrics"))
		},
		message: "would make the add-on fail",
		detail:  "With metrics on, this build ends in CREATE_FAILED, and the cluster gets no driver.",
	},
	{
		name: "From 1.53.0 the plugin cannot read what the metadata labeler writes", source: driverRepository + "#2827",
		fixedIn: "driver " + release.DriverMisreadsLabeler[0].Until.String(),
		users:   driverValue("node", "metadataSources"),
		isPresent: func(t *topology.Topology) topology.Answer {
			return t.Driver.AsksTheLabeler().And(t.Driver.Has(release.DriverMisreadsLabeler))
		},
		message: "names a source that this driver cannot read",
		detail:  "The plugin passes over metadata-labeler, and crashes if no other source works.",
	},
	{
		name: "`fsGroup` is not applied to a `ReadWriteOncePod` volume, " +
			"unless the CSIDriver's `fsGroupPolicy` is `File`",
		source:  driverRepository + "#1982",
		fixedIn: "Kubernetes " + release.KubeletOwnsSinglePodVolumes.Since().String(),
		users:   (*topology.Topology).OwnersOfSinglePodVolumes, isPresent: (*topology.Topology).SkipsSinglePodVolumes,
		message: "would find its ReadWriteOncePod volume owned by root",
		detail: "Unless the CSIDriver has the fsGroupPolicy File, this kubelet does not apply fsGroup to it, " +
			"and a process that is not root cannot write there.",
		fix: advise(ownByInitContainer,
			replacesNodes.to("Upgrade the nodes to Kubernetes %s or later",
				release.KubeletOwnsSinglePodVolumes.Since())),
	},
	{
		name:      "Nor is it applied to a PersistentVolume without `fsType`, unless that policy is `File`",
		source:    driverRepository + "#1365",
		fixedIn:   "chart " + release.ChartSetsFSGroupPolicy.Since().String(),
		users:     (*topology.Topology).OwnersOfUntypedVolumes,
		isPresent: func(t *topology.Topology) topology.Answer { return t.Driver.LacksFSGroupPolicy() },
		message:   "would find its volume owned by root",
		detail: "The PersistentVolume has no fsType, so under this CSIDriver the kubelet does not apply fsGroup, " +
			"and a process that is not root cannot write there.",
		fix: advise(ownByInitContainer) + " If you make further PersistentVolumes, give them spec.csi.fsType.",
	},
	{
		name: "A VolumeAttributesClass on an in-tree volume crashes the resizer", source: driverRepository + "#2340",
		fixedIn:   "driver " + release.DriverSparesInTreeVolumes.Since().String(),
		users:     (*topology.Topology).TunedInTreeClaims,
		isPresent: driverLacks(release.DriverSparesInTreeVolumes),
		message:   "can crash the driver's controller",
		detail:    "It names a VolumeAttributesClass for an in-tree volume, on which this driver's resizer panics.",
		fix:       inTreeAttributesFix,
	},
	{
		name: "A VolumeAttributesClass on an in-tree volume has no effect", source: driverRepository + "#2573",
		fixedIn:   "No release",
		users:     (*topology.Topology).TunedInTreeClaims,
		isPresent: driverHas(release.DriverSparesInTreeVolumes),
		message:   "would not get its attributes",
		detail:    "The driver's resizer passes over in-tree volumes, migrated ones too.",
		fix:       inTreeAttributesFix,
	},
}

var (
	ownByInitContainer = restartsPods.to("Let an init container chown the volume").but("that container runs as root")

	inTreeAttributesFix = advise(
		restartsNothing.to("Change the volume in EC2, and name no VolumeAttributesClass in new in-tree claims"),
		needsClaim.to("Give a claim that has no volume yet a class of %s", cluster.DriverProvisioner),
	)
)

func driverHas(behaviour release.Behaviour) func(*topology.Topology) topology.Answer {
	return func(t *topology.Topology) topology.Answer { return t.Driver.Has(behaviour) }
}

func driverLacks(behaviour release.Behaviour) func(*topology.Topology) topology.Answer {
	return func(t *topology.Topology) topology.Answer { return t.Driver.Has(behaviour).Not() }
}

func driverValue(path ...string) func(*topology.Topology) []cluster.Object {
	return func(t *topology.Topology) []cluster.Object { return []cluster.Object{t.Driver.Key(path...)} }
}

var driverKnownFault = Rule{
	ID: "driver-known-fault", Level: cluster.Warning, check: checkKnownFaults,
	Title: "This release has a known fault that the cluster would meet",
	Symptom: "A node keeps the taint " + cluster.StartupTaintKey + " while its plugin runs.\n" +
		"csi-resizer: panic: runtime error: invalid memory address or nil pointer dereference",
	Why: "The rule knows these faults, and is silent where the cluster does not use the feature.\n\n" +
		knownFaultsTable(),
	Fix: advise(restartsDriver.to("Upgrade to the release that the finding names")) +
		" If no release of the driver cures the fault, the finding gives a way around it.",
}

func knownFaultsTable() string {
	rows := []string{"| Fault | Fixed in | Source |", "|---|---|---|"}
	for _, fault := range knownFaults {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", fault.name, fault.fixedIn, fault.source))
	}
	return strings.Join(rows, "\n")
}

func checkKnownFaults(t *topology.Topology, out *output) {
	for _, fault := range knownFaults {
		isPresent := fault.isPresent(t)
		if isPresent.Verdict == verdict.No {
			continue
		}
		f := finding.Finding{Message: fault.message, Detail: fault.detail + " See " + fault.source + ".", Fix: fault.fix}
		if f.Fix == "" {
			f.Fix = advise(restartsDriver.to("Upgrade to %s or later", fault.fixedIn))
		}
		for _, user := range fault.users(t) {
			out.Judge(user, isPresent, f, only(fault.source))
		}
	}
}
