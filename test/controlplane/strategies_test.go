//go:build e2e

package controlplane

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// rollout is an ebsk8s_csi_addon whose values are installed on three nodes of three types.
type rollout struct {
	*stage
	state *value.Node
}

func newRollout(t *testing.T) *rollout {
	r := &rollout{stage: newStage(t)}
	r.launch(cluster.Group{Name: "db", InstanceTypes: []string{"m5d.4xlarge", "m5.large", "m7i.large"}, Zones: []string{"us-east-1a"}, Start: 3})
	r.install("{}")
	return r
}

func (r *rollout) apply(strategy csi.Strategy) {
	r.t.Helper()
	arguments, err := value.Parse(fmt.Sprintf(`{chart_version: 2.64.0, limit_strategy: %s,
		node_group: [{name: db, instance_types: [m5d.4xlarge, m5.large, m7i.large]}]}`, strategy))
	must(r.t, err)
	result := generate.CSIAddon(generate.Request{Arguments: arguments[0], Prior: r.state, OutputsOnly: true})
	if len(result.Faults) > 0 {
		r.t.Fatal(result.Faults)
	}
	r.t.Logf("from %q to %s", r.state.TextAt("strategy"), strategy)
	r.state = result.Outputs
	r.install(r.state.TextAt("configuration_values"))
}

// upgrade does as Helm does: it changes and makes DaemonSets, and then deletes those that are left over.
func (r *rollout) upgrade(values string) []cluster.Plugin {
	r.t.Helper()
	plugins := chart.Render(chartWith(r.t, "2.64.0", values)).Plugins
	r.putPlugins(plugins)
	for _, set := range list[appsv1.DaemonSet](r.t, r.apps("daemonsets")+"?labelSelector="+roleLabel) {
		if !slices.ContainsFunc(plugins, func(plugin cluster.Plugin) bool { return plugin.Name == set.Name }) {
			send(r.t, http.MethodDelete, r.apps("daemonsets/"+set.Name), nil)
		}
	}
	return plugins
}

// install waits until each node has one plugin, of the new values. The scheduler's retry after five minutes comes
// too late for that.
func (r *rollout) install(values string) {
	r.t.Helper()
	plugins := r.upgrade(values)
	await(r.t, "a new plugin on each node", func() bool { return r.step(plugins) })
}

// step does what the kubelets and the garbage collector would, and tells whether the rollout is over.
func (r *rollout) step(plugins []cluster.Plugin) bool {
	r.t.Helper()
	pods := r.pods("plugin")
	isOver := len(pods) == len(r.nodes)
	for _, set := range list[appsv1.DaemonSet](r.t, r.apps("daemonsets")+"?labelSelector="+roleLabel) {
		status := set.Status
		isOver = isOver && status.ObservedGeneration == set.Generation && status.UpdatedNumberScheduled == status.DesiredNumberScheduled
	}
	for _, node := range r.nodes {
		there := bound(meantFor(node, pods))
		if len(there) > 1 {
			r.t.Fatalf("%s and %s are both on %s", there[0].Name, there[1].Name, node.Name)
		}
		isOver = isOver && len(there) == 1
	}
	// An old plugin stops only once the scheduler has refused its successor, which is the case that can hang.
	isDecided := func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" || symptom(pod) != "" }
	for _, pod := range pods {
		isOrphan := !slices.ContainsFunc(plugins, func(plugin cluster.Plugin) bool { return plugin.Name == pod.Labels[setLabel] })
		if isOrphan || pod.DeletionTimestamp != nil {
			isOver = false
			if len(keep(pods, isDecided)) == len(pods) && r.hasSuccessor(pod, pods, plugins) {
				send(r.t, http.MethodDelete, r.core("pods/"+pod.Name)+now, nil)
			}
		}
	}
	return isOver
}

// hasSuccessor is true at once for a pod whose own DaemonSet replaces it, as that waits until the pod has gone.
func (r *rollout) hasSuccessor(old corev1.Pod, pods []corev1.Pod, plugins []cluster.Plugin) bool {
	node := r.nodes[slices.IndexFunc(r.nodes, func(node corev1.Node) bool { return len(meantFor(node, []corev1.Pod{old})) > 0 })]
	staysInSet := slices.ContainsFunc(plugins, func(plugin cluster.Plugin) bool {
		selects, err := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: plugin.Pod}).Match(&node)
		return err == nil && selects && plugin.Name == old.Labels[setLabel]
	})
	return staysInSet || len(meantFor(node, pods)) > 1
}

func TestEveryChangeOfStrategyLeavesEachNodeOnePlugin(t *testing.T) {
	for i, from := range csi.Strategies {
		t.Run(string(from), func(t *testing.T) {
			r := newRollout(t)
			r.apply(from)
			for _, to := range csi.Strategies[i+1:] {
				r.apply(to)
				r.apply(from)
			}
			t.Log("leaving, as the adoption guide says")
			r.apply(csi.ByDriver)
			r.install("{}")
		})
	}
}

// This is why the guard stays, and why leaving takes two applies.
func TestGuardedPluginsRepelAnUnguardedSuccessor(t *testing.T) {
	r := newRollout(t)
	r.apply(csi.PerType)
	r.upgrade("{}")
	r.expect("plugin", 3, 3, "didn't satisfy existing pods anti-affinity rules")
}
