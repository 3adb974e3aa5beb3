package release

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"

// This file and parameters.go are the table of version knowledge, read from each project's tags.
// Which values keys each release accepts is data beside the chart's model.

// The newest releases that the table covers.
var (
	NewestAddon = Must("v1.64.0-eksbuild.1")
	NewestChart = Must("2.64.0")
)

// Kubernetes.
var (
	KubernetesNeedsDriver       = in("1.23..") // in-tree EBS calls go to the driver
	EKSRefreshesCount           = in("1.34..") // MutableCSINodeAllocatableCount is on
	UpstreamRefreshesCount      = in("1.35..")
	KubeletOwnsSinglePodVolumes = in("1.32..") // it applies fsGroup to ReadWriteOncePod under any policy
	EKSDefaultsToAL2023         = in("1.30..")
	EKSPublishesAL2             = in("0.0..1.33")
	EKSCreatesDefaultClass      = in("0.0..1.30")
	AutoscalerOfKopsIsKnown     = in("1.29..") // kOps runs the cluster's minor release, whose patches no longer differ
)

// The EBS CSI driver.
var (
	DriverLiftsStartupTaint    = in("1.19.0..")
	DriverRacesForStartupTaint = in("1.19.0..1.45.0")
	DriverMisreadsLabeler      = in("1.53.0..1.55.0")
	DriverSparesInTreeVolumes  = in("1.41.0..") // its resizer, from 1.13.2, no longer panics on their attributes
	DriverReportsStandardZone  = in("1.28.0..") // the plugin lists topology.kubernetes.io/zone in the CSINode
	DriverUsesStandardZone     = in("1.33.0..") // new volumes require topology.kubernetes.io/zone
	DriverTakesMetadataSources = in("1.45.0..")
	DriverTakesLabeler         = in("1.52.0..")
	DriverMultiAttachesIO1     = in("1.67.0..")
	DriverRefreshesCount       = in("1.46.0..")
	DriverFormatsNewXFS        = in("1.49.0..")
	DriverChecksItsAccess      = in("1.49.0..") // the controller's probe fails unless EC2 lets it describe zones
	DriverClones               = in("1.51.0..")
	AddonEntriesOverwrite      = in("1.67.1..")
)

// DriverMultiAttaches tells whether a release lets several nodes have a raw volume of this type.
func DriverMultiAttaches(volumeType string, driver Version) verdict.Verdict {
	if volumeType == "io1" && !driver.Known() {
		return verdict.Maybe
	}
	return verdict.Of(volumeType == "io2" || volumeType == "io1" && DriverMultiAttachesIO1.In(driver))
}

// DriverOverlooksDisks lists families whose instance disks went uncounted, in releases older than the table of counts.
var DriverOverlooksDisks = map[string]Behaviour{
	"i4i": in("0.0..1.22.0"), "m6id": in("0.0..1.14.1"), "x2idn": in("0.0..1.14.1"),
}

// The driver's Helm chart, from which the EKS add-on is built.
var (
	ChartIsModelled            = in("2.0.0..")
	ChartToleratesAllByDefault = in("2.11.0..")
	ChartSetsFSGroupPolicy     = in("2.11.0..")
	ChartHasNodeTolerations    = in("2.12.0..") // before, the template held a fixed list
	ChartHasControllerDefaults = in("2.13.0..") // likewise for the controller
	ChartToleratesStartupTaint = in("2.19.0..") // on Linux
	ChartHasEntries            = in("2.23.0..")
	ChartExcludesA1            = in("2.23.2..2.24.0", "2.24.1..2.55.0")
	ChartPassesReserved        = in("2.28.1..")
	ChartCanDisableLinux       = in("2.33.0..")
	ChartPassesWindowsReserved = in("2.35.0..")
	ChartToleratesDisruption   = in("2.36.0..")
	ChartExcludesAutoAndHybrid = in("2.37.0..")
	ChartHasSchema             = in("2.39.2..2.39.3", "2.40.0..")
	ChartEnablesWindows        = in("2.40.0..")
	ChartPassesMetadataSources = in("2.45.0..")
	ChartRefreshesCount        = in("2.46.0..")
	ChartEntriesOverwrite      = in("2.67.1..") // false and 0 in additionalDaemonSets win over node's value
)

