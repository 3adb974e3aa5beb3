package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func inProvider(s scene) scene {
	s.inProvider = true
	return s
}

func scaling(kind, name string, most int) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", name,
		fmt.Sprintf("spec: {scaleTargetRef: {kind: %s, name: %s}, minReplicas: 1, maxReplicas: %d}", kind, name, most))
}

func TestAScaledDeploymentSharesItsClaim(t *testing.T) {
	web := dataClaim("") + mounting("Deployment", "web", "", "")
	cases{
		"up to three": {scene{group: large, more: web + scaling("Deployment", "web", 3)}, "is scaled to up to 3 replicas"},
		"one":         {scene{group: large, more: web + scaling("Deployment", "web", 1)}, silent},
		"KEDA": {
			scene{group: large, more: web + object("keda.sh/v1alpha1", "ScaledObject", "s", "spec: {scaleTargetRef: {name: web}}")},
			"up to 100 replicas",
		},
	}.judge(t, "claim-shared-across-nodes")
}

func TestDriftIsAWarningOnlyWhereANodeCanBeOverfilled(t *testing.T) {
	with := func(more string) scene { return scene{group: large, more: more} } // 16 vCPUs, 64 GiB, 19 safe slots
	asks := func(requests string) string { return "containers: [{resources: {requests: {" + requests + "}}}]" }
	running := func(volumes int) scene {
		return scene{group: large, change: func(c *cluster.Cluster) { c.Groups[1].MostVolumes = map[string]int{"m5.4xlarge": volumes} }}
	}
	var jobs strings.Builder
	for _, letter := range "abcdefghijklmnopqrstuvwxyz" {
		jobs.WriteString(mounting(cluster.Job, string(letter), "", ""))
	}
	const note, warning = "note: ", "warning: "
	cases{
		"no workload":           {with(""), "It takes 20 volumes on one m5.4xlarge, and no workload with volumes was read"},
		"as many as are safe":   {with(store("a", 19, 1, "")), "put at most 19 there"},
		"one more":              {with(store("a", 20, 1, "")), "a, with 20 volumes, can put 20 on one m5.4xlarge"},
		"together":              {with(store("a", 5, 2, "") + store("b", 12, 1, "")), "b and a, with 22 volumes, can put 22"},
		"too much CPU":          {with(store("a", 40, 1, asks("cpu: 1"))), "put at most 15 there"},
		"too much memory":       {with(store("a", 40, 1, asks("memory: 4Gi"))), note},
		"small beside large":    {with(store("a", 40, 1, asks("cpu: 4")) + store("b", 18, 1, asks("cpu: 10m"))), warning},
		"kept apart":            {with(store("a", 40, 1, hostAffinity("podAntiAffinity", "a"))), "put at most 1 there"},
		"on another group":      {with(store("a", 40, 1, "nodeSelector: {pool: system}")), "no workload that was read puts one there"},
		"one claim for many":    {with(dataClaim("") + jobs.String()), "put at most 1 there"},
		"class not read":        {with(strings.ReplaceAll(store("a", 20, 1, ""), "gp2", "fast")), warning},
		"other storage":         {with(strings.ReplaceAll(store("a", 20, 1, ""), "gp2", "efs-sc")), note},
		"a node nearly full":    {running(16), "A running m5.4xlarge has 16 volumes already"},
		"a node with room":      {running(15), note},
		"an autoscaler of pods": {with(store("a", 2, 1, "") + scaling("StatefulSet", "a", 60)), "can put 60"},
		"of other pods":         {with(store("a", 2, 1, "") + scaling("Deployment", "a", 60)), "put at most 2 there"},
		"the provider":          {inProvider(with("")), warning},
		"ruled out there too":   {inProvider(with(store("a", 3, 1, ""))), note},
		"the user's level wins": {scene{group: large, levels: cluster.Levels{"attach-count-drifts": cluster.Error}}, "error: "},
	}.judge(t, "attach-count-drifts")
}

func TestTypesWithoutSlotsMatterWhereAVolumeCanReachThem(t *testing.T) {
	const onDemand = "{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}"
	cases{
		"no workload": {scene{more: nodePool("")}, "note: "},
		"a workload":  {scene{more: nodePool("") + store("a", 1, 1, "")}, "warning: "},
		"other types": {scene{more: nodePool("") + store("a", 1, 1, "nodeSelector: {karpenter.k8s.aws/instance-category: m}")}, "note: "},
		"on demand":   {scene{more: nodePool(onDemand) + store("a", 1, 1, "")}, "as cheaper types are sold out"},
		"asked for": {
			scene{more: nodePool(onDemand) + store("a", 1, 1, "nodeSelector: {karpenter.k8s.aws/instance-category: d}")}, "warning: ",
		},
	}.judge(t, "no-volume-slots")
}

