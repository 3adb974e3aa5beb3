package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// inZone is a further group of two nodes, named after its zone's letter.
func inZone(letter string) string {
	return "name: zone-" + letter + ", " + large + ", availabilityZones: [us-east-1" + letter + "]"
}

// volumeIn is a volume that is reserved for a claim.
func volumeIn(name, zone, claim string) string {
	return object("v1", "PersistentVolume", name, fmt.Sprintf("spec: {csi: {driver: ebs.csi.aws.com}, claimRef: {name: %s}, "+
		"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}}",
		claim, cluster.DriverZoneLabel, zone))
}

// volumesOf gives the replicas of a store their volumes, in the zones with these letters.
func volumesOf(store, letters string) string {
	var all strings.Builder
	for i, letter := range letters {
		claim := fmt.Sprint("data-", store, "-", i)
		all.WriteString(volumeIn("pv-"+claim, "us-east-1"+string(letter), claim))
	}
	return all.String()
}

// dataClaim is the claim that mounting refers to.
func dataClaim(spec string) string {
	if !strings.Contains(spec, "storageClassName") {
		spec = "storageClassName: gp2, " + spec
	}
	return object("v1", "PersistentVolumeClaim", "data", "spec: {"+spec+"}")
}

// mounting is a workload, labelled app=<name>, that mounts the claim named data.
func mounting(kind, name, spec, pod string) string {
	version := "apps/v1"
	if kind == cluster.Job {
		version = "batch/v1"
	}
	return object(version, kind, name, fmt.Sprintf("spec: {template: {metadata: {labels: {app: %s}}, "+
		"spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}], %s}}, %s}", name, pod, spec))
}

func TestRollingUpdateDeadlock(t *testing.T) {
	app := func(spec, pod string) scene {
		return scene{group: large, more: dataClaim("") + mounting("Deployment", "web", spec, pod)}
	}
	web := mounting("Deployment", "web", "", "")
	cases{
		"the default":        {app("", ""), `warning: Deployment "web" can hang in a rolling update. Claim "data"`},
		"three replicas":     {app("replicas: 3", ""), "can hang"},
		"of four one may go": {app("replicas: 4", ""), silent},
		"a percentage":       {app("strategy: {rollingUpdate: {maxUnavailable: 50%}}", ""), "can hang"},
		"advice: Recreate":   {app("strategy: {type: Recreate}", ""), silent},
		"advice: old first":  {app("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", ""), silent},
		"no surge":           {app("strategy: {rollingUpdate: {maxSurge: 0}}", ""), silent},
		"scaled to nothing":  {app("replicas: 0", ""), silent},
		"a named host":       {app("", "nodeSelector: {kubernetes.io/hostname: n1}"), silent},
		"beside the old pod": {app("", hostAffinity("podAffinity", "web")), silent},
		"a single node":      {scene{group: large + ", desiredCapacity: 1", more: dataClaim("") + web}, silent},
		"one pod only": {
			scene{group: large + ", desiredCapacity: 1", more: dataClaim("accessModes: [ReadWriteOncePod]") + web},
			"stays Pending",
		},
		"other storage":  {scene{group: large, more: dataClaim("") + web + class("gp2", "provisioner: efs.csi.aws.com")}, silent},
		"claim not here": {scene{group: large, more: web}, notChecked + "Add the PersistentVolumeClaim"},
		"class not here": {scene{group: large, more: dataClaim("storageClassName: x") + web}, "is taken to be EBS"},
		"named like EFS": {scene{group: large, more: dataClaim("storageClassName: efs-sc") + web}, notChecked + "Add the StorageClass"},
		"a word of EBS":  {scene{group: large, more: dataClaim("storageClassName: gp2-local-zone") + web}, "can hang"},
		"nodes of GKE": {
			scene{more: dataClaim("storageClassName: x") + mounting("Deployment", "web", "", "nodeSelector: {cloud.google.com/gke-nodepool: a}")},
			notChecked + "Add the StorageClass",
		},
		"another cloud": {scene{group: large, more: dataClaim("storageClassName: standard-rwo") + web}, notChecked + "Add the StorageClass"},
		"for many nodes": {
			scene{group: large, more: dataClaim("storageClassName: x, accessModes: [ReadWriteMany]") + web}, notChecked + "Add the StorageClass",
		},
		"no Recreate beside rollingUpdate": {app("strategy: {rollingUpdate: {maxSurge: 1}}", ""), "or remove it and set strategy.type"},
	}.judge(t, "rolling-update-deadlock")
}

