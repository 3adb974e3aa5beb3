package check

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var restoreKeyDenied = Rule{
	ID: "restore-key-denied", Level: cluster.Warning, check: checkRestoreKeys,
	Title: "Velero may not use the KMS key of the volumes that it backs up",
	Symptom: `AttachVolume.Attach failed for volume "pvc-0a1b2c3d", after a restore that is Completed: ` +
		"InvalidVolume.NotFound",
	Why: "With a VolumeSnapshotLocation, Velero asks EC2 for snapshots and volumes with its own role. A backup needs " +
		"no key, and a restore does. EC2 accepts the request and then deletes the volume, so the restore reports " +
		"success and leaves none (velero issue 3145). The rule reads Velero's Helm release or its manifests. It is " +
		"silent where Velero uses CSI snapshots, copies files, or has its credentials in a secret.",
	Fix: advise(restartsNothing.to("Allow Velero's role kms:CreateGrant and kms:ReEncrypt* on the key").but(usesKey)) +
		thenTryRestore,
}

const thenTryRestore = " If you rely on these backups, then try restoring only their claims and volumes, into " +
	"another namespace. A restored pod could write to what the original uses."

func checkRestoreKeys(t *topology.Topology, out *output) {
	if !t.Cluster.HasSnapshotLocation {
		return
	}
	for _, class := range t.ClassesInPlay() {
		for _, velero := range t.Cluster.Veleros {
			checkRestoreKeyOf(t, class, velero, out.At(cluster.OfParameter("kmsKeyId"), cluster.OfParameter("encrypted")))
		}
	}
}

func checkRestoreKeyOf(t *topology.Topology, class cluster.Class, velero cluster.Velero, out *output) {
	reference, whose := keyOf(t, class)
	if reference == "" {
		return
	}
	key, identities := iam.KeyNamed(t.Cluster.Access.Keys, reference, t.Region()), t.IdentitiesOf(velero.Account)
	unseen := topology.MissingFor(class.Object(), "its KMS key or Velero's role is not in the input. "+
		"Check the code that makes both too, or try a restore.")
	if key == nil || len(identities) == 0 {
		out.NotChecked(unseen)
		return
	}
	lacks := func(topology.Identity) topology.Missing { return unseen }
	mayUse, f, grounds := mayAnyUseKey(t, key, identities, iam.RestoreActions, lacks)
	f.Message = "has volumes that Velero could not restore, for want of the key " + key.Name + whose
	f.Detail += " Backups succeed, and a restore would report success and leave no volume."
	f.Fix += thenTryRestore
	f.SetAt = lineOf(velero.Place)
	out.Judge(class.Object(), mayUse.Not(), f, grounds)
}