// chartsAndDrivers pairs chart and driver releases where 2.N.P does not simply hold 1.N.P. A pair
// stands until the next; the last of a run, with equal numbers, hands back to the regular scheme.
var chartsAndDrivers = pairs(
	"2.0.0=1.1.1", "2.1.0=1.2.0", "2.3.0=1.3.0", "2.4.0=1.4.0", "2.5.0=1.5.0", "2.6.6=1.6.0", "2.6.11=1.7.0",
	"2.7.1=1.8.0", "2.8.1=1.9.0", "2.9.0=1.10.0", "2.10.1=1.11.2", "2.11.0=1.11.3", "2.12.0=1.12.0",
	"2.14.1=1.14.0", "2.14.2=1.14.1", "2.16.0=1.15.0", "2.17.0=1.16.0", "2.17.2=1.17.0", "2.18.0=1.18.0",
	"2.28.1=1.28.0", "2.29.0=1.29.0",
	"2.49.1=1.49.0", "2.49.2=1.49.1", "2.49.3=1.49.2", "2.50.0=1.50.0", "2.50.3=1.50.2", "2.50.4=1.50.3",
	"2.51.0=1.51.0", "2.51.2=1.51.1", "2.51.3=1.51.2", "2.52.0=1.52.0",
)

// Cluster Autoscaler.
var (
	AutoscalerTemplateHasBetaZone     = in("0.0..1.22.0")
	AutoscalerTemplateHasStandardZone = in("1.22.0..")
	AutoscalerTemplateHasDriverZone   = in("1.26.5..1.27.0", "1.27.4..1.28.0", "1.28.1..")
	AutoscalerReadsManagedGroups      = in("1.24.0..")
	AutoscalerIgnoresDriverZone       = in("1.23.0..") // when it balances groups
	AutoscalerIgnoresZoneID           = in("1.32.6..1.33.0", "1.33.4..1.34.0", "1.34.3..")
	AutoscalerNeedsCSINode            = in("1.35.0..1.35.3") // when it counts volumes, also for the node of an empty group
	AutoscalerSaysIgnoreTaint         = in("0.0..1.29.0")    // later --startup-taint
)

// autoscalerCharts gives the default image of the autoscaler's Helm chart.
var autoscalerCharts = pairs(
	"9.0.0=1.18.1", "9.5.0=1.20.0", "9.10.0=1.21.0", "9.14.0=1.23.0", "9.25.0=1.24.0", "9.28.0=1.26.2", "9.29.0=1.27.1",
	"9.34.0=1.28.2", "9.35.0=1.29.0", "9.37.0=1.30.0", "9.38.0=1.31.0", "9.45.0=1.32.0", "9.47.0=1.33.0",
	"9.52.0=1.34.1", "9.54.0=1.35.0",
)

// Karpenter.
var (
	KarpenterBudgetsEveryDaemonSet = in("0.0..1.14.0")
	KarpenterTakesKubernetesLabels = in("1.9.0..") // any under kubernetes.io and k8s.io
)

// kOps.
var (
	KopsSpreadsController      = in("1.24.0..")
	KopsAlwaysRunsTwoOnWorkers = in("0.0..1.28.0")
	KopsRefreshesCount         = in("1.36.0..") // earlier releases leave the period off the CSIDriver
)

// kopsDrivers gives the driver that kOps installs by default.
var kopsDrivers = pairs(
	"1.22.0=1.2.1", "1.23.0=1.5.0", "1.24.0=1.8.0", "1.26.0=1.14.1", "1.29.0=1.30.0", "1.30.0=1.33.0",
	"1.31.0=1.38.1", "1.34.0=1.47.0", "1.36.0=1.58.0",
)

// KopsTurningPoints holds a release of each stretch in which kOps places the controller in one way.
var KopsTurningPoints = []Version{KopsSpreadsController.Since(), KopsAlwaysRunsTwoOnWorkers[0].Until}