func TestClaimSharedAcrossNodes(t *testing.T) {
	with := func(workloads string) scene { return scene{group: large, more: dataClaim("") + workloads} }
	web, near := mounting("Deployment", "web", "", ""), hostAffinity("podAffinity", "web")
	on := func(name, host string) string {
		return mounting("Deployment", name, "", "nodeSelector: {kubernetes.io/hostname: "+host+"}")
	}
	inAnyNamespace := strings.Replace(near, "topologyKey", "namespaceSelector: {}, topologyKey", 1)
	cases{
		"one named host":   {with(on("a", "n1") + on("b", "n1")), silent},
		"two named hosts":  {with(on("a", "n1") + on("b", "n2")), "several nodes"},
		"any namespace":    {with(mounting("Deployment", "web", "replicas: 2", inAnyNamespace)), silent},
		"one pod":          {with(web), silent},
		"replicas":         {with(mounting("Deployment", "web", "replicas: 2", "")), `Claim "data" would be mounted on several nodes`},
		"a DaemonSet":      {with(mounting("DaemonSet", "agent", "", "")), `by DaemonSet "agent"`},
		"two workloads":    {with(web + mounting("StatefulSet", "worker", "", "")), `Deployment "web" and StatefulSet "worker"`},
		"a Job ends":       {with(web + mounting("Job", "backup", "", "")), silent},
		"defined twice":    {with(web + web), silent},
		"advice: together": {with(mounting("Deployment", "web", "replicas: 2", near)), silent},
		"one follows":      {with(web + mounting("Deployment", "worker", "replicas: 2", near)), silent},
		"a chain": {with(web + mounting("Deployment", "b", "", near) +
			mounting("Deployment", "c", "", hostAffinity("podAffinity", "b"))), silent},
		"one is loose":      {with(web + mounting("Deployment", "b", "", near) + mounting("Deployment", "c", "", "")), "several nodes"},
		"the leader is two": {with(mounting("Deployment", "web", "replicas: 2", "") + mounting("Deployment", "b", "", near)), "several nodes"},
		"a single node":     {scene{group: large + ", desiredCapacity: 1", more: dataClaim("") + web + mounting("Deployment", "b", "", "")}, silent},
		"one pod only": {scene{group: large, more: dataClaim("accessModes: [ReadWriteOncePod]") +
			mounting("Deployment", "web", "replicas: 2", near)}, "All but one pod stay Pending"},
		"another rule's": {scene{group: large, more: dataClaim("accessModes: [ReadWriteMany]") +
			mounting("Deployment", "web", "replicas: 2", "")}, silent},
		"claim not here": {scene{more: mounting("Deployment", "web", "replicas: 2", "")}, notChecked + "Add the PersistentVolumeClaim"},
	}.judge(t, "claim-shared-across-nodes")
}

// share is a volume on NFS.
func share(spec string) string {
	return object("v1", "PersistentVolume", "share", "spec: {nfs: {server: files, path: /}, "+spec+"}")
}

func running(c *cluster.Cluster) {
	for i := range c.Classes {
		c.Classes[i].Running = true
	}
}

