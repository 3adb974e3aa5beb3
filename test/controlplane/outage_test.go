//go:build e2e

package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

type forecast struct {
	Pod, Outcome, Summary string
	Certain               bool
}

// The command reads a cluster and says what a scenario would do. Then the scenario is carried out, and every node
// that could come is added. Run one cluster again with -run 'TestWhatIf/seed=17$'.
func TestWhatIfComesTrue(t *testing.T) {
	plane.Start(t)
	binary, err := harness.Command()
	must(t, err)
	const priorities = "/apis/scheduling.k8s.io/v1/priorityclasses"
	send(t, http.MethodPost, priorities, schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: urgent}, Value: 100})
	defer send(t, http.MethodDelete, priorities+"/"+urgent, nil)
	tally := map[string]int{}
	for seed := range *clusters {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			o := newOutage(newStage(t), dice{rand.New(rand.NewPCG(seed, 3))})
			flag, name, strikes := o.scenario()
			forecasts, before := o.ask(binary, flag, name), o.apart()

			o.strike(flag, strikes)
			withoutNewNodes := o.apart()
			o.addAllThatCouldCome(name)
			if flag == "--drain" {
				o.drain(strikes)
			}
			o.compare(forecasts, before, withoutNewNodes, strikes, tally)
			tally["clusters"]++
		})
	}
	t.Log(tally)
	for _, outcome := range []string{"moves", "needs-node", "stranded", "blocked"} {
		if tried := tally["clusters"]; tried >= 100 && tally[outcome] < tried/50 {
			t.Errorf("%q is promised %d times in %d clusters, which proves too little", outcome, tally[outcome], tried)
		}
	}
}

// scenario strikes a node that has a pod with a volume, or its zone, type or group.
func (o *outage) scenario() (flag, name string, strikes func(string) bool) {
	node := pick(o.dice, o.nodes...)
	if pods := keep(bound(o.pods("app")), func(pod corev1.Pod) bool { return len(pod.Spec.Volumes) > 0 }); len(pods) > 0 {
		host := pick(o.dice, pods...).Spec.NodeName
		node = o.nodes[slices.IndexFunc(o.nodes, func(n corev1.Node) bool { return n.Name == host })]
	}
	kind := pick(o.dice,
		[2]string{"--lose-zone", corev1.LabelTopologyZone}, [2]string{"--lose-type", corev1.LabelInstanceTypeStable},
		[2]string{"--lose-group", cluster.NodeGroupLabel}, [2]string{"--lose-group", cluster.NodeGroupLabel},
		[2]string{"--drain", cluster.NodeGroupLabel}, [2]string{"--drain", corev1.LabelHostname}, [2]string{"--drain", corev1.LabelHostname},
	)
	struck := map[string]bool{}
	for _, other := range o.nodes {
		struck[other.Name] = other.Labels[kind[1]] == node.Labels[kind[1]]
	}
	return kind[0], node.Labels[kind[1]], func(node string) bool { return struck[node] }
}

func (o *outage) ask(binary, flag, name string) []forecast {
	// The command reads every namespace, and promises less where other pods wait for a node.
	if strays := list[corev1.Pod](o.t, "/api/v1/pods?fieldSelector=metadata.namespace!%3D"+o.namespace); len(strays) > 0 {
		o.t.Fatalf("an earlier test left %s/%s behind", strays[0].Namespace, strays[0].Name)
	}
	file := filepath.Join(o.t.TempDir(), "cluster.yaml")
	must(o.t, os.WriteFile(file, []byte(o.declaration()), 0o600))
	command := exec.CommandContext(o.t.Context(), binary, "whatif", flag, name, "--format", "json", "--autoscaler-version", "1.34.0",
		"--live", "--kubeconfig", plane.Kubeconfig(o.t, kube.Admin), file)
	command.Stderr = o.t.Output()
	text, err := command.Output()
	if exit, hasExited := errors.AsType[*exec.ExitError](err); !hasExited || exit.ExitCode() != 1 {
		must(o.t, err)
	}
	var answer struct{ Scenarios []struct{ Pods []forecast } }
	must(o.t, json.Unmarshal(text, &answer))
	o.t.Log(flag, name)
	return answer.Scenarios[0].Pods
}

