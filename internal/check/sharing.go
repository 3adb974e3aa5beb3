package check

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var rollingUpdateDeadlock = Rule{
	ID: "rolling-update-deadlock", Level: cluster.Warning, check: checkRollouts,
	Title:   "A Deployment's new pod waits for a volume that the old one keeps",
	Symptom: multiAttach,
	Why: "An EBS volume attaches to one node at a time. With up to three replicas, the default rolling update " +
		"starts the new pod and lets no old one go until that is ready. If the new pod lands on another node, " +
		"each waits for the other. It works whenever the two happen to share a node, so the fault can hide for months. " +
		"A claim for one node whose class is not in the input counts too, unless something shows other storage.",
	Fix: advise(restartsNothing.to("%s", setRecreate).but(shortOutage)),
}

const (
	setRecreate = "Set strategy.rollingUpdate to maxSurge: 0 and maxUnavailable: 1, or strategy.type to Recreate"
	shortOutage = "each rollout then has a short outage"
)

func checkRollouts(t *topology.Topology, out *output) {
	for _, w := range t.Workloads {
		keepsOld := keepsOldPods(w)
		if keepsOld.Verdict == verdict.No {
			continue
		}
		out.NotChecked(lacksSharedClaims(w))
		for _, claim := range w.Possible.Shared {
			stuck := keepsOld.And(shutsOut(t, claim, w))
			f := finding.Finding{
				Message: "can hang in a rolling update",
				Detail: fmt.Sprintf("Claim %q is for one node, and no old pod may go before the new one is ready. "+
					"On another node, the new pod waits for the volume for ever.", claim.Name),
			}
			if claim.Asks(corev1.ReadWriteOncePod) {
				f.Detail = fmt.Sprintf("Claim %q is for one pod, and no old pod may go before the new one is ready. "+
					"The new pod stays Pending for ever.", claim.Name)
			}
			f.Detail += ifNotEBS(claim)
			f.Fix = advise(replaceOldFirst(w).but(shortOutage))
			out.At(cluster.OfStrategy).CuredBy(strategyEdits(w)...).Judge(w.Object(), stuck, f, only("keeps old pods"))
			if stuck.Verdict == verdict.Yes {
				break
			}
		}
	}
}

// replaceOldFirst is the cure for a deadlock, in the terms of where the strategy is written.
func replaceOldFirst(w *topology.Workload) cure {
	isTyped := strings.Contains(w.Place.Address, "kubernetes_deployment")
	switch at := w.Origins.Of(cluster.OfStrategy); {
	case w.Chart.IsPublished:
		return replaceOldFirstByValues(w)
	case isTyped && w.Strategy.RollingUpdate != nil:
		return restartsNothing.to("In strategy's rolling_update, set max_surge = 0 and max_unavailable = 1")
	case isTyped:
		return restartsNothing.to(`In spec, set strategy { type = "Recreate" }`)
	case w.Strategy.RollingUpdate != nil:
		return restartsNothing.to("Set strategy.rollingUpdate to maxSurge: 0 and maxUnavailable: 1, " +
			"or remove it and set strategy.type to Recreate")
	case at.Line > 0 && at.File != w.Place.File && at.How != value.Patched:
		return restartsNothing.to("In %s, change RollingUpdate at that line to Recreate", at.File)
	}
	return restartsNothing.to("%s", setRecreate)
}

