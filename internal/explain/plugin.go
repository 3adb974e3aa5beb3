package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// What the provisioner, the attacher and the kubelet say of a node without a plugin.
var (
	noPluginFragments = slices.Concat(noCSINodeFragments, noTopologyFragments, []string{
		"no topology key found", "does not contain driver", "not found in the list of registered CSI drivers",
		"csi.sock: connect:",
	})
	noCSINodeFragments = []string{"failed to get selected CSINode", "CSINode for selected node", `csinode.storage.k8s.io "`}
	// These are said of a claim that waits for no pod, when no node at all has the plugin.
	noTopologyFragments = []string{"no available topology found", "were not found on any nodes"}
)

// unlabelled is what the provisioner says of a node that has lost the labels which its plugin gave it.
const unlabelled = "does not match topology keys from CSINode"

// driverNotInstalled is what the scheduler says where the CSIDriver has preventPodSchedulingIfMissing.
const driverNotInstalled = "CSI driver is not installed on the node"

// isUnregistered tells whether a node is known to lack a driver.
func (v *view) isUnregistered(node *snapshot.Node, driver string) bool {
	drivers, seen := v.Registrations[node.Name]
	_, registered := drivers[driver]
	return seen && !registered
}

// pluginOn returns the node's plugin pod, a ready one if there is one, or nil.
func (v *view) pluginOn(node *snapshot.Node) *snapshot.Pod {
	var found *snapshot.Pod
	for _, pod := range v.podsOn[node.Name] {
		if pod.Part == snapshot.NodePlugin && (found == nil || pod.Ready.IsTrue()) {
			found = pod
		}
	}
	return found
}

// pluginless returns the node on which the pod waits for a plugin, with the evidence. It is nil where there is none.
func (q *inquiry) pluginless() (*snapshot.Node, []string) {
	node := q.node
	if name := q.Destination(q.pod); node == nil && name != "" {
		node = &snapshot.Node{Name: name}
	} else if node == nil && q.stage == unscheduled && !q.waitsForClaim() {
		node = q.nodeThatLacksOnly(noPlugin)
	} else if _, found := q.failureWith(noTopologyFragments...); node == nil && found {
		if bare := list.Where(q.nodes, q.lacksDriver); len(bare) > 0 && len(bare) == len(q.nodes) {
			node = bare[0]
		}
	}
	if node == nil {
		return nil, nil
	}
	var evidence []string
	for _, m := range list.Where(q.mounts, mount.isEBS) {
		if q.isUnregistered(node, m.Driver) {
			evidence = []string{fmt.Sprintf("CSINode %s does not list %s.", node.Name, m.Driver)}
		}
	}
	if q.stage == unscheduled && slices.ContainsFunc(node.Taints, isStartupTaint) {
		evidence = append(evidence, fmt.Sprintf("Node %s still has the taint %s.", node.Name, cluster.StartupTaintKey))
	}
	// The kubelet's word counts even against the CSINode, which outlives a plugin that has crashed.
	said := q.mountFailure()
	if f, found := q.failureWith(noPluginFragments...); found && (q.lacksDriver(node) || !q.Shows(snapshot.CSINodes)) {
		said = f.message
	}
	if f, found := q.failureWith(unlabelled); found {
		evidence = append(evidence, f.quote())
	}
	if said.has(noPluginFragments...) {
		evidence = append(evidence, said.quote())
	}
	if said := q.schedulerSays(); said.has(driverNotInstalled) {
		evidence = append(evidence, said.quote())
	}
	plugin := q.pluginOn(node)
	isKubeletsTurn := q.stage != unscheduled && len(q.unattached()) == 0
	if evidence == nil && (!isKubeletsTurn || plugin == nil || plugin.Ready.IsTrue()) {
		return nil, nil
	}
	return node, evidence
}

func isStartupTaint(taint corev1.Taint) bool { return taint.Key == cluster.StartupTaintKey }

var nodePluginMissing = &Cause{
	ID: "node-plugin-missing", Title: "No node plugin is meant for the node",
	stages: unscheduled | starting, find: findMissingPlugin,
	restsOn: []snapshot.Kind{snapshot.Pods, snapshot.CSINodes},
}

func findMissingPlugin(q *inquiry) *Finding {
	if said := q.schedulerSays(); said.has("not supported on Fargate") && said.has("PVC") {
		return &Finding{
			Summary:  "A Fargate profile selects the pod, and Fargate mounts no EBS volumes.",
			Evidence: []string{said.quote()},
			Fix: do("Change the workload's labels so that no profile selects it, which restarts it. Or use EFS. " +
				"A profile cannot be edited, and replacing it stops all its pods."),
		}
	}
	node, evidence := q.pluginless()
	if node == nil || q.Nodes[node.Name] == nil {
		return nil
	}
	f := q.wrongKindOfNode(node)
	if f == nil && q.pluginOn(node) == nil && q.Shows(snapshot.DaemonSets) {
		f = q.noDaemonSetFor(node)
	}
	if f != nil {
		f.Evidence = append(evidence, f.Evidence...)
	}
	return f
}

func (q *inquiry) wrongKindOfNode(node *snapshot.Node) *Finding {
	needsDriver := slices.ContainsFunc(q.mounts, mount.needsDriver)
	computeType := node.ComputeType()
	label := fmt.Sprintf("Node %s has the label %s=%s.", node.Name, cluster.ComputeTypeLabel, computeType)
	switch {
	case !needsDriver && computeType != string(cluster.AutoMode):
		return &Finding{
			Summary: "The volume is Auto Mode's, and only Auto Mode's nodes can mount it.",
			Fix:     do("Give the workload the node selector " + cluster.ComputeTypeLabel + "=auto, which restarts it."),
		}
	case needsDriver && slices.Contains(cluster.ForeignComputeTypes, computeType):
		return &Finding{
			Summary: fmt.Sprintf("The pod is on a node of the compute type %s, where the driver's plugin does not run.",
				computeType),
			Evidence: []string{label},
			Fix: do("Keep the claim, and keep the workload on ordinary EC2 nodes with a node affinity, which restarts it. " +
				"On Auto Mode, a new and empty volume can use a class of " + cluster.AutoModeProvisioner + "."),
		}
	}
	return nil
}