func TestAccessModeUnsupported(t *testing.T) {
	const many, block = "accessModes: [ReadWriteMany]", ", volumeMode: Block"
	io1 := class("gp2", "parameters: {type: io1, iops: '1000'}")
	io2 := class("gp2", "parameters: {type: io2, iops: '1000'}")
	cases{
		"NFS by name":          {scene{more: dataClaim(many+", volumeName: share") + share("")}, silent},
		"NFS by claimRef":      {scene{more: dataClaim(many) + share("claimRef: {name: data}")}, silent},
		"NFS by class":         {scene{more: dataClaim(many) + share("storageClassName: gp2, "+many)}, silent},
		"NFS of another class": {scene{more: dataClaim(many) + share("storageClassName: x, "+many)}, "does not give"},
		"NFS for one writer":   {scene{more: dataClaim(many) + share("storageClassName: gp2, accessModes: [ReadWriteOnce]")}, "does not give"},
		"NFS for another":      {scene{more: dataClaim(many) + share("storageClassName: gp2, claimRef: {name: x}")}, "does not give"},
		"NFS that is taken": {
			scene{more: dataClaim(many) + share("storageClassName: gp2") + object("v1", "PersistentVolumeClaim", "b", "spec: {storageClassName: gp2}")},
			`"data" asks`,
		},
		"a volume elsewhere": {scene{more: dataClaim(many + ", volumeName: share")}, notChecked + "Add the PersistentVolume"},
		"one writer":         {scene{more: dataClaim("accessModes: [ReadWriteOnce]")}, silent},
		"many writers":       {scene{more: dataClaim(many)}, `Claim "data" asks for ReadWriteMany, which EBS does not give`},
		"many readers":       {scene{more: dataClaim("accessModes: [ReadWriteOnce, ReadOnlyMany]"+block) + io2}, "ReadOnlyMany"},
		"io2 file system":    {scene{more: dataClaim(many) + io2}, "does not give"},
		"io2 block device":   {scene{more: dataClaim(many+block) + io2}, silent},
		"io1, old driver":    {scene{more: dataClaim(many+block) + io1}, "other than io2"},
		"io1, new driver":    {scene{addon: "v1.67.0-eksbuild.1", more: dataClaim(many+block) + io1}, silent},
		"io2 by attributes":  {scene{more: dataClaim(many+block+", "+withQuick) + attributesWith("volumeType: io2")}, silent},
		"gp2 block device":   {scene{more: dataClaim(many + block)}, "other than io2"},
		"other storage":      {scene{more: dataClaim(many) + class("gp2", "provisioner: efs.csi.aws.com")}, silent},
		"class not here":     {scene{more: dataClaim(many + ", storageClassName: x")}, notChecked + "Add its StorageClass"},
		"type is not known":  {scene{more: dataClaim(many+block) + volumeIn("v", "us-east-1a", "data")}, notChecked + "See that it is io2"},
	}.judge(t, "access-mode-unsupported")
}

func TestStorageClassMissing(t *testing.T) {
	gp3 := dataClaim("storageClassName: gp3")
	cases{
		"never made":        {scene{more: gp3}, `Claim "data" names the storage class "gp3", which nothing makes. The cluster has only "gp2"`},
		"advice: made":      {scene{more: gp3 + class("gp3", "")}, silent},
		"gp2 was deleted":   {scene{more: dataClaim("") + class("gp3", ""), change: running}, `"gp2", which nothing makes`},
		"EKS' own":          {scene{more: dataClaim("")}, silent},
		"the add-on's":      {scene{values: "defaultStorageClass: {enabled: true}", more: dataClaim("storageClassName: ebs-csi-default-sc")}, silent},
		"kOps' own":         {scene{more: dataClaim("storageClassName: kops-csi-1-21"), change: byKops}, silent},
		"kOps' own on EKS":  {scene{more: dataClaim("storageClassName: kops-csi-1-21")}, "nothing makes"},
		"no class wanted":   {scene{more: dataClaim("storageClassName: ''")}, silent},
		"bound already":     {scene{more: gp3 + volumeIn("v", "us-east-1a", "data")}, silent},
		"a volume by hand":  {scene{more: gp3 + object("v1", "PersistentVolume", "v", "spec: {storageClassName: gp3, nfs: {}}")}, silent},
		"some other driver": {scene{more: dataClaim("storageClassName: efs-sc")}, notChecked + "another kind of storage"},
		"in part":           {scene{more: gp3, change: partial}, notChecked + "not in the input"},
		"something unread":  {scene{more: gp3, change: unread}, notChecked + "not in the input"},
	}.judge(t, "storage-class-missing")
}

