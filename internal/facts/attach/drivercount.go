package attach

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
)

// SlotsCountedBy is the number that a release of the driver starts from when it counts for itself.
// For a release that is unknown, or newer than the tables, it is the most that the release could count.
func SlotsCountedBy(driver release.Version, t catalog.InstanceType) int {
	switch {
	case !driver.Known():
		most := t.Slots
		for _, turn := range release.RecountsOf(t.Name) {
			most = max(most, release.CountOf(t.Name, turn).Slots)
		}
		return most
	case driver.After(release.NewestCounted):
		return max(t.Slots, release.CountOf(t.Name, driver).Slots)
	}
	return release.CountOf(t.Name, driver).Slots
}

// AdvertisedBy is what a release of the driver reports while one network interface is attached, if it sets aside
// this many slots for system volumes. It never reports less than 1, as 0 would mean no limit.
func AdvertisedBy(driver release.Version, t catalog.InstanceType, reserved int) int {
	return max(SlotsCountedBy(driver, t)-reserved, 1)
}

// Advertised is AdvertisedBy for the newest add-on.
func Advertised(t catalog.InstanceType, reserved int) int {
	return AdvertisedBy(release.NewestAddon, t, reserved)
}

// Overcount is how many slots a known release of the driver sees that the type does not have.
func Overcount(t catalog.InstanceType, driver release.Version) int {
	return max(release.CountOf(t.Name, driver).Slots-t.Slots, 0)
}

// OvercountEnds returns the next release that sees no slot too many on the type. It is unknown if there is none.
func OvercountEnds(t catalog.InstanceType, driver release.Version) release.Version {
	for _, turn := range release.RecountsOf(t.Name) {
		if turn.After(driver) && Overcount(t, turn) == 0 {
			return turn
		}
	}
	return release.Version{}
}
