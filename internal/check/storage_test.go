package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func hostAffinity(kind, app string) string {
	return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + app + "}}}]}}"
}

func requesting(cpu string) string {
	return "containers: [{resources: {requests: {cpu: " + cpu + "}}}]"
}

func stores(count int, pod string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(store(fmt.Sprint("s", i), 1, 1, pod))
	}
	return all.String()
}

func TestWorkloads(t *testing.T) {
	const growing, limit = large + ", minSize: 1, maxSize: 3", "node: {volumeAttachLimit: 19}"
	with := func(more string) scene { return scene{group: growing, values: limit, more: more} }
	fargate := func(c *cluster.Cluster) {
		c.Groups = append(c.Groups, cluster.NewFargate("fp", cluster.Place{}, []cluster.FargateSelector{{Namespace: "def*"}}))
	}
	cases{
		"just fits":          {with(store("a", 57, 1, "")), silent},
		"one more":           {with(store("a", 58, 1, "")), "58 volumes, and the nodes have room for 57"},
		"pods do not divide": {with(store("a", 4, 10, "")), "room for 30"},
		"one large pod":      {with(store("a", 1, 20, "")), "20 volumes in one pod"},
		"around one pod":     {with(store("a", 1, 1, "") + store("b", 19, 1, hostAffinity("podAffinity", "a"))), "gather 20"},
		"around two pods":    {with(store("a", 2, 1, "") + store("b", 19, 1, hostAffinity("podAffinity", "a"))), silent},
		"beside a DaemonSet": {scene{group: growing, values: limit, more: store("b", 20, 1, hostAffinity("podAffinity", "agent")), change: withAgent}, silent},
		"Karpenter has room": {with(store("a", 500, 1, "") + nodePool("")), silent},
		"in part":            {scene{group: growing, values: limit, more: store("a", 58, 1, ""), change: partial}, notChecked + "only in part"},
		"another provider":   {with(store("a", 58, 1, "") + class("gp2", "provisioner: efs.csi.aws.com")), silent},
		"together":           {with(store("a", 30, 1, "") + store("b", 28, 1, "")), `"a" and "b" would together need 58`},
		"a Job takes its turn": {with(store("a", 57, 1, "") + object("batch/v1", "Job", "b", "spec: {template: {spec: {volumes: "+
			"[{name: v, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: gp2}}}}]}}}")), silent},
		"given twice": {with(store("a", 30, 1, "") + store("a", 30, 1, "")), silent},
		"named host":  {with(store("a", 20, 1, "nodeName: n1")), "gather 20"},
		"class holds to a zone": {scene{group: growing, values: limit, more: store("a", 58, 1, "") + nodePool("{key: topology.kubernetes.io/zone, operator: In, values: [us-east-1b]}") +
			class("gp2", "allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1a]}]}]")}, "room for 57"},
		"one zone is full": {scene{group: large + ", desiredCapacity: 1", others: []string{inZone("b")}, values: limit, more: store("a", 20, 1, "") +
			volumesOf("a", strings.Repeat("a", 20))}, "warning: StatefulSet \"a\" would need 20 volumes in us-east-1a"},
		"each zone has room": {scene{group: large + ", desiredCapacity: 1", others: []string{inZone("b")}, values: limit, more: store("a", 20, 1, "") +
			volumesOf("a", strings.Repeat("a", 19)+"b")}, silent},
		"Fargate": {scene{more: store("a", 1, 1, ""), change: fargate}, `profile "fp"`},
	}.judge(t, "workload-does-not-fit")

	const held = growing + ", taints: [{key: " + cluster.StartupTaintKey + ", effect: NoSchedule}]"
	cases{
		"fits one node":       {with(store("a", 19, 1, "")), silent},
		"one to a host":       {with(store("a", 20, 1, hostAffinity("podAntiAffinity", "a"))), silent},
		"cannot grow":         {scene{group: large, values: limit, more: store("a", 20, 1, "")}, silent},
		"advice is gentle":    {with(store("a", 20, 1, "")), "with the effect NoSchedule"},
		"an old autoscaler":   {scene{group: growing, values: limit, more: store("a", 20, 1, ""), change: autoscaler("1.28.0")}, "--ignore-taint="},
		"once for a group":    {with(store("a", 20, 1, "") + store("b", 21, 1, "")), `"b" has 21`},
		"broad pool":          {scene{more: store("a", 3, 1, "") + nodePool("")}, silent},
		"Auto Mode's class":   {with(store("a", 20, 1, "") + class("gp2", "provisioner: ebs.csi.eks.amazonaws.com")), silent},
		"pods too large":      {with(store("a", 20, 1, requesting("1"))), silent},
		"pods small enough":   {with(store("a", 20, 1, requesting("790m"))), `"a" has 20`},
		"the kubelet's share": {with(store("a", 20, 1, requesting("800m"))), silent},
		"a DaemonSet's share": {scene{group: growing, values: limit, more: store("a", 20, 1, requesting("790m")), change: withAgent}, silent},
		"a DaemonSet that is read": {with(store("a", 20, 1, requesting("790m")) +
			object("apps/v1", "DaemonSet", "agent", "spec: {template: {spec: {"+requesting("100m")+"}}}")), silent},
		"a DaemonSet that may come": {
			scene{group: growing, values: limit, more: store("a", 20, 1, requesting("790m")), change: withAgentThatMayCome},
			notChecked + "only a running node shows",
		},
		"perhaps one to a host": {
			scene{group: growing, values: limit, more: store("a", 20, 1, hostAffinity("podAntiAffinity", "a")), change: withUnknownApp},
			notChecked + "keeps its pods apart",
		},
		"an image of one's own": {
			scene{group: growing, values: limit, more: store("a", 20, 1, requesting("800m")), change: unknown(cluster.Image)},
			notChecked + "only a running node shows",
		},
		"many small":      {with(stores(20, "")), "pods of 20 workloads with 20 volumes"},
		"not so many":     {with(stores(19, "")), silent},
		"many large":      {with(stores(40, requesting("1"))), silent},
		"many, held back": {scene{group: held, values: limit, more: stores(20, "")}, silent},
		"held back":       {scene{group: held, values: limit, more: store("a", 20, 1, "")}, silent},
		"tolerated":       {scene{group: held, values: limit, more: store("a", 20, 1, "tolerations: [{key: "+cluster.StartupTaintKey+", operator: Exists}]")}, "would tolerate"},
	}.judge(t, "startup-taint-missing")
}

