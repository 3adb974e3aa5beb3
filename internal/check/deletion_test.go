package check_test

import "testing"

func TestDeletedVolumes(t *testing.T) {
	volume := func(metadata, driver, phase string) scene {
		return scene{more: "\n---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: v" + metadata + "}, spec: {csi: {driver: " +
			driver + "}, claimRef: {namespace: shop, name: data}}, status: {phase: " + phase + "}}\n"}
	}
	const deleted = ", deletionTimestamp: 2026-03-01T11:00:00Z"
	cases{
		"bound":            {volume(deleted, "ebs.csi.aws.com", "Bound"), "The volume of shop/data is Terminating"},
		"not deleted":      {volume(", deletionTimestamp: null", "ebs.csi.aws.com", "Bound"), silent},
		"after its claim":  {volume(deleted, "ebs.csi.aws.com", "Released"), silent},
		"another driver's": {volume(deleted, "efs.csi.aws.com", "Bound"), silent},
	}.judge(t, "volume-being-deleted")
}
