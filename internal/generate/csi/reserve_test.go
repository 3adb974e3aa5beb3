package csi_test

import (
	"fmt"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
)

func TestTheReserveIsSafeOnEveryRelease(t *testing.T) {
	for _, name := range []string{"p5.48xlarge", "trn2.48xlarge", "p3.2xlarge", "f1.2xlarge", "g5.12xlarge", "m5.large"} {
		row, err := catalog.Embedded().Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		for minor := 28; minor <= 69; minor++ {
			driver := addonAt(fmt.Sprintf("v1.%d.0", minor))
			_, rendered := generate(t, clusterOf(t, driver, nil, group("a", name)), csi.Options{Strategy: csi.Reserved})
			reserved, _ := rendered.Plugins[0].FixedReserve()
			advertised, safe := attach.AdvertisedBy(driver.Version, row, reserved), attach.Node{Type: row}.Safe().Limit
			if advertised > safe {
				t.Errorf("%s on %s: a reserve of %d leaves %d, where %d are safe", driver, name, reserved, advertised, safe)
			}
		}
	}
}
