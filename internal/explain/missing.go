package explain

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var volumeBeingDeleted = &Cause{
	ID: "volume-being-deleted", Title: "The PersistentVolume is being deleted", stages: unscheduled | starting,
	find: findDeletedVolume,
}

func findDeletedVolume(q *inquiry) *Finding {
	refused, isRefused := q.failureWith("is marked for deletion")
	for _, m := range q.mounts {
		isDeleted := m.Volume != nil && m.Volume.Deleted || m.Volume == nil && isRefused && refused.Name == m.Name
		needsAttaching := q.stage == unscheduled ||
			slices.ContainsFunc(q.unattached(), func(other mount) bool { return other.Name == m.Name })
		if m.Claim == nil || !isDeleted || !needsAttaching && !m.Claim.Deleted {
			continue
		}
		f := &Finding{
			Inferred: q.stage == starting && !isRefused && !q.Shows(snapshot.Attachments),
			Summary: "The PersistentVolume was deleted while it was bound, so no node can attach it. " +
				"Its data is still there, but under the policy Delete it is destroyed when the claim goes.",
			Evidence: []string{fmt.Sprintf("%s is bound to %s, which is Terminating.", m, m.Claim.Volume), refused.quote()},
		}
		last := "Create it again. The claim is Lost in between and then binds to the same volume, and no pod restarts:"
		if m.Claim.Deleted {
			last = "Create it again. The claim is being deleted too, so stop no pod yet, and then ask again:"
		} else {
			f.Fix = q.keepVolume(m)
		}
		volume, file := "pv/"+m.Claim.Volume, phrase.ShellPath("pv-"+m.Claim.Volume+".yaml")
		f.Fix = f.Fix.then("Keep the claim. A deletion cannot be taken back, so save the PersistentVolume and let it go:",
			q.kubectl("get", volume, "-o", "yaml")+" > "+file+" && "+
				q.kubectl("patch", volume, "--type=merge", "-p", `{"metadata":{"finalizers":null}}`),
		).then(last, q.kubectl("create", "-f")+" "+file)
		return f
	}
	return nil
}

var volumeMissing = &Cause{
	ID: "volume-missing", Title: "The volume or its claim is gone", stages: unscheduled | starting,
	find:    findMissingVolume,
	restsOn: []snapshot.Kind{snapshot.Volumes},
}

func findMissingVolume(q *inquiry) *Finding {
	if f := q.claimsBeingDeleted(); f != nil {
		return f
	}
	for _, m := range q.mounts {
		if f := q.missingInKubernetes(m); f != nil {
			return f
		}
	}
	for _, m := range q.bound() {
		if q.isGoneFromEC2(m) {
			return q.goneFromEC2(m, fmt.Sprintf("%s is not among the volumes of EC2 in %s.", m, q.EC2.Region))
		}
	}
	if f, found := q.failureWith("InvalidVolume.NotFound"); found && !f.isUnbound() && q.diskOf(f.mount) == nil {
		return q.goneFromEC2(f.mount, f.quote())
	}
	return nil
}

// claimsBeingDeleted takes them all at once, as stopping a pod lets go of all. Every fix begins by keeping their data.
func (q *inquiry) claimsBeingDeleted() *Finding {
	deleted := list.Where(q.mounts, func(m mount) bool { return m.Claim != nil && m.Claim.Deleted })
	if len(deleted) == 0 {
		return nil
	}
	f := &Finding{Summary: "The claim is being deleted, so no new pod may use it.", stops: q.holdersOf(deleted...)}
	var describe, check []string
	for _, m := range deleted {
		f.Evidence = append(f.Evidence, m.String()+" is Terminating.")
		describe = append(describe, q.kubectlOn("describe", "pvc", m.Claim.Name))
		check = append(check, q.kubectlOn("get", "pvc", m.Claim.Name))
	}
	f.Evidence = append(f.Evidence, q.schedulerSays().quote())
	if len(f.stops) > 0 {
		f.Fix = Fix{q.deletePods("Only then delete the pods that still hold the claim. "+
			"They are down until it is back.", f.stops...)}
	} else {
		f.Fix = do("No pod in sight holds the claim. If it stays, see which finalizer keeps it:", describe...)
	}
	if !slices.ContainsFunc(deleted, mount.isDoomed) {
		f.Fix = f.Fix.then("It has no volume. Once it is gone, create it again.")
		return f
	}
	f.Fix = f.Fix.then(createClaimAgain+" It needs no volumeName. Check that it has the same volume as before:", check...)
	return f
}