func TestVolumeZoneUndeclared(t *testing.T) {
	const second = large + ", availabilityZones: [us-east-1b]"
	const tolerant = "tolerations: [{operator: Exists}]"
	free, named := ebsVolume(""), dataClaim("volumeName: disk")
	app := func(pod string) string { return mounting(cluster.Deployment, "app", "", pod) }
	onHost := ebsVolume("nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}")
	madeHere := func(c *cluster.Cluster) { c.Access.Disks = []cluster.Disk{{ID: "vol-1", Zone: "us-east-1b"}} }
	cases{
		"two zones":      {scene{group: second, more: free + named + app(tolerant)}, `"disk" names no zone, and its pod can run in several`},
		"a known zone":   {scene{group: second, more: free + named + app(tolerant), change: madeHere}, "zone to be us-east-1b"},
		"by its class":   {scene{group: second, more: free + dataClaim("storageClassName: ''") + app(tolerant)}, "names no zone"},
		"a pool":         {scene{more: nodePool("") + free + named + app(""), change: func(c *cluster.Cluster) { c.Groups[1].TakeEveryZone(nil) }}, "names no zone"},
		"one zone":       {scene{group: large, more: free + named + app(tolerant)}, silent},
		"one takes it":   {scene{group: second, more: free + named + app("")}, silent},
		"the pod pins":   {scene{group: second, more: free + named + app(tolerant+", nodeSelector: {topology.kubernetes.io/zone: us-east-1b}")}, silent},
		"advice: a zone": {scene{group: second, more: volumeIn("disk", "us-east-1a", "data") + named + app(tolerant)}, silent},
		"only a region":  {scene{group: second, more: strings.Replace(onHost, "kubernetes.io/hostname", "topology.kubernetes.io/region", 1) + named + app(tolerant)}, "ContainerCreating. Give the pods a nodeSelector"},
		"a host":         {scene{group: second, more: onHost + named + app(tolerant)}, silent},
		"no pod":         {scene{group: second, more: free}, silent},
		"in part":        {scene{more: free + named + app(tolerant), change: partial}, notChecked + "only in part"},
	}.judge(t, "volume-zone-undeclared")
}

func TestPoolsWithTypesThatAreTooSmall(t *testing.T) {
	types := func(names string) string {
		return nodePool("{key: node.kubernetes.io/instance-type, operator: In, values: [" + names + "]}")
	}
	const both = "m5.large, m7i.large"
	cases{
		"one of two":      {scene{more: types(both) + store("db", 1, 28, "")}, `warning: StatefulSet "db" would mount 28 volumes in one pod, and NodePool "apps"`},
		"all suffice":     {scene{more: types(both) + store("db", 1, 20, "")}, silent},
		"the pod chooses": {scene{more: types(both) + store("db", 1, 28, "nodeSelector: {karpenter.k8s.aws/instance-family: m7i}")}, silent},
		"none suffices":   {scene{more: types("m5.large") + store("db", 1, 28, "")}, "error: "},
		"a broad pool":    {scene{more: nodePool("") + store("db", 1, 8, "")}, silent},
	}.judge(t, "workload-does-not-fit")
}

