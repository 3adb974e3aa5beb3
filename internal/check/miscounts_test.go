package check_test

import (
	"fmt"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestMiscountsFollowTheRelease(t *testing.T) {
	const p5, p3 = "instanceType: p5.48xlarge", "instanceType: p3.2xlarge"
	reserving := func(slots int) string { return fmt.Sprintf("node: {reservedVolumeAttachments: %d}", slots) }
	untagged := func(c *cluster.Cluster) { c.Drivers[0] = cluster.Driver{Installer: cluster.ByKops} }
	cases{
		"twice the slots":     {scene{addon: "v1.47.0", group: p5}, "127 volumes on p5.48xlarge, where the safe limit is 63"},
		"its cure":            {scene{addon: "v1.47.0", group: p5}, "Upgrade to driver 1.49.0"},
		"cured":               {scene{addon: "v1.49.0", group: p5}, silent},
		"a cure for all":      {scene{addon: "v1.47.0", group: "instanceTypes: [p5.48xlarge, m5.large]"}, "driver 1.49.2"},
		"a small reserve":     {scene{addon: "v1.58.0", group: p3, values: reserving(2)}, "37 volumes on p3.2xlarge"},
		"a sufficient one":    {scene{addon: "v1.58.0", group: p3, values: reserving(14)}, silent},
		"one too many":        {scene{addon: "v1.50.2", group: "instanceType: m5.large"}, "driver 1.50.3"},
		"before the table":    {scene{addon: "v1.21.0", group: "instanceType: i4i.large"}, "counts slots that these nodes lack"},
		"an unstated release": {scene{group: p5, change: untagged}, notChecked + "version of kOps"},
	}.judge(t, "driver-miscounts")
	cases{"a miscount is no drift": {scene{addon: "v1.47.0", group: p5}, silent}}.judge(t, "attach-count-drifts")
}