// missingInKubernetes wants a second witness for an absence, since an object may have come between two lists.
func (q *inquiry) missingInKubernetes(m mount) *Finding {
	said := q.schedulerSays()
	rebind, earlier := q.bindEarlierVolume(m)
	switch {
	case m.Claim == nil && m.Volume == nil && said.has(fmt.Sprintf("persistentvolumeclaim %q not found", m.Name)):
		f := &Finding{
			Summary: "The pod mounts a claim that does not exist.", Evidence: append(earlier, said.quote()),
			Fix: rebind.then("Create the claim."),
		}
		if rebind == nil {
			f.Fix = do("Correct the claim's name in the workload, or create the claim. A new claim starts empty, " +
				"unless its volumeName names a retained PersistentVolume whose claimRef you have removed.")
		}
		return f
	case m.Claim == nil:
		return nil
	case rebind != nil && m.Class == nil && q.Shows(snapshot.Classes):
		return &Finding{
			Summary:  "The claim was made again, and its old volume still belongs to the earlier one.",
			Evidence: append(earlier, m.String()+" is Pending, and has no storage class that exists."),
			Fix:      rebind.then("Only if the pod is meant to start empty: give the claim a class that exists instead."),
		}
	case m.Volume != nil:
		return q.boundAmiss(m)
	case m.Claim.Phase == corev1.ClaimLost,
		m.Claim.Volume != "" && q.Shows(snapshot.Volumes) && said.has("non-existent", "not found", "unbound"):
		return &Finding{
			Summary:  "The claim is bound to a PersistentVolume that no longer exists.",
			Evidence: []string{fmt.Sprintf("%s is %s, and names %s.", m, m.Claim.Phase, m.Claim.Volume), said.quote()},
			Fix: do("Keep the claim. Find its EBS volume, or else restore a snapshot, and see that no other cluster "+
				"has it attached. Set VOLUME_ID and ZONE to its id and zone.",
				q.ec2("describe-volumes", "--filters",
					"Name=tag:kubernetes.io/created-for/pv/name,Values="+m.Claim.Volume),
			).then("Create the PersistentVolume again. The claim binds to it, and nothing restarts:", q.createVolume(m)).
				withVariables(true),
		}
	}
	return nil
}

// boundAmiss is for a claim that names a volume which does not name it.
func (q *inquiry) boundAmiss(m mount) *Finding {
	volume, isLost := m.Volume, m.Claim.Phase == corev1.ClaimLost
	if !isLost && (m.Claim.Phase != corev1.ClaimPending || volume.ClaimUID == "" || volume.ClaimUID == m.Claim.UID) {
		return nil
	}
	f := &Finding{
		Summary: "The claim names a PersistentVolume that does not belong to it.",
		Evidence: []string{fmt.Sprintf("%s is %s, and names %s, whose claimRef is for another claim, %s.",
			m, m.Claim.Phase, volume.Name, volume.Claim)},
	}
	const bind = "If that is the data that the pod needs, set Retain and put this claim in the volume's claimRef. " +
		"Nothing restarts:"
	switch {
	case volume.Released:
		f.Fix = do(bind, q.bindAgain(m, volume.Name, corev1.VolumeReleased)...)
	case volume.ClaimUID == "":
		f.Fix = do(bind, q.bindAgain(m, volume.Name, corev1.VolumeAvailable)...)
	case volume.ClaimUID == m.Claim.UID:
		return nil // the binder has yet to see it
	default:
		f.Fix = do("Leave the volume and its claimRef alone, as the other claim uses it. Give this pod a claim of its " +
			"own, empty or from a snapshot.")
	}
	return f
}

// youngRestore is how long after a restore a missing volume is taken never to have been made.
const youngRestore = 24 * time.Hour

func (q *inquiry) goneFromEC2(m mount, evidence string) *Finding {
	// What this region and account lack may be another cluster's volume.
	f := &Finding{Summary: "The EBS volume no longer exists.", Evidence: []string{evidence}, Fix: q.keepVolume(m)}
	if volume := m.Volume; volume != nil && volume.Restore != "" && q.age(volume.Created) < youngRestore {
		f.Summary = "Velero has restored the PersistentVolume, and EC2 has no such volume here."
		f.Evidence = append(f.Evidence, fmt.Sprintf("The restore %s wrote %s %s ago.",
			volume.Restore, volume.Name, Span(q.age(volume.Created))))
		f.Fix = f.Fix.then("Keep the backup and its snapshots. EC2 drops a new volume if Velero's role may not use " +
			"its KMS key: allow that role kms:CreateGrant, kms:Decrypt, kms:ReEncrypt* and " +
			"kms:GenerateDataKeyWithoutPlaintext. The id may also be the original's, in another region or account. " +
			"Then make a volume from the backup's snapshot, in the same zone, and set VOLUME_ID to its id.")
	} else {
		f.Fix = f.Fix.then("Look for it in the Recycle Bin, and in your other regions and accounts. If it comes back " +
			"under its id, the pod starts by itself. Otherwise make a volume from a snapshot, in the same zone, and " +
			"set VOLUME_ID to its id. What was written after the snapshot is lost. " +
			"Only if the data may be lost altogether, make an empty volume.")
	}
	f.Fix = append(f.Fix, q.moveClaim(m, theVolumeID, "")...)
	f.stops = q.holdersOf(m)
	return f
}

func (v *view) isGoneFromEC2(m mount) bool {
	if v.EC2 == nil {
		return false
	}
	disk, asked := v.EC2.Volumes[m.Volume.ID]
	return asked && (disk == nil || disk.State == "deleting" || disk.State == "deleted")
}