func TestASpanningGroupIsAWarningWhereAVolumeDependsOnIt(t *testing.T) {
	const (
		wide    = large + ", availabilityZones: [us-east-1a, us-east-1b], labels: {pool: db}"
		grows   = ", minSize: 1, maxSize: 3"
		tainted = wide + ", taints: [{key: CriticalAddonsOnly, effect: NoSchedule}]"
		inA     = "{key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a]}"
	)
	orders, both := store("orders", 3, 1, ""), []string{inZone("a") + grows, inZone("b") + grows}
	scratch := object("apps/v1", "Deployment", "scratch",
		"spec: {template: {spec: {volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: gp2}}}}]}}}")
	noDriver := func(c *cluster.Cluster) { c.Drivers = nil }
	big := store("a", 1, 1, "containers: [{resources: {requests: {cpu: 8}}}]")
	pool := func(from, to string) string { return strings.Replace(nodePool(""), from, to, 1) }
	small := func(letter string) string {
		return strings.Replace(inZone(letter), "4xlarge", "large", 1) + ", labels: {pool: db}"
	}
	unseen := func(c *cluster.Cluster) { c.ClassesOfCharts = []cluster.Claim{{Class: new("gp2")}} }
	elsewhere := store("a", 1, 1, "nodeSelector: {pool: system}")
	cases{
		"a pool of small types": {scene{group: wide, more: big + nodePool("{key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ['5']}")}, "warning: "},
		"a paused pool":         {scene{group: wide, more: orders + pool("spec: {template", "spec: {limits: {cpu: 0}, template")}, "warning: "},
		"small zonal twins":     {scene{group: wide, others: []string{small("a"), small("b")}, more: big}, "warning: "},
		"only a tainted pool":   {scene{group: wide, more: pool("nodeClassRef", "taints: [{key: gpu, effect: NoSchedule}], nodeClassRef")}, "warning: "},
		"a critical database":   {scene{group: wide + ", taints: [{key: business-critical-db, effect: NoSchedule}]"}, "warning: "},
		"all are elsewhere":     {scene{group: wide, more: elsewhere}, "note: "},
		"but for a chart's":     {scene{group: wide, more: elsewhere, change: unseen}, "were not read, and may land there"},
		"a workload":            {scene{group: wide, more: orders}, "orders, with 3 volumes, can be left without a node in us-east-1a or us-east-1b"},
		"one zone is served":    {scene{group: wide, others: both[:1], more: orders}, "without a node in us-east-1b."},
		"both are":              {scene{group: wide, others: both, more: orders}, "note: "},
		"not for its label":     {scene{group: wide, others: both, more: store("a", 1, 1, "nodeSelector: {pool: db}")}, "warning: "},
		"others cannot grow":    {scene{group: wide, others: []string{inZone("a"), inZone("b")}, more: orders}, "warning: "},
		"its volumes are in a":  {scene{group: wide, others: both[:1], more: orders + volumesOf("orders", "aaa")}, "note: "},
		"a pool adds nodes":     {scene{group: wide, more: orders + nodePool("")}, "note: "},
		"a pool of one zone":    {scene{group: wide, more: orders + nodePool(inA)}, "without a node in us-east-1b."},
		"volumes that go":       {scene{group: wide, more: scratch}, "note: "},
		"repelled":              {scene{group: tainted, more: orders}, "None that was read can"},
		"nothing in sight":      {scene{group: wide}, "warning: "},
		"for system pods":       {scene{group: tainted}, "It seems to be for system pods"},
		"for a database":        {scene{group: wide + ", taints: [{key: db, effect: NoSchedule}]", more: nodePool("")}, "warning: "},
		"beside Karpenter":      {scene{group: wide, more: nodePool("")}, "note: "},
		"no use of EBS":         {scene{group: wide, change: noDriver}, silent},
		"asked for":             {scene{group: wide, change: noDriver, levels: cluster.Levels{"group-spans-zones": cluster.Error}}, "error: "},
		"the provider":          {inProvider(scene{group: tainted, change: noDriver}), "warning: "},
	}.judge(t, "group-spans-zones")
}

func TestMixedSizesMatterWhereTheAutoscalerCanGetASmallerType(t *testing.T) {
	const shrinks = "instanceTypes: [m7i.xlarge, m7i.large], minSize: 1, maxSize: 3"
	const grows = "instanceTypes: [m7i.large, m7i.xlarge], minSize: 1, maxSize: 3"
	cases{
		"a smaller type":   {scene{group: shrinks}, "warning: "},
		"smallest first":   {scene{group: grows}, silent},
		"Karpenter":        {scene{group: shrinks, more: nodePool("")}, silent},
		"both autoscalers": {scene{group: shrinks, more: nodePool(""), change: autoscaler("1.33.0")}, "warning: "},
		"the provider":     {inProvider(scene{group: grows}), "warning: "},
	}.judge(t, "mixed-instance-sizes")
}