// strategyEdits prefer a rolling update without surge. Server-side apply refuses Recreate for a running Deployment,
// as that keeps the rollingUpdate that it was given by default.
func strategyEdits(w *topology.Workload) []cure {
	c, at := restartsNothing.to("%s", setRecreate).but(shortOutage), w.Origins.Of(cluster.OfStrategy)
	if w.Replicas > 1 {
		c.doubt = "its other replicas would keep the volume all the same"
	}
	oldFirst := treeOf(map[string]int{"maxSurge": 0, "maxUnavailable": 1}, "rollingUpdate")
	if w.Chart.IsPublished {
		if w.Chart.Strategy == "" {
			c = c.andThen(ifRecreateIsRefused(w))
		}
		return []cure{c.by(strategyInValues(w.Chart, oldFirst)...)}
	}
	inObject := c.by(change.SetFields{Of: w.Object(), Tree: value.Nest(oldFirst, "spec", "strategy"), Behind: []string{"type", "replicas", "selector"}})
	if at.Line == 0 || at.How == value.Templated || at.File == w.Place.File && at.How != value.Patched {
		return append([]cure{inObject}, inOverlay(c, w, inObject)...)
	}
	// An overlay or a chart's values have the strategy, or only its type.
	return []cure{
		c.by(change.SetBeside{At: at, Keys: []string{"type", "rollingUpdate"}, Tree: oldFirst}),
		c.by(change.Replace{At: at, Name: "the strategy", Old: "RollingUpdate", New: treeOf("Recreate")}).andThen(ifRecreateIsRefused(w)),
		inObject,
	}
}

func ifRecreateIsRefused(w *topology.Workload) string {
	return "If the apply is rejected for its rollingUpdate, patch Deployment " + w.Name +
		` first, with {"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}.`
}

// inOverlay makes an object's edit in the patch that sets its replicas, for where its base is shared.
func inOverlay(c cure, w *topology.Workload, inObject cure) []cure {
	at := w.Origins.Of(cluster.OfReplicas)
	if at.How != value.Patched {
		return nil
	}
	edit := inObject.edits[0].(change.SetFields)
	edit.Of.Place = edit.Of.Place.From(at)
	return []cure{c.by(edit)}
}

var claimSharedAcrossNodes = Rule{
	ID: "claim-shared-across-nodes", Level: cluster.Warning, check: checkSharedClaims,
	Title: "Pods on several nodes mount one EBS volume",
	Symptom: multiAttach + "\n" +
		"node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use",
	Why: "An EBS volume attaches to one node at a time, and the scheduler does not keep its pods together. " +
		"Every pod on another node hangs in ContainerCreating. Jobs and bare Pods are not counted, as they end. " +
		"A claim for one node whose class is not in the input counts too, unless something shows other storage.",
	Fix: advise(
		restartsPods.to("Keep the pods on one node with a required podAffinity on kubernetes.io/hostname").
			but("that node's loss stops them all"),
		copiesVolume.to("Give each pod a claim of its own, as a StatefulSet does, or share the files on EFS"),
	),
}

func checkSharedClaims(t *topology.Topology, out *output) {
	for _, w := range t.Workloads {
		if w.RunsForGood() && !w.IsOnePod() {
			out.NotChecked(lacksSharedClaims(w))
		}
	}
	for _, uses := range usesByClaim(t) {
		shared, workloads := uses[0].Claim, list.Map(uses, func(u use) *topology.Workload { return u.by })
		users, grounds := list.Map(workloads, describeUser), Grounds{}
		for _, w := range workloads {
			grounds.Add(measured(fmt.Sprintf("pods of %s %s", w.Kind, w.Name), w.Replicas))
		}
		f := finding.Finding{
			Message: "would be mounted on several nodes",
			Detail: fmt.Sprintf("It is mounted by %s, and nothing keeps those on one node. "+
				"The volume attaches to one, and pods elsewhere hang in ContainerCreating.", phrase.And(users)),
		}
		if shared.Asks(corev1.ReadWriteOncePod) {
			f.Message = "would be mounted by several pods"
			f.Detail = fmt.Sprintf("It is ReadWriteOncePod, and mounted by %s. All but one pod stay Pending.",
				phrase.And(users))
			f.Fix = advise(copiesVolume.to("Give each pod a claim of its own, as a StatefulSet does"))
			grounds.Add(only("for one pod"))
		}
		f.Detail += ifNotEBS(shared)
		if len(workloads) == 1 {
			f.SetAt = lineOf(placeOf(workloads[0].Place, workloads[0].Origins, cluster.OfReplicas))
		}
		out.At(cluster.OfAccessModes).Judge(shared.Object(), shutsOut(t, shared, workloads...), f, grounds)
	}
}

// lacksSharedClaims is nil where each claim that the workload names is judged, or known to be on other storage.
func lacksSharedClaims(w *topology.Workload) topology.Missing {
	if len(w.SharedClaims) > len(w.Possible.Shared) {
		return w.Unfollowed
	}
	return nil
}