// apart returns the pods by the names that the command gives them.
func (o *outage) apart() map[string]corev1.Pod {
	pods := map[string]corev1.Pod{}
	for _, pod := range o.pods("app") {
		pods[o.namespace+"/"+pod.Name] = pod
	}
	return pods
}

func (o *outage) compare(forecasts []forecast, before, withoutNewNodes map[string]corev1.Pod, strikes func(string) bool, tally map[string]int) {
	after := o.apart()
	for name, pod := range before {
		isListed := slices.ContainsFunc(forecasts, func(f forecast) bool { return f.Pod == name })
		if isListed != (strikes(pod.Spec.NodeName) && len(pod.Spec.Volumes) > 0) {
			o.t.Errorf("%s on %q is listed: %t", name, pod.Spec.NodeName, isListed)
		}
	}
	for _, f := range forecasts {
		var happened string
		switch pod := after[f.Pod]; {
		case pod.UID == before[f.Pod].UID:
			happened = "blocked"
		case pod.Spec.NodeName == "":
			happened = "stranded"
		case withoutNewNodes[f.Pod].Spec.NodeName != "" && !strikes(withoutNewNodes[f.Pod].Spec.NodeName):
			happened = "moves"
		case withoutNewNodes[f.Pod].UID == before[f.Pod].UID && f.Outcome == "moves":
			happened = "moves" // its budget held it until a pod before it had its new node
		default:
			happened = "needs-node"
		}
		switch {
		case !f.Certain:
			tally[fmt.Sprintf("may: %s, is: %s", f.Outcome, happened)]++
		case f.Outcome == happened:
			tally[f.Outcome]++
		case f.Outcome == "needs-node" && happened == "stranded":
			tally["needs-node, whose node another pod took"]++
		default:
			o.t.Errorf("%s: we say %s (%s), but it is %s: %s\n%s", f.Pod, f.Outcome, f.Summary, happened, symptom(after[f.Pod]), o.picture(before))
		}
	}
}

func (o *outage) picture(pods map[string]corev1.Pod) string {
	lines := []string{o.declaration()}
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		spec := pods[name].Spec
		wishes, _ := json.Marshal([]any{spec.Containers[0].Resources, spec.NodeSelector, spec.Affinity, spec.TopologySpreadConstraints, spec.Priority})
		lines = append(lines, fmt.Sprintf("%s (%s) on %q with %d volumes: %s", name, pods[name].Labels["app"], spec.NodeName, len(spec.Volumes), wishes))
	}
	return strings.Join(lines, "\n")
}

func (o *outage) strike(flag string, strikes func(string) bool) {
	for _, node := range o.nodes {
		if !strikes(node.Name) {
			continue
		} else if flag != "--drain" {
			send(o.t, http.MethodDelete, nodesPath+"/"+node.Name, nil)
			continue
		}
		// The taint is what the node lifecycle controller adds to a cordon.
		node.Spec.Unschedulable = true
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
		send(o.t, http.MethodPatch, nodesPath+"/"+node.Name, struct {
			Spec corev1.NodeSpec `json:"spec"`
		}{node.Spec})
	}
	if o.sync(); flag == "--drain" {
		o.drain(strikes)
		return
	}
	for _, pod := range o.inAnyOrder(strikes) {
		o.remove(pod)
	}
	o.rest()
}

func (o *outage) inAnyOrder(strikes func(string) bool) []corev1.Pod {
	pods := keep(o.pods("app"), func(pod corev1.Pod) bool { return strikes(pod.Spec.NodeName) })
	o.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	return pods
}

// remove ends a pod as its kubelet would. One that has been preempted meanwhile is gone already.
func (o *outage) remove(pod corev1.Pod) {
	_, err := plane.Request(http.MethodDelete, o.core("pods/"+pod.Name), metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
	})
	o.mustBeAmong(err, http.StatusNotFound, http.StatusConflict)
}

func (o *outage) mustBeAmong(err error, codes ...int) {
	if refusal, isRefused := errors.AsType[*kube.Refusal](err); !isRefused || !slices.Contains(codes, refusal.Code) {
		must(o.t, err)
	}
}

