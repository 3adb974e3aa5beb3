package cluster

import (
	"fmt"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

func TestAssemble(t *testing.T) {
	with := func(name, group string) Cluster { return Cluster{Name: name, Groups: []Group{{Name: group}}} }
	class, unread := Cluster{Classes: []Class{{}}}, Cluster{Gaps: []Gap{{Reason: "unread"}}}
	for name, c := range map[string]struct {
		parts []Cluster
		// want gives each cluster as name:groups/classes/gaps, with a ~ if it is partial.
		want string
	}{
		"nothing":                   {nil, ""},
		"two files of one cluster":  {[]Cluster{with("a", "x"), class, with("a", "y")}, "a:2/1/0 "},
		"one name, defined twice":   {[]Cluster{with("a", "x"), with("a", "x")}, "a:1/0/0 a:1/0/0 "},
		"a class of either cluster": {[]Cluster{with("a", "x"), with("b", "x"), class}, "a:1/0/0 b:1/0/0 :0/1/1 "},
		"a pool of either cluster":  {[]Cluster{with("a", "x"), with("b", "x"), with("", "p")}, "~a:1/0/0 ~b:1/0/0 :1/0/1 "},
		"a gap is not lost":         {[]Cluster{with("a", "x"), with("b", "x"), unread}, "a:1/0/1 b:1/0/0 "},
	} {
		got := ""
		for _, one := range Assemble(c.parts) {
			if one.Hidden() == gap.Groups {
				got += "~"
			}
			got += fmt.Sprintf("%s:%d/%d/%d ", one.Name, len(one.Groups), len(one.Classes), len(Listed(one.Gaps)))
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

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