func ifNotEBS(claim topology.Claim) string {
	if claim.IsEBS == verdict.Yes {
		return ""
	}
	return " Its class was not read, and is taken to be EBS."
}

func describeUser(w *topology.Workload) string {
	if w.MostReplicas > w.Replicas {
		return fmt.Sprintf("%s %q, which is scaled to up to %d replicas", w.Kind, w.Name, w.MostReplicas)
	}
	if w.Replicas > 1 {
		return fmt.Sprintf("%d replicas of %s %q", w.Replicas, w.Kind, w.Name)
	}
	return fmt.Sprintf("%s %q", w.Kind, w.Name)
}

// use is a long-running workload's mount of an EBS claim by name.
type use struct {
	topology.Claim
	by *topology.Workload
}

// usesByClaim leaves out the claims that only one pod mounts.
func usesByClaim(t *topology.Topology) [][]use {
	var all []use
	for _, w := range t.Workloads {
		if w.RunsForGood() && !w.Repeats {
			all = append(all, list.Map(w.Possible.Shared, func(claim topology.Claim) use { return use{claim, w} })...)
		}
	}
	return list.Where(list.Group(all, use.Object), func(uses []use) bool { return len(uses) > 1 || !uses[0].by.IsOnePod() })
}

// shutsOut tells whether a pod of these workloads can be kept from the claim because another of them has it.
func shutsOut(t *topology.Topology, claim topology.Claim, users ...*topology.Workload) topology.Answer {
	if claim.Asks(corev1.ReadWriteOncePod) {
		return topology.Yes
	}
	return claim.IsForOneNode().And(topology.Certain(!topology.ShareOneHost(users) && !leavesOneNode(t, users)))
}

// leavesOneNode tells whether no zone can have a second node that takes any of the workloads.
// A volume holds its pods to its zone, so they then meet on that node.
func leavesOneNode(t *topology.Topology, users []*topology.Workload) bool {
	if t.LacksNodes() != nil {
		return false
	}
	nodes := map[string]int{}
	for _, g := range t.VolumeGroups() {
		if !slices.ContainsFunc(users, func(w *topology.Workload) bool { return g.Takes(w.Placement) != verdict.No }) {
			continue
		}
		zones := g.Zones
		isDaemonSet := func(w *topology.Workload) bool { return w.Kind == cluster.DaemonSet }
		// A DaemonSet has a pod in every zone.
		if len(zones) == 0 || slices.ContainsFunc(users, isDaemonSet) {
			zones = []string{""}
		}
		for _, zone := range zones {
			nodes[zone] += g.MostNodes()
		}
	}
	for zone, count := range nodes {
		if count > 1 || zone != "" && count+nodes[""] > 1 {
			return false
		}
	}
	return true
}

// keepsOldPods tells whether a rollout of the workload starts a new pod while no old one may go.
func keepsOldPods(w *topology.Workload) topology.Answer {
	switch {
	case w.Kind != cluster.Deployment || w.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		return topology.No
	case cluster.IsUnknown(string(w.Strategy.Type)):
		return topology.UnsureOf(w.Object(), "its strategy is not known. Check again once it is.")
	}
	var written appsv1.RollingUpdateDeployment
	if w.Strategy.RollingUpdate != nil {
		written = *w.Strategy.RollingUpdate
	}
	scaled := func(value *intstr.IntOrString, roundUp bool) (int, error) {
		value = intstr.ValueOrDefault(value, intstr.FromString("25%"))
		return intstr.GetScaledValueFromIntOrPercent(value, w.Replicas, roundUp)
	}
	unavailable, unavailableErr := scaled(written.MaxUnavailable, false)
	surge, surgeErr := scaled(written.MaxSurge, true)
	if unavailableErr != nil || surgeErr != nil {
		return topology.UnsureOf(w.Object(), "maxSurge or maxUnavailable is neither a "+
			"number nor a percentage. Correct it.")
	}
	// Where both come to 0, Kubernetes lets one old pod go.
	return topology.Certain(unavailable == 0 && surge > 0)
}
