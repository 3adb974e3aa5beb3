package check_test

import (
	"fmt"
	"testing"
)

func deletedVolume(at, driver, phase string) string {
	return fmt.Sprintf(`
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: v, deletionTimestamp: %s},
 spec: {csi: {driver: %s.csi.aws.com}, claimRef: {namespace: shop, name: data}}, status: {phase: %s}}
`, at, driver, phase)
}

func TestDeletedVolumes(t *testing.T) {
	const at = "2026-03-01T11:00:00Z"
	cases{
		"bound":            {scene{more: deletedVolume(at, "ebs", "Bound")}, "The volume of shop/data is Terminating"},
		"not deleted":      {scene{more: deletedVolume("null", "ebs", "Bound")}, silent},
		"after its claim":  {scene{more: deletedVolume(at, "ebs", "Released")}, silent},
		"another driver's": {scene{more: deletedVolume(at, "efs", "Bound")}, silent},
	}.judge(t, "volume-being-deleted")
}