// drain asks the eviction API, round after round, until it lets no more pods go.
func (o *outage) drain(strikes func(string) bool) {
	for {
		var evicted []corev1.Pod
		for _, pod := range o.inAnyOrder(strikes) {
			_, err := plane.Request(http.MethodPost, o.core("pods/"+pod.Name+"/eviction"), policyv1.Eviction{
				TypeMeta:   metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
				ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, DeleteOptions: &metav1.DeleteOptions{GracePeriodSeconds: new(int64(30))},
			})
			// The answer for a pod with two budgets is a server error.
			if o.mustBeAmong(err, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusNotFound); err == nil {
				evicted = append(evicted, pod)
			}
		}
		if len(evicted) == 0 {
			return
		}
		o.awaitBudgets() // else a successor of the same name counts as disrupted for two minutes
		for _, pod := range evicted {
			o.remove(pod)
		}
		o.rest()
	}
}

// addAllThatCouldCome gives each group that remains, and may grow, a node of each type in each zone, which is more
// than its size allows where it has several.
func (o *outage) addAllThatCouldCome(name string) {
	running := list[corev1.Node](o.t, nodesPath)
	for _, g := range o.groups {
		room := g.most
		for _, node := range running {
			if node.Labels[cluster.NodeGroupLabel] == g.name {
				room--
			}
		}
		for _, zone := range g.zones {
			for _, instanceType := range g.types {
				for i := 0; i < room && !slices.Contains([]string{g.name, zone, instanceType}, name); i++ {
					o.addNode(g, zone, instanceType)
				}
			}
		}
	}
	o.sync()
	o.rest()
}

// sync returns once the scheduler has seen all changes to nodes. Watches keep their order.
func (o *outage) sync() {
	o.launched++
	mark := map[string]string{markerNode: fmt.Sprint(o.namespace, "-", o.launched)}
	send(o.t, http.MethodPatch, nodesPath+"/"+markerNode, struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}{metav1.ObjectMeta{Labels: mark}})
	await(o.t, "the scheduler to see the nodes", func() bool {
		o.create(o.core("pods"), barePod("probe", "probe", corev1.PodSpec{NodeSelector: mark, Tolerations: tolerateAll}))
		defer send(o.t, http.MethodDelete, o.core("pods/probe")+now, nil)
		return len(bound(o.settled("probe", 1))) == 1
	})
}

// rest waits until no further pod finds a node, and then starts those that have one. A Pending pod is deleted, since
// the scheduler tries its successor at once.
func (o *outage) rest() {
	wanted := 0
	for _, replicas := range o.replicas {
		wanted += replicas
	}
	var pods []corev1.Pod
	placement := func() (all []string) {
		await(o.t, "the scheduler's verdicts", func() bool {
			pods = o.pods("app")
			return len(pods) == wanted && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
				return pod.DeletionTimestamp != nil || pod.Spec.NodeName == "" && (symptom(pod) == "" || pod.Status.NominatedNodeName != "")
			})
		})
		for _, pod := range bound(pods) {
			all = append(all, string(pod.UID))
		}
		return all
	}
	for before, after := []string{""}, placement(); len(after) < wanted && !slices.Equal(before, after); before, after = after, placement() {
		for _, pod := range keep(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" }) {
			o.remove(pod)
		}
	}
	for _, pod := range keep(bound(pods), func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning }) {
		ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
		if o.unready[pod.Name] {
			ready.Status = corev1.ConditionFalse
		}
		send(o.t, http.MethodPatch, o.core("pods/"+pod.Name+"/status"), struct {
			Status corev1.PodStatus `json:"status"`
		}{corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{ready}}})
	}
	o.awaitBudgets()
}

func (o *outage) awaitBudgets() {
	await(o.t, "the disruption controller", func() bool {
		healthy := map[string]int32{}
		for _, pod := range staying(o.pods("app")) {
			if pod.Status.Phase == corev1.PodRunning && !o.unready[pod.Name] {
				healthy[pod.Labels[setLabel]]++
			}
		}
		return !slices.ContainsFunc(list[policyv1.PodDisruptionBudget](o.t, o.budgets()), func(b policyv1.PodDisruptionBudget) bool {
			status := b.Status
			if strings.HasSuffix(b.Name, ofTwo) {
				return false // the controller keeps only one of a pod's budgets current, and the API goes by neither
			}
			return status.ObservedGeneration == 0 || len(status.DisruptedPods) > 0 || status.ExpectedPods == 0 ||
				status.CurrentHealthy != healthy[b.Spec.Selector.MatchLabels[setLabel]] ||
				status.DisruptionsAllowed != max(status.CurrentHealthy-status.DesiredHealthy, 0)
		})
	})
}
