//go:build e2e

package aws_test

import (
	"path/filepath"
	"testing"
)

func TestReleasesInAPlanGoToTheirProvidersCluster(t *testing.T) {
	w := newWorkspace(t, filepath.Join("testdata", "two-clusters"))
	quietPlan(t, w)
	want := map[string]string{
		"blue": "helm_release.driver", "green": "module.driver.helm_release.this", "elsewhere": "helm_release.elsewhere",
	}
	clusters := examineAll(t, w.Run("show", "-json", "tfplan"))
	if len(clusters) != len(want) {
		t.Errorf("got %d clusters", len(clusters))
	}
	for _, c := range clusters {
		if len(c.Drivers) != 1 || c.Drivers[0].Place.Address != want[c.Name] {
			t.Errorf("%q has the drivers %v", c.Name, c.Drivers)
		}
	}
}