func TestMaxPodsNeedsTheSettingsOfTheCNI(t *testing.T) {
	crowded := large + ", maxPodsPerNode: 500"
	madeElsewhere := func(c *cluster.Cluster) { c.ByEksctl = false }
	cases{
		"the cluster is here": {scene{group: crowded}, "warning: "},
		"it is not":           {scene{group: crowded, change: madeElsewhere}, notChecked + "Pass --cni"},
		"sound either way":    {scene{group: large, change: madeElsewhere}, silent},
	}.judge(t, "max-pods-exceeds-addresses")
}

func TestOneCureIsOneFindingThatNamesTheWorkloads(t *testing.T) {
	s := scene{
		addon: "v1.51.1-eksbuild.1", group: large, others: []string{"name: web, instanceType: m5.large, availabilityZones: [us-east-1a]"},
		more: nodePool("{key: karpenter.k8s.aws/instance-family, operator: In, values: [c5]}") + store("orders", 40, 1, ""),
	}
	for _, rule := range []string{"driver-miscounts", "attach-count-drifts"} {
		var subjects []string
		for _, f := range s.run(t).Findings {
			if f.Rule == rule && slices.Equal(f.AtRisk, []string{"default/orders"}) {
				subjects = append(subjects, f.Subject)
			}
		}
		if !slices.Equal(subjects, []string{"apps, db, web"}) {
			t.Errorf("%s is said of %q", rule, subjects)
		}
	}
}

func TestANoteGoesWithTheWarningThatHasItsCure(t *testing.T) {
	repelling := "name: web, instanceType: m5.large, availabilityZones: [us-east-1a], taints: [{key: a, effect: NoSchedule}]"
	cases{
		"two groups": {
			scene{group: large, others: []string{repelling}, more: store("a", 40, 1, "")},
			`warning: Node groups "db" and "web" can advertise more volumes than some nodes can attach. At worst, "db"`,
		},
	}.judge(t, "attach-count-drifts")
}

func TestAFixIsInTheTermsOfTheUsersTool(t *testing.T) {
	driver := func(change func(*cluster.Driver)) scene {
		return scene{group: large, change: func(c *cluster.Cluster) { change(&c.Drivers[0]) }}
	}
	const merge = `Set node.volumeAttachLimit to 19: merge {"node":{"volumeAttachLimit":19}} into `
	cases{
		"eksctl":    {scene{group: large}, merge + "the add-on's configurationValues in cluster.yaml ("},
		"Terraform": {driver(func(d *cluster.Driver) { d.Place.Address = "aws_eks_addon.ebs" }), merge + "the add-on's configuration_values in"},
		"Helm": {
			driver(func(d *cluster.Driver) { d.Installer, d.Version = cluster.Chart, release.NewestChart }), merge + "the chart's values in",
		},
		"kOps": {
			driver(func(d *cluster.Driver) { d.Installer = cluster.ByKops }), "Set spec.cloudConfig.awsEBSCSIDriver.volumeAttachLimit to 19",
		},
		"the provider": {inProvider(scene{group: large}), "Set node.volumeAttachLimit to 19 ("},
	}.judge(t, "attach-count-drifts")
	cases{
		"a key that is there": {scene{group: large, values: "node: {volumeAttachLimit: 40}"}, "Lower node.volumeAttachLimit to 19 in cluster.yaml ("},
	}.judge(t, "attach-limit-too-high")
	cases{
		"a chart has its own numbers": {
			driver(func(d *cluster.Driver) { d.Installer, d.Version = cluster.Chart, release.Must("2.50.0") }),
			"Upgrade to chart 2.50.4 or later, for driver 1.50.3",
		},
	}.judge(t, "driver-miscounts")
}

func TestASlipInTheClassOfAChartThatIsNotHere(t *testing.T) {
	naming := func(declared, named string) scene {
		return scene{more: class(declared, "volumeBindingMode: WaitForFirstConsumer"), change: func(c *cluster.Cluster) {
			c.ClassesOfCharts = []cluster.Claim{{Name: "pulsar/journal", Class: &named}}
		}}
	}
	cases{
		"letters changed places": {naming("gp3-perf", "gp3-pref"), `"gp3-pref", a near miss of "gp3-perf"`},
		"a letter is lost":       {naming("gp3-retain", "gp3-retan"), "near miss"},
		"a separator":            {naming("ebs-gp3", "ebs_gp3"), "near miss"},
		"the class itself":       {naming("gp3-perf", "gp3-perf"), silent},
		"another type":           {naming("ebs-gp2", "ebs-gp3"), silent},
		"another zone":           {naming("fast-a", "fast-b"), silent},
		"a second of its kind":   {naming("fast", "fast2"), silent},
		"other storage":          {naming("ebs-sc", "efs-sc"), silent},
	}.judge(t, "storage-class-missing")
}