const installDriver = "Install the add-on " + cluster.DriverName + ", or its Helm chart, with an IAM role. Nothing restarts."

// hasNoDriver is false where Auto Mode brings its own, or kube-system is out of sight.
func (v *view) hasNoDriver() bool {
	return v.Shows(snapshot.DaemonSets, snapshot.Nodes) && v.hasKubeSystem && len(v.Plugins) == 0 &&
		!slices.ContainsFunc(v.nodes, (*snapshot.Node).IsAutoMode)
}

// noDaemonSetFor returns nil where a DaemonSet is meant for the node.
func (v *view) noDaemonSetFor(node *snapshot.Node) *Finding {
	if len(v.Plugins) == 0 {
		return &Finding{
			Summary:  "The EBS CSI driver is not installed.",
			Evidence: []string{"No DaemonSet runs its node plugin."},
			Fix:      do(installDriver),
		}
	}
	f := &Finding{
		Summary: "No DaemonSet of the node plugin selects the node.",
		Fix: do("Widen node.nodeSelector and node.affinity in the driver's values, so that exactly one DaemonSet " +
			"selects the node, with a limit that suits its type. For Windows, set node.enableWindows. " + restartsPlugins),
	}
	for _, plugin := range v.Plugins {
		pod, host := schedule.NewDaemonPod(plugin.Pod), v.loadOf(node).Node
		if pod.Selects(host) == verdict.No {
			continue
		}
		taints := taintNames(pod.EvictedBy(host))
		if len(taints) == 0 {
			return nil
		}
		f.Summary = fmt.Sprintf("DaemonSet %s does not tolerate the node's taint %s.", plugin.Name, phrase.And(taints))
		f.Fix = do("Leave the taint on the node. Add it to node.tolerations in the driver's values, or set " +
			"node.tolerateAllTaints to true. " + restartsPlugins)
	}
	f.Evidence = []string{fmt.Sprintf("Node %s has no pod of the node plugin.", node.Name)}
	return f
}

var nodePluginDown = &Cause{
	ID: "node-plugin-down", Title: "The node's plugin does not run or has not registered",
	stages: unscheduled | starting | terminating, find: findPluginDown,
	restsOn: []snapshot.Kind{snapshot.Pods, snapshot.DaemonSets, snapshot.Nodes, snapshot.CSINodes},
}

func findPluginDown(q *inquiry) *Finding {
	node, evidence := q.pluginless()
	if node == nil {
		return nil
	}
	f := &Finding{Summary: fmt.Sprintf("The node plugin does not run on %s.", node.Name), Evidence: evidence}
	plugin := cmp.Or(q.pluginOn(node), q.unplacedPlugins[node.Name])
	switch {
	case plugin == nil:
		f.Fix = do("See why the DaemonSet has no pod there, such as a quota or a policy that rejects it:",
			q.kubectl("describe", "daemonsets", "-A", "-l", "app.kubernetes.io/name="+cluster.DriverName))
		if q.Shows(snapshot.Pods) {
			f.Evidence = append(f.Evidence, "The node has no pod of the node plugin.")
		}
	case plugin.Node == "" && strings.Contains(plugin.Scheduled.Message, "anti-affinity"):
		f.Fix = do("The plugin's new pod was kept off by the anti-affinity of an old one, which is gone. The scheduler "+
			"looks again within five minutes, or at once if you delete the waiting pod. Nothing else restarts:",
			q.kubectlOn("delete", "pod", plugin.Name))
	case plugin.Node == "":
		f.Fix = do("The plugin's pod waits for the scheduler. If it lacks room, move a pod off the node, which restarts " +
			"that pod. With the priority class system-node-critical, the plugin evicts one by itself.")
	case plugin.Ready.IsTrue():
		f.Summary = fmt.Sprintf("The node plugin runs on %s, and has not made the node ready for volumes.", node.Name)
		f.Fix = do("Restart it; mounted volumes stay mounted. If that does not help, read the logs of its containers "+
			"ebs-plugin and node-driver-registrar.", q.kubectlOn("delete", "pod", plugin.Name))
	default:
		f.Fix = do("Read its log. It needs IMDS or the Kubernetes API to learn of its node:",
			q.kubectl("logs", "-n", plugin.Namespace, plugin.Name.Name, "-c", cluster.DriverContainer))
	}
	if plugin != nil {
		f.Evidence = append(f.Evidence, q.health(plugin))
	}
	if slices.ContainsFunc(node.Taints, isStartupTaint) {
		f.Fix = f.Fix.then("Lift the start-up taint by hand only once the CSINode shows a count, or no limit will apply.")
	}
	return f
}

// health describes a pod of the driver.
func (v *view) health(pod *snapshot.Pod) string {
	switch {
	case pod.Ready.IsTrue():
		return fmt.Sprintf("Pod %s is ready.", pod.Name)
	case pod.Node == "":
		return cmp.Or(message{fmt.Sprintf("Pod %s has no node", pod.Name), pod.Scheduled.Message}.quote(),
			fmt.Sprintf("Pod %s has no node.", pod.Name))
	case pod.Trouble != "":
		return fmt.Sprintf("Pod %s is not ready: %s.", pod.Name, pod.Trouble)
	}
	return fmt.Sprintf("Pod %s is not ready.", pod.Name)
}
