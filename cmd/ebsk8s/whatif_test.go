package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

type forecasts struct {
	Scenarios []struct {
		Name        string
		SinglePoint bool `json:"single_point_of_failure"`
		Pods        []struct {
			Pod, Outcome string
			Certain      bool
			NodeComes    string `json:"node_comes"`
		}
	}
}

func (o outcome) forecasts(t *testing.T) (all forecasts) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &all); err != nil || len(all.Scenarios) == 0 {
		t.Fatalf("%v: %s%s", err, o.stdout, o.stderr)
	}
	return all
}

// outcomes reads as "db-0 moves, db-1 needs-node(maybe)?". The question mark is for one that is not certain.
func (all forecasts) outcomes() string {
	var words []string
	for _, p := range all.Scenarios[0].Pods {
		word := p.Pod[strings.Index(p.Pod, "/")+1:] + " " + p.Outcome
		if p.NodeComes != "" {
			word += "(" + p.NodeComes + ")"
		}
		if !p.Certain {
			word += "?"
		}
		words = append(words, word)
	}
	slices.Sort(words)
	return strings.Join(words, ", ")
}

type scenarioCase struct {
	cluster fmt.Stringer
	// groups are declared beside the dump.
	groups, flags, want, says string
	exit                      int
	// edits are pairs of a text of the dump, and what takes its place.
	edits []string
}

func (c scenarioCase) run(t *testing.T) {
	inFolder(t, map[string]string{"shop.yaml": replaced(t, c.cluster.String(), c.edits), "groups.yaml": eksctlWith("shop", c.groups)})
	args := append(strings.Fields("whatif "+c.flags), "shop.yaml")
	if c.groups != "" {
		args = append(args, "groups.yaml")
	}
	text := ebsk8s("", args...)
	if got := ebsk8s("", append(args, "--format", "json")...).forecasts(t).outcomes(); got != c.want {
		t.Errorf("got %q, want %q:\n%s", got, c.want, text.stdout)
	}
	text.expect(t, c.exit, c.says)
}

const (
	apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}"
	controllerContainer = "name: ebs-plugin, image: example.com/aws-ebs-csi-driver:v1.64.0, args: [controller]"
	pluginContainer     = "name: ebs-plugin, image: example.com/aws-ebs-csi-driver:v1.64.0, args: [node]"
)

var stateless = app{kind: "Deployment"}