func TestZonesAndScaling(t *testing.T) {
	const wide = large + ", availabilityZones: [us-east-1a, us-east-1b]"
	perZone := func(c *cluster.Cluster) {
		for _, zone := range c.Groups[1].Zones {
			twin := c.Groups[1]
			twin.Name, twin.Zones = zone, []string{zone}
			c.Groups = append(c.Groups, twin)
		}
	}
	cases{
		"backed up in each zone": {scene{group: wide, change: perZone}, silent},
		"zones unknown":          {scene{group: large, change: unknown(cluster.Zones)}, notChecked + "resolve the zones"},
	}.judge(t, "group-spans-zones")

	const empty = large + ", minSize: 0, maxSize: 2, labels: {pool: db}, taints: [{key: a, value: b, effect: NoSchedule}]"
	unversioned := func(c *cluster.Cluster) { c.Autoscalers = []cluster.Autoscaler{{}} }
	selfManaged := func(c *cluster.Cluster) { autoscaler("1.33.0")(c); c.Groups[1].Manager = cluster.Self }
	cases{
		"no autoscaler":       {scene{group: empty}, silent},
		"no version named":    {scene{group: empty, change: unversioned}, notChecked + "--autoscaler-version"},
		"managed":             {scene{group: empty, change: autoscaler("1.33.0")}, silent},
		"backport":            {scene{addon: "v1.30.0-eksbuild.1", group: empty, change: autoscaler("1.27.4")}, silent},
		"before the backport": {scene{addon: "v1.30.0-eksbuild.1", group: empty, change: autoscaler("1.27.3")}, cluster.DriverZoneLabel},
		"effect dropped":      {scene{group: empty + ", propagateASGTags: true", change: selfManaged}, "tags: " + cluster.TaintTagPrefix + "a=b:NoSchedule ("},
		"another zone":        {scene{group: empty + ", propagateASGTags: true, tags: {" + cluster.LabelTagPrefix + cluster.DriverZoneLabel + ": us-east-1b}"}, "us-east-1b, not us-east-1a"},
	}.judge(t, "scale-from-zero-labels")

	volume := func(status string) string {
		return object("v1", "PersistentVolume", "data", "spec: {awsElasticBlockStore: {volumeID: 'aws://us-east-1c/vol-1'}}, status: {phase: "+status+"}")
	}
	cases{
		"released":            {scene{more: volume("Released")}, silent},
		"Karpenter may serve": {scene{more: volume("Bound") + nodePool("")}, notChecked + "resolve the zones"},
		"Karpenter may not":   {scene{more: volume("Bound") + nodePool("{key: topology.kubernetes.io/zone, operator: NotIn, values: [us-east-1c]}")}, "no node in us-east-1c"},
	}.judge(t, "volume-zone-unserved")

	cases{
		"slightly less memory": {scene{group: "instanceTypes: [r5.large, r4.large], minSize: 1, maxSize: 2"}, silent},
		"twice the memory":     {scene{group: "instanceTypes: [r5.large, m5.large], minSize: 1, maxSize: 2"}, "plans with r5.large"},
		"not autoscaled":       {scene{group: "instanceTypes: [r5.large, m5.large]"}, silent},
	}.judge(t, "mixed-instance-sizes")
}

