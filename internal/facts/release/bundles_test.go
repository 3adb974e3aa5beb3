package release

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func TestWhichReleaseShipsWhich(t *testing.T) {
	for _, c := range []struct {
		of          func(Version) Version
		given, want string
	}{
		{DriverOfChart, "2.64.0", "1.64.0"}, {DriverOfChart, "2.28.1", "1.28.0"}, {DriverOfChart, "2.29.1", "1.29.1"},
		{DriverOfChart, "2.49.2", "1.49.1"}, {DriverOfChart, "2.50.4", "1.50.3"}, {DriverOfChart, "2.15.1", "1.14.1"},
		{DriverOfChart, "2.70.1", "1.70.1"},
		{ChartOfAddon, "v1.28.0-eksbuild.1", "2.28.1"}, {ChartOfAddon, "v1.11.2-eksbuild.1", "2.10.1"},
		{ChartOfAddon, "v1.46.0-eksbuild.1", "2.46.0"}, {ChartOfAddon, "v1.99.0-eksbuild.1", "2.64.0"},
		{DriverOfKops, "1.25.4", "1.8.0"}, {DriverOfKops, "1.21", ""}, {AutoscalerOfChart, "9.36.0", "1.29.0"},
	} {
		if got := c.of(Must(c.given)).String(); got != c.want {
			t.Errorf("%s ships %q, want %q", c.given, got, c.want)
		}
	}
}

func TestBackportsAreSpans(t *testing.T) {
	for version, want := range map[string]bool{"1.26.4": false, "1.26.5": true, "1.27.3": false, "1.28.0": false, "v1.28.1": true, "1.33": true} {
		if got := AutoscalerTemplateHasDriverZone.In(Must(version)); got != want {
			t.Errorf("%s: %t", version, got)
		}
	}
	if EKSCreatesDefaultClass.In(Version{}) {
		t.Error("an unstated version has a behaviour")
	}
}

func TestMultiAttach(t *testing.T) {
	for _, c := range []struct {
		volumeType string
		driver     Version
		want       verdict.Verdict
	}{
		{"io2", Version{}, verdict.Yes}, {"gp3", Must("1.67.0"), verdict.No},
		{"io1", Must("1.66.1"), verdict.No}, {"io1", Must("1.67.0"), verdict.Yes}, {"io1", Version{}, verdict.Maybe},
	} {
		if got := DriverMultiAttaches(c.volumeType, c.driver); got != c.want {
			t.Errorf("%s on driver %q: got %v, want %v", c.volumeType, c.driver, got, c.want)
		}
	}
}