func TestWhatIfOnTheNodesThatRemain(t *testing.T) {
	pair := func(b machine) *fleet { return newFleet().nodes("x-a").node("y-a", b) }
	for name, c := range map[string]scenarioCase{
		"a zone": {
			cluster: newFleet().nodes("x-a", "x-b", "x-c").run("db", app{}, "x-a", "x-b", "x-c").run("redis", app{}, "x-a"),
			flags:   "--lose-zone us-east-1a", want: "db-0 stranded, redis-0 stranded", exit: exitFindings,
			says: "shop/redis loses its only pod\n            shop/db keeps 2 of 3 (db-0)",
		},
		"the replica that stays is not ready": {
			cluster: newFleet().nodes("x-a", "x-b").run("db", app{isUnready: true}, "x-a", "x-b"),
			flags:   "--lose-zone us-east-1a", want: "db-0 stranded", exit: exitFindings, says: "shop/db keeps no ready pod",
		},
		"room": {cluster: pair(machine{}).run("db", app{}, "x-a"), flags: "--lose-group x", want: "db-0 moves", says: "moves its only pod"},
		"no room": {
			cluster: pair(machine{}).run("db", app{cpu: "3"}, "x-a").run("web", app{kind: "Deployment", cpu: "2"}, "y-a"),
			groups:  managed("x", "us-east-1a", 1) + "," + managed("y", "us-east-1a", 1),
			flags:   "--lose-group x", want: "db-0 stranded", exit: exitFindings, says: "lack room for its requests. Group y cannot grow",
		},
		"a pod without a volume may take the room first": {
			cluster: pair(machine{}).nodes("x-a2").run("db", app{cpu: "3"}, "x-a").run("web", app{kind: "Deployment", cpu: "2"}, "x-a2"),
			flags:   "--lose-group x", want: "db-0 needs-node(maybe)?", says: "depends on the order",
		},
		"one slot for two": {
			cluster: pair(machine{limit: 1}).run("db", app{}, "x-a", "x-a"),
			flags:   "--lose-group x", want: "db-0 moves?, db-1 needs-node(maybe)?", says: "lack a safe slot",
		},
		"slots that are advertised and not safe": {
			cluster: pair(machine{instanceType: "m5d.4xlarge", limit: 24}).run("db", app{}, "x-a").run("old", app{}, slices.Repeat([]string{"y-a"}, 17)...),
			flags:   "--lose-group x", want: "db-0 needs-node(maybe)?", says: "where the pod would hang",
		},
		"a node without the plugin": {
			cluster: pair(machine{limit: -1}).run("db", app{}, "x-a"), flags: "--lose-group x", want: "db-0 stranded?", exit: exitFindings,
			says: "or has no plugin",
		},
		"a taint": {
			cluster: pair(machine{spec: "taints: [{key: gpu, effect: NoSchedule}]"}).run("db", app{}, "x-a"),
			flags:   "--lose-group x", want: "db-0 stranded", exit: exitFindings, says: "tainted against it",
		},
		"anti-affinity": {
			cluster: pair(machine{}).run("db", app{spec: apart}, "x-a", "y-a"), flags: "--lose-group x", want: "db-0 needs-node(maybe)",
			says: "keeps 1 of 2 until a node comes",
		},
		"a placeholder gives way": {
			cluster: pair(machine{}).run("db", app{cpu: "3"}, "x-a").run("spare", app{kind: "Deployment", cpu: "3", spec: "priority: -1"}, "y-a"),
			flags:   "--lose-group x", want: "db-0 moves?", says: "has to preempt",
		},
		"no controller makes it again": {
			cluster: pair(machine{}).run("db", app{kind: "Pod"}, "x-a"), flags: "--drain x-a", want: "db-0 moves?", says: "has no controller",
		},
		"the driver's controller goes too": {
			cluster: pair(machine{}).run("db", app{}, "x-a").
				run("csi", app{kind: "Deployment", container: controllerContainer, spec: "nodeSelector: {eks.amazonaws.com/nodegroup: x}"}, "x-a"),
			flags: "--lose-group x", want: "db-0 moves?", exit: exitFindings, says: "shop/csi loses its only pod, and without it no volume attaches",
		},
		"the driver's controller is down already": {
			cluster: pair(machine{}).run("db", app{}, "x-a").run("csi", app{kind: "Deployment", container: controllerContainer, isUnready: true}, "y-a"),
			flags:   "--drain x-a", want: "db-0 moves?", exit: exitFindings, says: "has no ready pod, so no volume can move",
		},
		"the other node's plugin crashes": {
			cluster: pair(machine{}).run("db", app{}, "x-a").run("plugin", app{kind: "DaemonSet", container: pluginContainer, isUnready: true}, "y-a"),
			flags:   "--lose-group x", want: "db-0 stranded?", exit: exitFindings, says: "or has no plugin",
		},
		"its claim has been deleted": {
			cluster: pair(machine{}).run("db", app{}, "x-a"), edits: []string{"Claim, metadata: {", `Claim, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", `},
			flags: "--drain x-a", want: "db-0 stranded?", exit: exitFindings, says: "Keep the pod running",
		},
		"it has a local volume too": {
			cluster: pair(machine{}).run("db", app{hasLocalVolume: true}, "x-a"),
			flags:   "--drain x-a", want: "db-0 stranded", exit: exitFindings, says: "That data goes with the node.",
		},
		"a pod without an EBS volume is named": {
			cluster: pair(machine{}).run("cache", app{kind: "Deployment", hasLocalVolume: true}, "x-a"),
			flags:   "--drain x-a", says: "would find no node: shop/cache-0.",
		},
		"all flags are one scenario": {
			cluster: pair(machine{instanceType: "m7a.xlarge"}).run("db", app{}, "x-a"), flags: "--lose-group x --lose-type m7a.xlarge",
			want: "db-0 stranded", exit: exitFindings, says: "with other instance types",
		},
	} {
		t.Run(name, c.run)
	}
}

