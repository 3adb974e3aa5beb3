package check_test

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const withStartupTaint = "instanceType: m7i.large, minSize: 1, maxSize: 3, " +
	"taints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoSchedule}]"

func TestKnownFaults(t *testing.T) {
	const metrics, labeler = "controller: {enableMetrics: true}", "node: {metadataSources: 'metadata-labeler,kubernetes'}"
	owner := func(mode, pod string) string {
		return strings.Replace(store("a", 1, 1, pod), "storageClassName: gp2", "storageClassName: gp2, accessModes: ["+mode+"]", 1)
	}
	const fsGroup = "securityContext: {fsGroup: 1000}"
	single := owner("ReadWriteOncePod", fsGroup)
	asChart := func(c *cluster.Cluster) { c.Drivers[0].Installer = cluster.Chart }
	tuned := func(class string) string {
		return object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: "+class+", "+withQuick+"}")
	}
	static := func(fsType string) string {
		return object("v1", "PersistentVolume", "static", "spec: {csi: {driver: ebs.csi.aws.com, fsType: '"+fsType+"'}}") +
			object("v1", "PersistentVolumeClaim", "data", "spec: {volumeName: static}") +
			object("v1", "Pod", "app", "spec: {"+fsGroup+", volumes: [{persistentVolumeClaim: {claimName: data}}]}")
	}
	const oldCSIDriver = "useOldCSIDriver: true"
	unknownValues := func(c *cluster.Cluster) { c.Drivers[0].ValuesUnknown = true }
	cases{
		"never lifted":        {scene{addon: "v1.18.0", group: withStartupTaint}, "for good"},
		"and not to the race": {scene{addon: "v1.18.0", group: withStartupTaint}, "Upgrade to driver 1.45.0"},
		"a race":              {scene{addon: "v1.44.0", group: withStartupTaint}, "#2492. Upgrade to driver 1.45.0 or later ("},
		"upgraded":            {scene{addon: "v1.45.0", group: withStartupTaint}, silent},
		"no taint":            {scene{addon: "v1.18.0"}, silent},

		"metrics":        {scene{addon: "v1.48.0-eksbuild.1", values: metrics}, "Upgrade to add-on v1.48.0-eksbuild.2"},
		"the next build": {scene{addon: "v1.48.0-eksbuild.2", values: metrics}, silent},
		"no metrics":     {scene{addon: "v1.48.0-eksbuild.1"}, silent},
		"unknown values": {scene{addon: "v1.48.0-eksbuild.1", change: unknownValues}, notChecked + "values are not known"},

		"the labeler": {scene{addon: "v1.54.0", values: labeler}, "Upgrade to driver 1.55.0"},
		"read again":  {scene{addon: "v1.55.0", values: labeler}, silent},

		"fsGroup":         {scene{kubernetes: "1.31", more: single}, `StatefulSet "a" would find its ReadWriteOncePod volume owned by root`},
		"a newer kubelet": {scene{kubernetes: "1.32", more: single}, silent},
		"ReadWriteOnce":   {scene{kubernetes: "1.31", more: owner("ReadWriteOnce", fsGroup)}, silent},
		"no fsGroup":      {scene{kubernetes: "1.31", more: owner("ReadWriteOncePod", "")}, silent},
		"the chart":       {scene{kubernetes: "1.31", more: single, change: asChart}, silent},
		"its old CSIDriver": {
			scene{kubernetes: "1.31", more: single, values: oldCSIDriver, change: asChart}, "owned by root",
		},

		"no fsType":     {scene{more: static(""), values: oldCSIDriver, change: asChart}, `Pod "app" would find its volume owned by root`},
		"an fsType":     {scene{more: static("ext4"), values: oldCSIDriver, change: asChart}, silent},
		"on the add-on": {scene{more: static("")}, notChecked + "fsGroupPolicy"},

		"attributes in-tree": {scene{addon: "v1.40.0", more: tuned("gp2")}, "can crash the driver's controller"},
		"passed over":        {scene{addon: "v1.41.0", more: tuned("gp2")}, "would not get its attributes"},
		"the driver's class": {scene{addon: "v1.40.0", more: classWith("") + tuned("fast")}, silent},
	}.judge(t, "driver-known-fault")

	crowded := func(addon string) scene {
		return scene{addon: addon, group: "instanceType: m7i.4xlarge, minSize: 1, maxSize: 9", more: store("a", 60, 1, "")}
	}
	cases{
		"never lifted": {crowded("v1.18.0"), "First upgrade to driver 1.45.0"},
		"a race":       {crowded("v1.44.0"), "First upgrade to driver 1.45.0"},
		"reliable":     {crowded("v1.45.0"), "ContainerCreating. Give Cluster Autoscaler"},
	}.judge(t, "startup-taint-missing")
}
