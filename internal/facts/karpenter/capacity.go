package karpenter

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// EFA is the resource by which a pod asks for Elastic Fabric Adapters.
const EFA corev1.ResourceName = "vpc.amazonaws.com/efa"

// FurtherEFAs is how many interfaces beside the first a node gets when a pod that asks for EFA makes Karpenter
// launch it: all that the type has, one on each network card. The EC2NodeClass's networkInterfaces replace them.
func FurtherEFAs(t *catalog.InstanceType) int {
	if t.Hardware == nil {
		return max(t.NetworkCards-1, 0)
	}
	return max(t.Hardware.EFAs-1, 0)
}

// deviceCounts gives the capacity that Karpenter reckons with for each kind of device.
var deviceCounts = map[corev1.ResourceName]func(*catalog.Hardware) int{
	"nvidia.com/gpu":            func(h *catalog.Hardware) int { return madeBy("nvidia", h.GPU) },
	"amd.com/gpu":               func(h *catalog.Hardware) int { return madeBy("amd", h.GPU) },
	"habana.ai/gaudi":           func(h *catalog.Hardware) int { return madeBy("habana", h.GPU) },
	"aws.amazon.com/neuron":     func(h *catalog.Hardware) int { return madeBy("aws", h.Accelerator) },
	"aws.amazon.com/neuroncore": func(h *catalog.Hardware) int { return h.NeuronCores },
	EFA:                         func(h *catalog.Hardware) int { return h.EFAs },
}

func madeBy(maker string, devices catalog.Devices) int {
	if devices.Maker != maker {
		return 0
	}
	return devices.Count
}

// Capacity returns what one node of the type counts against a pool's limit, where the catalog tells.
func Capacity(t *catalog.InstanceType, name corev1.ResourceName) (amount int64, isKnown bool) {
	switch count, isDevice := deviceCounts[name]; {
	case isDevice && t.Hardware != nil:
		return int64(count(t.Hardware)), true
	case name == corev1.ResourceCPU && t.VCPUs > 0:
		return int64(t.VCPUs), true
	case name == corev1.ResourceMemory && t.MemoryMiB > 0:
		return UsableMemory(t), true
	case name == "nodes":
		return 1, true
	}
	return 0, false
}

// mostBranchENIs is the most of vpc.amazonaws.com/pod-eni that any type has.
const mostBranchENIs = 120

// staysWithin tells whether one node of the type fits a pool's limit. Karpenter passes over a type that does not.
func staysWithin(t *catalog.InstanceType, name corev1.ResourceName, limit *resource.Quantity) verdict.Verdict {
	fits := func(capacity int64) verdict.Verdict {
		if limit == nil {
			return max(verdict.Of(capacity == 0), verdict.Maybe)
		}
		return verdict.Of(limit.CmpInt64(capacity) >= 0)
	}
	_, isDevice := deviceCounts[name]
	switch capacity, isKnown := Capacity(t, name); {
	case isKnown:
		return fits(capacity)
	case isDevice, name == corev1.ResourceCPU, name == corev1.ResourceMemory:
		return verdict.Maybe
	case name == corev1.ResourcePods:
		// The EC2NodeClass may set a lower max pods.
		return max(fits(int64(attach.Node{Type: *t}.Pods())), verdict.Maybe)
	case name == "vpc.amazonaws.com/pod-eni":
		return max(fits(mostBranchENIs), verdict.Maybe)
	}
	return verdict.Yes
}

// UsableMemory is in bytes, after what Karpenter by default leaves to the hypervisor.
func UsableMemory(t *catalog.InstanceType) int64 {
	const (
		overhead      = 0.075
		armReserveMiB = 64
		bytesPerMiB   = 1 << 20
	)
	mebibytes := t.MemoryMiB
	if t.Architecture == catalog.ARM64 {
		mebibytes -= armReserveMiB
	}
	mebibytes -= int(math.Ceil(float64(mebibytes) * overhead))
	return int64(mebibytes) * bytesPerMiB
}