func TestWhatIfOnNodesThatCouldCome(t *testing.T) {
	alone := func() *fleet { return newFleet().nodes("x-a").run("db", app{}, "x-a") }
	ofPool := machine{labels: "karpenter.sh/nodepool: k, karpenter.sh/capacity-type: on-demand"}
	inPool := func(a app) *fleet { return newFleet().node("k-a", ofPool).run("db", a, "k-a") }
	const anyDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: dns, namespace: kube-system}}`
	for name, c := range map[string]scenarioCase{
		"an autoscaler and room": {cluster: alone().autoscaler(), groups: managed("x", "us-east-1a", 2), want: "db-0 needs-node(yes)", says: "Cluster Autoscaler adds one"},
		"no autoscaler": {
			cluster: alone().add(anyDeployment), groups: managed("x", "us-east-1a", 2), want: "db-0 needs-node(no)", says: "First add a node of x in us-east-1a",
		},
		"the autoscaler goes too": {
			cluster: alone().autoscaler().run("scaler", app{kind: "Deployment", container: "image: example.com/cluster-autoscaler:v1.33.0"}, "x-a"),
			groups:  managed("x", "us-east-1a", 2), want: "db-0 needs-node(no)", says: "loses its own pods",
		},
		"at its maximum":   {cluster: alone().autoscaler(), groups: managed("x", "us-east-1a", 1), want: "db-0 stranded", exit: exitFindings, says: "raise the maximum size"},
		"spanning zones":   {cluster: alone().autoscaler(), groups: managed("x", "us-east-1a, us-east-1b", 9), want: "db-0 needs-node(maybe)", says: "spans zones"},
		"a size not known": {cluster: alone().autoscaler(), want: "db-0 needs-node(maybe)", says: "does not show the group's size"},
		"a drained group":  {cluster: alone().autoscaler(), groups: managed("x", "us-east-1a", 9), flags: "--drain x", want: "db-0 stranded", exit: exitFindings},
		"its only type":    {cluster: alone(), groups: managed("x", "us-east-1a", 1), flags: "--lose-type m7i.xlarge", want: "db-0 stranded", exit: exitFindings},
		"a second type":    {cluster: alone(), groups: strings.Replace(managed("x", "us-east-1a", 1), "[m7i.xlarge", "[m7i.xlarge, m7a.xlarge", 1), flags: "--lose-type m7i.xlarge", want: "db-0 needs-node(yes)", says: "by itself"},
		"a NodePool":       {cluster: inPool(app{}).pool("cpu: 8", ""), flags: "--drain k-a", want: "db-0 needs-node(yes)", says: "Karpenter adds one"},
		"that is not ready": {
			cluster: inPool(app{}).pool("", ""), edits: []string{"kind: NodePool, ", `kind: NodePool, status: {conditions: [{type: Ready, status: "False"}]}, `},
			flags: "--drain k-a", want: "db-0 needs-node(no)", says: "the NodePool is not ready",
		},
		"at its limits":     {cluster: inPool(app{}).pool("cpu: 4", ""), flags: "--drain k-a", want: "db-0 stranded", exit: exitFindings, says: "or the limits of k"},
		"limits leave less": {cluster: inPool(app{cpu: "3"}).pool("cpu: 6", ""), flags: "--drain k-a", want: "db-0 stranded", exit: exitFindings},
		"a pool not shown":  {cluster: inPool(app{}), flags: "--lose-type m7i.xlarge", want: "db-0 needs-node(maybe)?", says: "NodePool is not in the input"},
		"a capacity type that it may choose": {
			cluster: inPool(app{spec: "nodeSelector: {karpenter.sh/capacity-type: on-demand}"}).
				pool("", "{key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}"),
			flags: "--lose-type m7i.xlarge", want: "db-0 needs-node(yes)",
		},
		"a pod that names its host": {
			cluster: inPool(app{spec: "nodeSelector: {kubernetes.io/hostname: k-a}"}).pool("", ""), flags: "--drain k-a", want: "db-0 stranded", exit: exitFindings,
		},
	} {
		if c.flags == "" {
			c.flags = "--drain x-a"
		}
		t.Run(name, c.run)
	}
}

func TestWhatIfHeedsBudgetsInADrain(t *testing.T) {
	roomy := func(a app) *fleet { return newFleet().nodes("x-a", "y-a").run("db", a, "x-a", "x-a", "y-a") }
	for name, c := range map[string]scenarioCase{
		"one at a time":     {cluster: roomy(app{}).budget("b", "db", "maxUnavailable: 1"), want: "db-0 moves, db-1 moves"},
		"none at all":       {cluster: roomy(app{}).budget("b", "db", "minAvailable: 100%"), want: "db-0 blocked, db-1 blocked", exit: exitFindings, says: "wants 3 pods ready"},
		"a quoted number":   {cluster: roomy(app{}).budget("b", "db", "maxUnavailable: '0'"), want: "db-0 blocked, db-1 blocked", exit: exitFindings},
		"not in a loss":     {cluster: roomy(app{}).budget("b", "db", "maxUnavailable: 0"), flags: "--lose-group x", want: "db-0 moves, db-1 moves"},
		"two budgets":       {cluster: roomy(app{}).budget("b", "db", "minAvailable: 1").budget("c", "db", "minAvailable: 1"), want: "db-0 blocked, db-1 blocked", exit: exitFindings, says: "several budgets"},
		"none was read":     {cluster: roomy(app{}), want: "db-0 moves, db-1 moves", says: "No PodDisruptionBudget was read"},
		"one is invalid":    {cluster: roomy(app{}).budget("b", "db", "maxUnavailable: few"), want: "db-0 moves, db-1 moves", says: "shop/b was left out"},
		"pods are unready":  {cluster: roomy(app{isUnready: true}).budget("b", "db", "minAvailable: 1"), want: "db-0 blocked?, db-1 blocked?", exit: exitFindings, says: "get its other pods ready"},
		"which may go":      {cluster: roomy(app{isUnready: true}).budget("b", "db", "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow"), want: "db-0 moves, db-1 moves"},
		"a pod without one": {cluster: roomy(app{}).run("web", stateless, "x-a").budget("b", "web", "minAvailable: 1"), want: "db-0 moves, db-1 moves", exit: exitFindings, says: "shop/web blocks the drain"},
		"the first is stranded": {
			cluster: newFleet().nodes("x-a", "y-b").run("db", app{}, "x-a", "x-a", "y-b").budget("b", "db", "maxUnavailable: 1"),
			want:    "db-0 stranded?, db-1 blocked?", exit: exitFindings, says: "First add a group in us-east-1a",
		},
		"loosening it would strand the pod": {
			cluster: newFleet().nodes("x-a", "y-b").run("db", app{}, "x-a").budget("b", "db", "maxUnavailable: 0"),
			want:    "db-0 blocked", exit: exitFindings, says: "Without the budget, no node would take it.\n            Fix: First add a group",
		},
	} {
		if c.flags == "" {
			c.flags = "--drain x"
		}
		t.Run(name, c.run)
	}
}

func TestWhatIfTriesEverythingAndPasses(t *testing.T) {
	cluster := newFleet().nodes("x-a", "x-b", "y-b").node("z-c", machine{instanceType: "r7i.xlarge", spec: "unschedulable: true"}).
		run("db", app{}, "x-a", "x-b").run("redis", app{}, "z-c").String()
	server := livetest.Start(t, cluster)
	ebsk8s("", "whatif", "--kubeconfig", server.Kubeconfig).expect(t, exitClean, "✕ lose group z", "shop/redis loses its only pod", "moves: lose group y.")
	var rows []string
	for _, s := range ebsk8s(cluster, "whatif", "--format", "json", "-").forecasts(t).Scenarios {
		rows = append(rows, fmt.Sprint(s.Name, " ", s.SinglePoint))
	}
	want := []string{
		"lose type m7i.xlarge true", "lose zone us-east-1c true", "lose type r7i.xlarge true", "lose group z true", "lose group x true",
		"lose zone us-east-1a false", "lose zone us-east-1b false", "drain z-c false", "lose group y false",
	}
	if !slices.Equal(rows, want) {
		t.Errorf("got %q", rows)
	}
}

func TestWhatIfFitsAScreen(t *testing.T) {
	f := newFleet()
	for i := range 40 {
		node := fmt.Sprintf("g%d-%c", i, 'a'+i%3)
		f.node(node, machine{spec: fmt.Sprintf("taints: [{key: g%d, effect: NoSchedule}]", i)}).run(fmt.Sprint("db", i), app{}, node, node)
		f.budget(fmt.Sprint("b", i), fmt.Sprint("db", i), "maxUnavailable: 0")
	}
	for _, flags := range []string{"", "--lose-type m7i.xlarge", "--drain g1,g2,g3,g4,g5,g6,g7,g8"} {
		args := strings.Fields("whatif - " + flags)
		brief, whole := ebsk8s(f.String(), args...).stdout, ebsk8s(f.String(), append(args, "--verbose")...).stdout
		if strings.Count(brief, "\n") > 40 || !strings.Contains(whole, "shop/db8 ") || len(whole) <= len(brief) {
			t.Errorf("%s:\n%s\nand with --verbose:\n%s", flags, brief, whole)
		}
	}
}

func TestWhatIfLeavesOutCausesBeforeNames(t *testing.T) {
	f := newFleet().nodes("x-a", "x-b", "x-c").run("orders", app{}, "x-a", "x-a", "x-b")
	for i := range 10 {
		f.run(fmt.Sprint("preview", i), app{}, "x-a").run(fmt.Sprint("queue", i), app{}, "x-a", "x-b", "x-c")
	}
	ebsk8s(f.String(), "whatif", "--lose-zone", "us-east-1a", "-").
		expect(t, exitFindings, "shop/preview9 loses its only pod", "shop/orders keeps 1 of 3", "shop/queue9 keeps 2 of 3")
}

func TestADumpThatWasStrippedOfItsVersionsIsStillOne(t *testing.T) {
	cluster := replaced(t, newFleet().nodes("x-a").run("db", app{}, "x-a").String(), []string{
		`resourceVersion: "1", `, "", "status: {alloc", "status: {nodeInfo: {kubeletVersion: v1.33.5}, alloc",
	})
	ebsk8s(cluster, "whatif", "--lose-zone", "us-east-1a", "-").expect(t, exitFindings, "1 node, with 1 pod", "shop/db loses its only pod")
}

func TestWhatIfRefusesWhatItCannotAnswer(t *testing.T) {
	cluster := newFleet().nodes("db-a").run("db", app{}, "db-a").String()
	for flags, want := range map[string]string{
		"--lose-zone us-east-1x": `no zone "us-east-1x". Did you mean us-east-1a?`,
		"--lose-type m7i.xlage":  "Did you mean m7i.xlarge?",
		"--lose-group bd":        "Did you mean db?",
		"--drain workers":        `no node or group "workers". It has db and db-a.`,
		"--drain=":               "the name is empty",
	} {
		ebsk8s(cluster, strings.Fields("whatif - "+flags)...).expect(t, exitUnusable, want)
	}
	ebsk8s(newFleet().nodes("db-a").String(), "whatif", "-").expect(t, exitUnusable, "holds no Pod")
	ebsk8s("", "whatif", mapExample("cluster.yaml")).expect(t, exitUnusable, "no workload with an EBS volume")
	ebsk8s("", "whatif", mapExample("workloads.yaml")).expect(t, exitUnusable, "no node groups")
}

func TestWhatIfOnDeclaredGroups(t *testing.T) {
	set := func(name string, replicas int) string {
		return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s}, spec: {replicas: %d, template: {}, "+
			"volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp3}}]}}\n", name, replicas)
	}
	groups := eksctlWith("shop", managed("a", "us-east-1a", 1)+","+managed("b", "us-east-1b", 1)+","+managed("c", "us-east-1c", 1))
	// Nothing says where the one pod of redis is, so no zone is safe for it.
	for _, zone := range []string{"us-east-1a", "us-east-1b", "us-east-1c"} {
		ebsk8s(groups+set("db", 3)+set("redis", 1), "whatif", "--lose-zone", zone, "-").
			expect(t, exitFindings, "redis loses its only pod", "db keeps 2 of 3", "Where the pods run is assumed")
	}
	const budget = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {selector: {}, minAvailable: 3}}"
	ebsk8s(groups+set("db", 3)+budget, "whatif", "--drain", "a", "-").expect(t, exitFindings, "db blocks the drain")
	ebsk8s(groups+set("db", 30_000), "whatif", "-").expect(t, exitUnusable, "At most 20000")
}
