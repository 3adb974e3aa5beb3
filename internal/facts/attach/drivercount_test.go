package attach

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
)

func TestDriverSlotsFollowTheRelease(t *testing.T) {
	for _, c := range []struct {
		name, driver string
		slots        int
		// ends is the next release without a slot too many.
		ends string
	}{
		{"p5.48xlarge", "1.39.0", 11, ""},
		{"p5.48xlarge", "v1.47.0-eksbuild.1", 128, "1.49.0"},
		{"p5.48xlarge", "1.49.0", 64, ""},
		{"trn2.48xlarge", "1.48.0", 128, "1.49.0"},
		{"p3.2xlarge", "1.58.0", 39, ""},
		{"p3.2xlarge", "1.60.0", 27, ""},
		{"g4dn.xlarge", "1.33.0", 26, "1.34.0"},
		{"m5.large", "1.10.0", 27, ""},
		{"m5.large", "1.50.2", 28, "1.50.3"},
		{"r9g.large", "1.64.0", 27, ""},
		{"r9g.large", "1.67.0", 32, ""},
	} {
		t.Run(c.name+" in "+c.driver, func(t *testing.T) {
			row, driver := typed(t, c.name, Node{}).Type, release.Must(c.driver)
			if got := SlotsCountedBy(driver, row); got != c.slots {
				t.Errorf("%d slots, want %d", got, c.slots)
			}
			if got := OvercountEnds(row, driver).String(); Overcount(row, driver) > 0 && got != c.ends {
				t.Errorf("ends with %q, want %q", got, c.ends)
			}
		})
	}
}

func TestAnUnknownReleaseCountsNoFewerThanAny(t *testing.T) {
	for _, row := range catalog.Embedded().All() {
		unknown := SlotsCountedBy(release.Version{}, row)
		for _, driver := range []string{"1.28.0", "1.33.0", "1.41.0", "1.48.0", "1.49.0", "1.58.0", "1.64.0", "1.99.0"} {
			if known := SlotsCountedBy(release.Must(driver), row); known > unknown || known == 0 {
				t.Errorf("%s: %d slots in %s, and %d in an unknown release", row.Name, known, driver, unknown)
			}
		}
	}
}

func TestTheDriverDoesNotKnowOfCorrectedAndAddedTypes(t *testing.T) {
	corrected := catalog.InstanceType{Name: "m5.large", Slots: 20}
	added := catalog.InstanceType{Name: "z9.large", Slots: 64}
	if got := SlotsCountedBy(release.NewestAddon, corrected); got != 27 {
		t.Errorf("a corrected type has %d", got)
	}
	if got := SlotsCountedBy(release.NewestAddon, added); got != 27 {
		t.Errorf("an added type has %d", got)
	}
	if got := SlotsCountedBy(release.Must("1.99.0"), added); got != 64 {
		t.Errorf("an added type has %d in a release that may know it", got)
	}
}
