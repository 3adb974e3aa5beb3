package check

import (
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var controllerUnschedulable = Rule{
	ID: "controller-unschedulable", Level: cluster.Error, check: checkControllerFits, quotesValues: true,
	Title: "The nodes there at the start cannot take every replica of the controller",
	Symptom: "0/2 nodes are available: 1 node(s) didn't match pod topology spread constraints, " +
		"1 node(s) had untolerated taint(s).\n" +
		"timed out waiting for external-attacher of ebs.csi.aws.com CSI driver to attach volume\n" +
		"waiting for EKS Add-On create: timeout while waiting for state to become 'ACTIVE' (last state: 'DEGRADED')",
	Why: "The controller creates and attaches every volume. It tolerates only CriticalAddonsOnly " +
		"and NoExecute taints, and no longer those once a list of your own replaces the default. " +
		"A tainted node still counts as an empty domain for spreading, " +
		"which is why kOps 1.24 to 1.27 leaves the second replica Pending on a cluster with one worker.",
	Fix: advise(
		restartsController.to("Let the controller tolerate the taint, or make its spreading or anti-affinity soft").
			but("it shares nodes that were set aside, or its replicas share one"),
		addsNodes.to("Start with another untainted node"),
	),
}

func checkControllerFits(t *topology.Topology, out *output) {
	switch shortfall, runs := t.ControllerRuns(); runs.Verdict {
	case verdict.Maybe:
		out.NotChecked(runs.Missing)
	case verdict.No:
		f, obstacle := whyUnscheduled(shortfall)
		if t.Driver.Installer == cluster.ByKops {
			f.Fix = kopsAdvice(t.Cluster.Versions.Kops, shortfall.Replicas)
		}
		grounds := measured("replicas pending for "+obstacle, shortfall.Replicas-shortfall.Placed)
		if shortfall.Placed == 0 {
			grounds.Add(only("no replica"))
		}
		out.Report(t.Driver.ControllerObject(), f, grounds)
	}
}

func whyUnscheduled(s topology.Shortfall) (f finding.Finding, obstacle string) {
	switch {
	case s.Hosts == 0:
		f.Detail = "No group starts with a node."
		f.Fix = advise(addsNodes.to("Give one group a desired size of at least 1"))
		obstacle = "nodes"
	case s.Selected == 0:
		f.Detail = "Its nodeSelector and affinity match no node that is there at the start."
		f.Fix = advise(restartsController.to("Widen them"), addsNodes.to("Start a Linux group that they match"))
		obstacle = "selectors"
	case s.Open == 0:
		f.Detail = fmt.Sprintf("Every node there at the start has a taint that it does not tolerate, such as %s of %q.",
			describeTaints(s.Taints), s.Tainted.Subject())
		f.Fix = advise(
			restartsController.to("Put a toleration in controller.tolerations, and repeat the chart's defaults there").
				but("it runs on nodes that were set aside"),
			addsNodes.to("Add an untainted group"),
		)
		obstacle = "taints"
	default:
		f.Detail = fmt.Sprintf("Its required anti-affinity or hard spreading leaves no more room on the %s open to "+
			"it. A tainted node counts as an empty spreading domain.", phrase.Count(s.Open, "node"))
		f.Fix = advise(
			restartsController.to("Set nodeTaintsPolicy: Honor, make the constraint soft, or lower "+
				"controller.replicaCount").but("one node's loss may stop every replica"),
			addsNodes.to("Add a node that takes it"),
		)
		obstacle = "spreading"
	}
	if s.Placed == 0 {
		f.Message = "would have no node to run on"
		f.Detail += " No volume would be created or attached."
	} else {
		f.Message = fmt.Sprintf("would run %d of its %d replicas", s.Placed, s.Replicas)
		f.Detail += " The rest would stay Pending, and the installation would never become healthy."
	}
	return f, obstacle
}

func kopsAdvice(kops release.Version, replicas int) string {
	cures := []cure{addsNodes.to("Add an untainted worker")}
	if cured := release.KopsAlwaysRunsTwoOnWorkers[0].Until; replicas > 1 && !kops.AtLeast(cured) {
		cures = append(cures, replacesNodes.to("Upgrade to kOps %s, "+
			"which runs one replica unless there are several control-plane groups", cured))
	}
	return advise(cures...)
}
