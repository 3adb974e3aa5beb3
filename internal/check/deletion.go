package check

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var volumeBeingDeleted = Rule{
	ID: "volume-being-deleted", Level: cluster.Warning, check: checkDeletedVolumes,
	Title:   "A PersistentVolume was deleted while it was bound",
	Symptom: `AttachVolume.Attach failed for volume "pvc-1" : PersistentVolume "pvc-1" is marked for deletion`,
	Why: "It stays Terminating for as long as its claim exists, and its pod keeps running. But no node can attach it " +
		"again, so the pod hangs when it next moves. Under the policy Delete, its data goes with the claim.",
	Fix: advise(restartsNothing.to("Keep the claim. First set the volume's persistentVolumeReclaimPolicy to Retain. " +
		"Then save it with `kubectl get pv NAME -o yaml`, remove its finalizers, and create it again from that file")),
}

func checkDeletedVolumes(t *topology.Topology, out *output) {
	for _, volume := range t.Volumes {
		if volume.Doomed {
			out.At(cluster.OfDeletion).Report(volume.Object(), finding.Finding{
				Message: "would not attach again, having been deleted",
				Detail: "The volume of " + volume.Label() + " is Terminating. Its pod runs until it next moves, and then " +
					"hangs. Under the policy Delete, deleting the claim destroys the data.",
			}, because("is", "deleted"))
		}
	}
}
