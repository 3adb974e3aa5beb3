// Package catalog_test compares the embedded catalog with the tables of the EBS CSI driver and the VPC CNI.
// It is a module of its own, to keep those two out of the provider's dependencies.
//
// Set AWS_VPC_K8S_CNI_LOG_FILE=stderr to run it: merely importing the CNI opens a log file under /host.
package catalog_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/amazon-vpc-cni-k8s/pkg/vpc"
	"github.com/kubernetes-sigs/aws-ebs-csi-driver/pkg/cloud/limits"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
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

func driverSlots(row catalog.InstanceType) string {
	slots, _ := limits.GetVolumeLimits(row.Name)
	return fmt.Sprint(slots)
}

func TestSlotsAgreeWithTheDriver(t *testing.T) {
	slotReasons.explain(t, differences(func(row catalog.InstanceType) string { return fmt.Sprint(row.Slots) }, driverSlots))
}

func TestDriverSlotsAreTheDrivers(t *testing.T) {
	driverSlotReasons.explain(t, differences(func(row catalog.InstanceType) string { return fmt.Sprint(attach.DriverSlots(row)) }, driverSlots))
}

func TestKindsAgreeWithTheDriver(t *testing.T) {
	kindReasons.explain(t, differences(func(row catalog.InstanceType) string {
		if row.Kind == catalog.Xen {
			return string(catalog.Dedicated) // the driver has no third kind
		}
		return string(row.Kind)
	}, func(row catalog.InstanceType) string {
		_, kind := limits.GetVolumeLimits(row.Name)
		return kind
	}))
}

func TestCorrectionsAreTheDrivers(t *testing.T) {
	for _, row := range catalog.Embedded().All() {
		reported := catalog.InstanceType{Name: row.Name, Kind: catalog.Shared}
		if _, kind := limits.GetVolumeLimits(row.Name); reported.Corrected().Kind == catalog.Dedicated && kind != string(catalog.Dedicated) {
			t.Errorf("%s is corrected to dedicated, but the driver has it as %s", row.Name, kind)
		}
	}
}

func TestNetworkAgreesWithTheCNI(t *testing.T) {
	const format = "%d interfaces of %d addresses, %d cards, Xen %t"
	reasons{}.explain(t, differences(func(row catalog.InstanceType) string {
		return fmt.Sprintf(format, row.MaxENIs, row.IPv4PerENI, row.NetworkCards, row.Kind == catalog.Xen)
	}, func(row catalog.InstanceType) string {
		theirs, known := vpc.GetInstance(row.Name)
		if !known {
			return "no row"
		}
		return fmt.Sprintf(format, theirs.ENILimit, theirs.IPv4Limit, len(theirs.NetworkCards), theirs.HypervisorType == "xen")
	}))
}

func TestEveryTypeOfTheDriverHasARow(t *testing.T) {
	reasons{}.explain(t, missing(limits.KnownInstanceTypes()))
}

func TestEveryTypeOfTheCNIHasARow(t *testing.T) {
	// The CNI's package cannot list its types, but a file of its module does.
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/aws/amazon-vpc-cni-k8s").Output()
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "misc", "eni-max-pods.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for line := range strings.Lines(string(text)) {
		if name, _, ok := strings.Cut(line, " "); ok && !strings.HasPrefix(name, "#") {
			names = append(names, name)
		}
	}
	if !slices.Contains(names, "m5.large") {
		t.Fatalf("the list has changed its form: %.200s", text)
	}
	missingReasons.explain(t, missing(names))
}
