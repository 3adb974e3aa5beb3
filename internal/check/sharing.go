package check

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var rollingUpdateDeadlock = Rule{
	ID: "rolling-update-deadlock", Level: cluster.Warning, check: checkRollouts,
	Title:   "A Deployment's new pod waits for a volume that the old one keeps",
	Symptom: multiAttach,
	Why: "An EBS volume attaches to one node at a time. With up to three replicas, the default rolling update " +
		"starts the new pod and lets no old one go until that is ready. If the new pod lands on another node, " +
		"each waits for the other. It works whenever the two happen to share a node, so the fault can hide for months.",
	Fix: advise(restartsNothing.to("Set strategy.type to Recreate, or set rollingUpdate to maxSurge: 0 and " +
		"maxUnavailable: 1").but("each rollout then has a short outage")),
}

func checkRollouts(t *topology.Topology, out *output) {
	for _, w := range t.Workloads {
		keepsOld := w.KeepsOldPods()
		if keepsOld.Verdict == verdict.No {
			continue
		}
		if len(w.SharedClaims) > len(w.Shared) {
			out.NotChecked(w.Unfollowed)
		}
		for _, claim := range w.Shared {
			stuck := keepsOld.And(t.ShutsOut(claim, w))
			f := finding.Finding{
				Message: "can hang in a rolling update",
				Detail: fmt.Sprintf("Claim %q is for one node, and no old pod may go before the new one is ready. "+
					"On another node, the new pod waits for the volume for ever.", claim.Name),
			}
			if claim.Asks(corev1.ReadWriteOncePod) {
				f.Detail = fmt.Sprintf("Claim %q is for one pod, and no old pod may go before the new one is ready. "+
					"The new pod stays Pending for ever.", claim.Name)
			}
			out.Judge(w.Object(), stuck, f, only("keeps old pods"))
			if stuck.Verdict == verdict.Yes {
				break
			}
		}
	}
}

var claimSharedAcrossNodes = Rule{
	ID: "claim-shared-across-nodes", Level: cluster.Warning, check: checkSharedClaims,
	Title: "Pods on several nodes mount one EBS volume",
	Symptom: multiAttach + "\n" +
		"node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use",
	Why: "An EBS volume attaches to one node at a time, and the scheduler does not keep its pods together. " +
		"Every pod on another node hangs in ContainerCreating. Jobs and bare Pods are not counted, as they end.",
	Fix: advise(
		restartsPods.to("Keep the pods on one node with a required podAffinity on kubernetes.io/hostname").
			but("that node's loss stops them all"),
		copiesVolume.to("Give each pod a claim of its own, as a StatefulSet does, or share the files on EFS"),
	),
}

func checkSharedClaims(t *topology.Topology, out *output) {
	for _, w := range t.Workloads {
		if w.RunsForGood() && len(w.SharedClaims) > len(w.Shared) && (w.Replicas > 1 || w.Kind == cluster.DaemonSet) {
			out.NotChecked(w.Unfollowed)
		}
	}
	for _, shared := range t.SharedClaims() {
		users := make([]string, len(shared.Users))
		grounds := Grounds{}
		for i, w := range shared.Users {
			grounds.Add(measured(fmt.Sprintf("pods of %s %s", w.Kind, w.Name), w.Replicas))
			users[i] = describeUser(w)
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
		out.Judge(shared.Object(), t.ShutsOut(shared.Claim, shared.Users...), f, grounds)
	}
}

func describeUser(w *topology.Workload) string {
	if w.Replicas > 1 {
		return fmt.Sprintf("%d replicas of %s %q", w.Replicas, w.Kind, w.Name)
	}
	return fmt.Sprintf("%s %q", w.Kind, w.Name)
}

var accessModeUnsupported = Rule{
	ID: "access-mode-unsupported", Level: cluster.Warning, check: checkAccessModes,
	Title: "A claim asks for an EBS volume that several nodes share",
	Symptom: "rpc error: code = InvalidArgument desc = Volume capabilities not supported\n" +
		"Volume capabilities MULTI_NODE_MULTI_WRITER not supported. Only AccessModes[ReadWriteOnce] supported.",
	Why: "EBS has no shared file system. The driver takes ReadWriteMany only for an io2 volume with volumeMode " +
		"Block, or from driver 1.67 for such an io1 volume. It never takes ReadOnlyMany.",
	Fix: advise(needsClaim.to("Ask for ReadWriteOnce with a claim for each pod, or share the files on EFS")),
}

func checkAccessModes(t *topology.Topology, out *output) {
	for _, claim := range t.Claims {
		mode, refused := t.RefusedMode(claim)
		f := finding.Finding{
			Message: fmt.Sprintf("asks for %s, which EBS does not give", mode),
			Detail:  "The driver would refuse it, and its pods would never start.",
		}
		kind := "mode"
		if mode == corev1.ReadWriteMany && claim.Block {
			f.Message = "asks for ReadWriteMany on a type other than io2"
			f.Fix = advise(needsClaim.to("Use a class with the type io2, or ask for ReadWriteOnce"))
			kind = "block mode"
		}
		out.Judge(claim.Object(), refused, f, because(kind, mode))
	}
}
