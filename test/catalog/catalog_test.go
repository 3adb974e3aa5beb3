//go:build e2e

// Package catalog_test compares the embedded catalog and counts with the tables of the EBS CSI driver and the VPC CNI.
// It reads the modules in modules.txt as source, since their newest releases need a newer Go than ours to compile.
package catalog_test

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// reasons maps why the catalog differs from a table to the types for which it does.
type reasons map[string][]string

// explain fails for a difference without a reason, and for a reason without a difference.
func (r reasons) explain(t *testing.T, differences map[string]string) {
	t.Helper()
	for reason, names := range r {
		for _, name := range names {
			if _, differs := differences[name]; !differs {
				t.Errorf("%s no longer differs; take it out from under %q", name, reason)
			}
			delete(differences, name)
		}
	}
	for name, difference := range differences {
		t.Errorf("%s differs for no known reason: %s", name, difference)
	}
}

// differences compares the figures that two functions give for each type of the catalog.
func differences(ours, theirs func(catalog.InstanceType) string) map[string]string {
	found := map[string]string{}
	for _, row := range catalog.Embedded().All() {
		if ours(row) != theirs(row) {
			found[row.Name] = fmt.Sprintf("ours %q, theirs %q", ours(row), theirs(row))
		}
	}
	return found
}

func missing(names []string) map[string]string {
	found := map[string]string{}
	for _, name := range names {
		if _, err := catalog.Embedded().Lookup(name); err != nil {
			found[name] = "the catalog lacks it"
		}
	}
	return found
}

// driver holds the tables of one release.
type driver struct {
	xen, limits, dedicated map[string]ast.Expr
	xenSlots, otherSlots   int
}

func readDriver(t *testing.T, version string) driver {
	t.Helper()
	code := parse(t, harness.DriverModule, version, "pkg/cloud/limits/volume_limits.go")
	tables := parse(t, harness.DriverModule, version, "pkg/cloud/limits/volume_limits_table.go")
	defaults := code.returnedNumbers("GetVolumeLimits")
	if len(defaults) != 2 {
		t.Fatalf("GetVolumeLimits has changed its form: it returns %v", defaults)
	}
	return driver{
		xen: tables.table(t, "nonNitroInstanceTypes"), limits: tables.table(t, "volumeLimits"),
		dedicated: code.table(t, "dedicatedInstances"), xenSlots: defaults[0], otherSlots: defaults[1],
	}
}

func (d driver) count(name string) release.Count {
	switch {
	case d.xen[name] != nil:
		return release.Count{Slots: d.xenSlots}
	case d.limits[name] == nil:
		return release.Count{Slots: d.otherSlots, SubtractsInterfaces: true}
	}
	limit := elements(d.limits[name])
	shared := literal(limit[1]) == "shared" && d.dedicated[name] == nil
	return release.Count{Slots: number(limit[0]), SubtractsInterfaces: shared}
}

func TestCountsAreThoseOfEachRelease(t *testing.T) {
	for _, version := range harness.VersionsOf(t, harness.DriverModule) {
		t.Run(version, func(t *testing.T) {
			theirs := readDriver(t, version)
			reasons{}.explain(t, differences(
				func(row catalog.InstanceType) string {
					return fmt.Sprint(release.CountOf(row.Name, release.Must(version)))
				},
				func(row catalog.InstanceType) string { return fmt.Sprint(theirs.count(row.Name)) }))
		})
	}
}

func TestTheCatalogAgreesWithTheNewestDriver(t *testing.T) {
	theirs := readDriver(t, release.NewestCounted.String())
	driverReasons.explain(t, differences(
		func(row catalog.InstanceType) string {
			return fmt.Sprint(release.Count{Slots: row.Slots, SubtractsInterfaces: row.Kind == catalog.Shared})
		},
		func(row catalog.InstanceType) string { return fmt.Sprint(theirs.count(row.Name)) }))
	reasons{}.explain(t, missing(slices.Collect(maps.Keys(theirs.limits))))
	reasons{}.explain(t, differences(
		func(row catalog.InstanceType) string {
			reported := catalog.InstanceType{Name: row.Name, Kind: catalog.Shared}
			return fmt.Sprint("corrected: ", reported.Corrected().Kind == catalog.Dedicated)
		},
		func(row catalog.InstanceType) string {
			return fmt.Sprint("corrected: ", theirs.dedicated[row.Name] != nil)
		}))
}

func TestTheCatalogAgreesWithTheCNI(t *testing.T) {
	const format = "%d interfaces of %d addresses, %d cards, Xen %t"
	file := parse(t, cniModule, harness.VersionsOf(t, cniModule)[0], "pkg/vpc/vpc_ip_resource_limit.go")
	table := file.table(t, "instanceNetworkingLimits")
	reasons{}.explain(t, differences(
		func(row catalog.InstanceType) string {
			return fmt.Sprintf(format, row.MaxENIs, row.IPv4PerENI, row.NetworkCards, row.Kind == catalog.Xen)
		},
		func(row catalog.InstanceType) string {
			if table[row.Name] == nil {
				return "no row"
			}
			theirs := entries(table[row.Name])
			return fmt.Sprintf(format, number(theirs["ENILimit"]), number(theirs["IPv4Limit"]),
				len(elements(theirs["NetworkCards"])), literal(theirs["HypervisorType"]) == "xen")
		}))
	missingReasons.explain(t, missing(slices.Collect(maps.Keys(table))))
}
