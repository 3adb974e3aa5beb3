package check_test

import "testing"

func classWith(parameters string) string {
	return class("fast", "volumeBindingMode: WaitForFirstConsumer, parameters: {"+parameters+"}")
}

func attributesWith(parameters string) string {
	return object("storage.k8s.io/v1", "VolumeAttributesClass", "quick",
		"driverName: ebs.csi.aws.com, parameters: {"+parameters+"}")
}

func claimOnFast(name, size, more string) string {
	return object("v1", "PersistentVolumeClaim", name,
		"spec: {storageClassName: fast, resources: {requests: {storage: "+size+"}}, "+more+"}")
}

const withQuick = "volumeAttributesClassName: quick"

func TestParametersAndAttributes(t *testing.T) {
	io2, tuned := classWith("type: io2"), claimOnFast("data", "100Gi", withQuick)
	const reservedTag = "tagSpecification_1: 'aws:a=b'"
	cases{
		"a new ground warns":    {scene{more: classWith("iops: ''")}, `warning: StorageClass "fast" would fail`},
		"beside an old one":     {scene{more: classWith("iops: '', typo: x")}, "error: "},
		"IOPS from attributes":  {scene{more: io2 + attributesWith("iops: '3000'") + tuned}, silent},
		"not for every claim":   {scene{more: io2 + attributesWith("iops: '3000'") + tuned + claimOnFast("bare", "9Gi", "")}, "needs iops"},
		"attributes, no IOPS":   {scene{more: io2 + attributesWith("type: io2") + tuned}, "needs iops"},
		"attributes elsewhere":  {scene{more: io2 + tuned}, notChecked + "VolumeAttributesClass is not in the input"},
		"a refused attribute":   {scene{more: attributesWith("encrypted: 'true'")}, `warning: VolumeAttributesClass "quick"`},
		"for some other class":  {scene{more: attributesWith("throughput: '1000'")}, silent},
		"too fast for this one": {scene{more: classWith("") + attributesWith("throughput: '1000'") + tuned}, "iops of at least 4000"},
		"a reserved tag":        {scene{more: classWith(reservedTag)}, "which EC2 reserves"},
		"which is skipped": {
			scene{values: "controller: {additionalArgs: [--warn-on-invalid-tag]}", more: classWith(reservedTag)}, silent,
		},
		"the newest driver's": {scene{more: classWith("trimOnAttach: 'true'")}, silent},
		"on an older one":     {scene{addon: "v1.64.0", more: classWith("trimOnAttach: 'true'")}, "needs driver 1.69.0"},
	}.judge(t, "storage-class-parameters")
}

// ebsVolume is one that was made by hand, and is labelled app=db.
func ebsVolume(spec string) string {
	return object("v1", "PersistentVolume", "disk, labels: {app: db}",
		"spec: {csi: {driver: ebs.csi.aws.com, volumeHandle: vol-1}, "+spec+"}")
}

func TestClaimsThatSelectOrClone(t *testing.T) {
	selecting := func(app string) string {
		return classWith("") + claimOnFast("data", "9Gi", "selector: {matchLabels: {app: "+app+"}}")
	}
	free := ebsVolume("storageClassName: fast")
	clone := claimOnFast("copy", "9Gi", "dataSource: {kind: PersistentVolumeClaim, name: data}")
	cases{
		"no volume":     {scene{more: selecting("db")}, "a selector that no PersistentVolume matches"},
		"its volume":    {scene{more: selecting("db") + free}, silent},
		"another label": {scene{more: selecting("web") + free}, "Or remove spec.selector"},
		"too small":     {scene{more: selecting("db") + ebsVolume("storageClassName: fast, capacity: {storage: 8Gi}")}, "selector"},
		"in part":       {scene{more: selecting("db"), change: partial}, notChecked + "Add the PersistentVolume"},
		"a clone":       {scene{addon: "v1.51.0", more: classWith("") + clone}, silent},
		"too early":     {scene{addon: "v1.50.0", more: classWith("") + clone}, "Upgrade the driver to 1.51.0"},
		"unencrypted":   {scene{more: classWith("encrypted: 'false'") + clone}, "Remove the parameter encrypted"},
	}.judge(t, "claim-does-not-suit-class")
}

func TestClaimDoesNotSuitClass(t *testing.T) {
	cold, rate := classWith("type: st1"), classWith("volumeInitializationRate: '200'")
	cases{
		"too small": {
			scene{more: cold + claimOnFast("data", "50Gi", "")},
			`"data" would get no volume from the class "fast". It asks for 50 GiB, and st1 volumes have 125 to 16384 GiB.`,
		},
		"large enough":      {scene{more: cold + claimOnFast("data", "125Gi", "")}, silent},
		"bound already":     {scene{more: cold + claimOnFast("data", "50Gi", "volumeName: pv")}, silent},
		"another type":      {scene{more: cold + attributesWith("type: gp3") + claimOnFast("data", "50Gi", withQuick)}, silent},
		"or perhaps":        {scene{more: cold + claimOnFast("data", "50Gi", withQuick)}, notChecked + "is not in the input"},
		"one name twice":    {scene{more: cold + classWith("") + claimOnFast("data", "50Gi", "")}, notChecked + "only 1 of the 2"},
		"no snapshot":       {scene{more: rate + claimOnFast("data", "9Gi", "")}, "only for a volume from a snapshot"},
		"from a snapshot":   {scene{more: rate + claimOnFast("data", "9Gi", fromSnapshot)}, silent},
		"too few IOPS":      {scene{more: classWith("type: io1, iopsPerGB: '10'") + claimOnFast("data", "5Gi", "")}, "at least 100"},
		"the driver's cure": {scene{more: classWith("type: io1, iopsPerGB: '10', allowAutoIOPSPerGBIncrease: 'true'") + claimOnFast("data", "5Gi", "")}, silent},
		"another driver":    {scene{more: class("fast", "provisioner: efs.csi.aws.com, parameters: {type: st1}") + claimOnFast("data", "1Gi", "")}, silent},
	}.judge(t, "claim-does-not-suit-class")
}
