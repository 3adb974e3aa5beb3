package cluster

import (
	"fmt"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
)

func TestSettingsFindTheirDriver(t *testing.T) {
	shown := Cluster{Drivers: []Driver{{Installer: Addon, Version: release.Must("1.50.3"), Values: []ValuesFile{{}}}}}
	values := []ValuesFile{{}}
	for name, c := range map[string]struct {
		cluster  Cluster
		settings Settings
		want     string
	}{
		"nothing said":          {Cluster{}, Settings{Installer: Chart}, ""},
		"values alone":          {Cluster{}, Settings{Installer: Chart, Values: values}, "chart 2.64.0 with 1; "},
		"values for the add-on": {shown, Settings{Installer: Chart, Values: values}, "add-on 1.50.3 with 2; "},
		"version wins":          {shown, Settings{AddonVersion: release.Must("1.60.0")}, "add-on 1.60.0 with 1; "},
		"a chart beside it":     {shown, Settings{ChartVersion: release.Must("2.60.0")}, "chart 2.60.0 with 0; add-on 1.50.3 with 1; "},
		"kOps has no add-ons":   {Cluster{ByKops: true}, Settings{Installer: Addon, Installs: true}, "chart 2.64.0 with 0; "},
	} {
		c.cluster.Apply(c.settings)
		got := ""
		for _, driver := range c.cluster.Drivers {
			got += fmt.Sprintf("%s with %d; ", driver, len(driver.Values))
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