func TestPodVolumeZoneConflict(t *testing.T) {
	const zone, host = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
	const ofA = "labelSelector: {matchLabels: {app: a}}"
	spread := func(key, more string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: " + key + ", " + ofA + more + "}]"
	}
	required := func(kind, key string) string {
		return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key + ", " + ofA + "}]}}"
	}
	// Zones a and b have two open nodes each, and a has the tainted system group too.
	in := func(replicas int, letters, pod string) scene {
		return scene{
			group: large + ", labels: {pool: db}", others: []string{inZone("b")},
			more: store("a", replicas, 1, pod) + volumesOf("a", letters),
		}
	}
	changed := func(s scene, change func(*cluster.Cluster)) scene {
		s.change = change
		return s
	}
	and := func(s scene, more string) scene {
		s.more += more
		return s
	}
	standIns := func(c *cluster.Cluster) {
		for i := range c.Groups {
			c.Groups[i].Zones = []string{cluster.StandInZone(i + 1)}
		}
	}
	const onDB = "nodeSelector: {pool: db}"
	torn := store("a", 1, 1, "volumes: [{name: v, persistentVolumeClaim: {claimName: logs}}]") + volumeIn("logs", "us-east-1b", "logs")
	cases{
		"two zones in one pod":   {scene{group: large, more: torn + volumesOf("a", "a")}, `"data-a-0" in us-east-1a and "logs" in us-east-1b`},
		"selector and zone meet": {in(1, "a", onDB), silent},
		"selector against zone":  {in(2, "ab", onDB), `warning: StatefulSet "a" would have no node in us-east-1b`},
		"a replica that is gone": {in(1, "ab", onDB), silent},
		"the volume is stranded": {in(1, "c", onDB), silent},
		"in part":                {changed(in(1, "b", onDB), partial), notChecked + "only in part"},
		"zones without names":    {changed(in(1, "b", onDB), standIns), notChecked + "names of zones"},
		"no node anywhere":       {in(1, "a", "nodeSelector: {pool: other}"), notChecked + "no group in any zone"},
		"spread is met":          {in(3, "aab", spread(zone, "")), silent},
		"spread is not":          {in(3, "aaa", spread(zone, "")), "hold 3 pods to us-east-1a, and the constraint on " + zone + " allows 1"},
		"new pods even it out":   {in(5, "aaa", spread(zone, "")), silent},
		"too few new pods":       {in(4, "aaa", spread(zone, "")), "allows 2"},
		"advice: soft":           {in(3, "aaa", strings.Replace(spread(zone, ""), "DoNotSchedule", "ScheduleAnyway", 1)), silent},
		"one domain":             {in(3, "aaa", spread(zone, "")+", "+onDB), silent},
		"too few domains":        {in(4, "aabb", spread(zone, ", minDomains: 3")), "allows 1"},
		"a tainted host counts":  {in(3, "bbb", spread(host, "")), "allows 2"},
		"a zone may be empty":    {changed(in(3, "aaa", spread(zone, "")), func(c *cluster.Cluster) { c.Groups[2].Start = 0 }), notChecked + "which nodes run"},
		"one for each zone":      {in(2, "aa", required("podAntiAffinity", zone)), "its required anti-affinity"},
		"an unknown label":       {changed(in(3, "aaa", spread(zone, "")), withUnknownApp), notChecked + "a part of its spreading"},
		"one for each host":      {in(2, "aa", required("podAntiAffinity", host)), silent},
		"too few hosts":          {in(3, "aaa", required("podAntiAffinity", host)), "allows 2"},
		"together and apart":     {in(2, "ab", required("podAffinity", zone)), "its required affinity"},
		"near another":           {and(in(1, "a", ""), store("b", 1, 1, required("podAffinity", zone))+volumesOf("b", "b")), `"b" cannot meet`},
		"near a free pod":        {and(in(1, "", ""), store("b", 1, 1, required("podAffinity", zone))+volumesOf("b", "b")), silent},
	}.judge(t, "pod-volume-zone-conflict")
}