func TestClasses(t *testing.T) {
	topology := func(key, values string) scene {
		return scene{more: class("a", "allowedTopologies: [{matchLabelExpressions: [{key: "+key+", values: ["+values+"]}]}]")}
	}
	cases{
		"spare zone":     {topology("topology.kubernetes.io/zone", "us-east-1a, us-east-1c"), silent},
		"key too new":    {scene{addon: "v1.27.0-eksbuild.1", more: class("a", "volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1a]}]}]")}, "Upgrade the driver to 1.28.0"},
		"beta key":       {topology("failure-domain.beta.kubernetes.io/zone", "us-east-1a"), "does not read"},
		"id for a name":  {topology("topology.kubernetes.io/zone", "us-east-1a, use1-az1"), "mix zone ids"},
		"ids on the key": {topology("topology.k8s.aws/zone-id", "use1-az1"), notChecked + "names zones by id"},
	}.judge(t, "storage-class-topology")

	const elsewhere, builtIn = large + ", availabilityZones: [us-east-1b]", "provisioner: kubernetes.io/aws-ebs"
	cases{
		"one zone":      {scene{more: class("a", "")}, silent},
		"pinned":        {scene{group: elsewhere, more: topology("topology.kubernetes.io/zone", "us-east-1a").more}, silent},
		"unused gp2":    {scene{group: elsewhere, more: class("gp2", builtIn)}, silent},
		"gp2 in use":    {scene{group: elsewhere, more: class("gp2", builtIn) + store("a", 1, 1, "")}, `"gp2"`},
		"chart's class": {scene{group: elsewhere, values: "defaultStorageClass: {enabled: true}"}, silent},
	}.judge(t, "immediate-binding")

	claim := object("v1", "PersistentVolumeClaim", "data", "spec: {}")
	isDefault := class("a, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}", "")
	cases{
		"the add-on's too":     {scene{values: "defaultStorageClass: {enabled: true}", more: isDefault}, `Classes "a" and "ebs-csi-default-sc"`},
		"a volume of no class": {scene{more: claim + ebsVolume("")}, silent},
		"a sample class":       {scene{more: claim + class("a", ""), change: noCluster}, notChecked + "and no cluster"},
		"two samples":          {scene{more: isDefault + strings.Replace(isDefault, "name: a", "name: b", 1), change: noCluster}, notChecked + "and no cluster"},
		"a new cluster":        {scene{more: claim}, "first created before 1.30"},
		"the add-on's":         {scene{values: "defaultStorageClass: {enabled: true}", more: claim}, silent},
		"in part":              {scene{more: claim, change: partial}, notChecked + "Add all of its StorageClasses"},
		"something unread":     {scene{more: claim + class("a", ""), change: unread}, notChecked + "Add all of its StorageClasses"},
		"EKS has one":          {scene{kubernetes: "1.29", more: claim + class("a", "")}, silent},
		"mark taken off":       {scene{kubernetes: "1.29", more: claim + class("gp2", builtIn)}, "none is the default"},
		"kOps has one":         {scene{more: claim, change: byKops}, silent},
		"beside kOps' own":     {scene{more: isDefault, change: byKops}, `"a" and "kops-csi-1-21"`},
	}.judge(t, "default-storage-class")

	parameters := func(text string) string { return class("a", "parameters: {"+text+"}") }
	cases{
		"any letter case": {scene{more: parameters("Type: io1, IOPSPERGB: '10', fstype: ext4, tagSpecification_1: a=b")}, silent},
		"typo":            {scene{more: parameters("thruput: '200'")}, `rejects the parameter "thruput"`},
		"unit":            {scene{more: parameters("throughput: 200Mi")}, "whole number"},
		"too new":         {scene{addon: "v1.40.0-eksbuild.1", more: parameters("volumeInitializationRate: '100'")}, "1.43.0"},
		"driver too new":  {scene{addon: "v1.90.0-eksbuild.1", more: parameters("brandNew: x")}, notChecked + "Upgrade ebsk8s"},
	}.judge(t, "storage-class-parameters")

	noDriver := func(c *cluster.Cluster) { c.Drivers = nil }
	cases{
		"built-in class, not shown": {scene{more: store("a", 1, 1, ""), change: noDriver}, `"gp2" would have no driver`},
		"built-in class, not used":  {scene{more: class("gp2", builtIn), change: noDriver}, "note: The driver is not installed"},
		"in-tree still works":       {scene{kubernetes: "1.22", more: store("a", 1, 1, ""), change: noDriver}, silent},
	}.judge(t, "driver-not-installed")
	cases{
		"pinned image": {scene{group: large + ", amiFamily: AmazonLinux2, ami: ami-0123", more: parameters("fsType: xfs")}, "fail to mount"},
		"old driver":   {scene{addon: "v1.48.0-eksbuild.1", group: large + ", amiFamily: AmazonLinux2", more: parameters("fsType: xfs")}, silent},
	}.judge(t, "xfs-old-kernel")

	autoMode := func(keep int) func(*cluster.Cluster) {
		return func(c *cluster.Cluster) { c.Groups = append(c.Groups[:keep], cluster.NewAutoMode(cluster.Place{})) }
	}
	const ofAutoMode, onAutoMode = "provisioner: ebs.csi.eks.amazonaws.com", "nodeSelector: {eks.amazonaws.com/compute-type: auto}"
	autoStore := func(pod string) string { return store("s", 1, 1, pod) + class("gp2", ofAutoMode) }
	both := class("a", "") + class("b", "provisioner: ebs.csi.eks.amazonaws.com")
	cases{
		"both kinds":     {scene{more: both, change: autoMode(1)}, silent},
		"only Auto Mode": {scene{more: both, change: autoMode(0)}, "restore a snapshot of each"},
		"the class was changed, and its volume was not": {
			scene{more: class("b", ofAutoMode) + volumeIn("old", "us-east-1a", "data"), change: autoMode(0)},
			`warning: PersistentVolume "old" would have no node that ebs.csi.aws.com serves`,
		},
		"gp2 under Auto Mode":     {scene{more: store("s", 1, 1, ""), change: autoMode(0)}, `warning: StorageClass "gp2"`},
		"pods can stray":          {scene{group: large, more: autoStore(""), change: autoMode(2)}, `keeps the pods off "db"`},
		"pods held by a selector": {scene{group: large, more: autoStore(onAutoMode), change: autoMode(2)}, silent},
		"pods held by the class": {scene{group: large, change: autoMode(2), more: store("s", 1, 1, "") + class("gp2",
			ofAutoMode+", allowedTopologies: [{matchLabelExpressions: [{key: eks.amazonaws.com/compute-type, values: [auto]}]}]"),
		}, silent},
		"ordinary claim on Auto Mode": {
			scene{group: large, more: store("s", 1, 1, onAutoMode), change: autoMode(2)}, "only on Auto Mode nodes",
		},
		"ordinary claim on either": {scene{group: large, more: store("s", 1, 1, ""), change: autoMode(2)}, silent},
		"in part":                  {scene{more: both, change: partial}, notChecked + "only in part"},
	}.judge(t, "provisioner-mismatch")
}

func noCluster(c *cluster.Cluster) { c.Groups, c.Drivers, c.ByEksctl = nil, nil, false }

func withAgent(c *cluster.Cluster) {
	c.DaemonSets = append(c.DaemonSets,
		cluster.Workload{Kind: cluster.DaemonSet, Name: "agent", Namespace: "default", Replicas: 1,
			Labels: map[string]string{"app": "agent"}, Requests: cluster.Requests{MilliCPU: 100}})
}

func withAgentThatMayCome(c *cluster.Cluster) {
	withAgent(c)
	c.DaemonSets[0].Pod.NodeSelector = map[string]string{"pool": cluster.UnknownText}
}

func withUnknownApp(c *cluster.Cluster) {
	c.Workloads[0].Labels = map[string]string{"app": cluster.UnknownText}
}
