// Package karpenter knows which labels Karpenter gives an instance type, and which types a NodePool launches.
package karpenter

import (
	"strconv"
	"strings"
	"sync"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const prefix = "karpenter.k8s.aws/instance-"

type labeller func(*catalog.InstanceType) (value string, has verdict.Verdict)

var labellers = map[string]labeller{
	corev1.LabelInstanceTypeStable: name,
	corev1.LabelInstanceType:       name,
	corev1.LabelArchStable:         architecture,
	"beta.kubernetes.io/arch":      architecture,

	prefix + "category":        category,
	prefix + "generation":      generation,
	prefix + "hypervisor":      hypervisor,
	prefix + "capability-flex": flex,
	prefix + "family":          universal(func(t *catalog.InstanceType) string { return t.Family() }),
	prefix + "size":            universal(func(t *catalog.InstanceType) string { return t.Size() }),
	prefix + "cpu":             universal(func(t *catalog.InstanceType) string { return figure(t.VCPUs) }),
	prefix + "memory":          universal(func(t *catalog.InstanceType) string { return figure(t.MemoryMiB) }),

	prefix + "cpu-manufacturer":  hardware(func(h *catalog.Hardware) string { return h.CPUMaker }),
	prefix + "ebs-bandwidth":     hardware(func(h *catalog.Hardware) string { return figure(h.EBSMbps) }),
	prefix + "local-nvme":        hardware(func(h *catalog.Hardware) string { return figure(h.LocalNVMeGB) }),
	prefix + "network-bandwidth": networkBandwidth,
	prefix + "cpu-sustained-clock-speed-mhz": hardware(func(h *catalog.Hardware) string {
		return numeral(h.ClockMHz)
	}),
	prefix + "encryption-in-transit-supported": hardware(func(h *catalog.Hardware) string {
		return strconv.FormatBool(h.EncryptsInTransit)
	}),

	prefix + "gpu-manufacturer":         hardware(func(h *catalog.Hardware) string { return h.GPU.Maker }),
	prefix + "gpu-name":                 hardware(func(h *catalog.Hardware) string { return h.GPU.Name }),
	prefix + "gpu-count":                hardware(func(h *catalog.Hardware) string { return count(h.GPU) }),
	prefix + "gpu-memory":               hardware(func(h *catalog.Hardware) string { return figure(h.GPUMemoryMiB) }),
	prefix + "accelerator-manufacturer": hardware(func(h *catalog.Hardware) string { return h.Accelerator.Maker }),
	prefix + "accelerator-name":         hardware(func(h *catalog.Hardware) string { return h.Accelerator.Name }),
	prefix + "accelerator-count":        hardware(func(h *catalog.Hardware) string { return count(h.Accelerator) }),
}

// IsTypeLabel tells whether a label's value follows from the instance type. The tenancy does not, for all its name.
func IsTypeLabel(key string) bool {
	_, known := labellers[key]
	hasPrefix := strings.HasPrefix(key, prefix) && key != prefix+"tenancy"
	return known || key == "karpenter.k8s.aws/nitro-sandbox" || hasPrefix
}

// Label returns the value that Karpenter gives a label on nodes of the type, and whether they have the label.
// The answer is maybe where the catalog cannot tell, and for any label that does not follow from the type.
func Label(t *catalog.InstanceType, key string) (value string, has verdict.Verdict) {
	label, known := labellers[key]
	if !known || t.Name == "" {
		return "", verdict.Maybe
	}
	return label(t)
}

// stated is for a label that every node has, so that an empty value is one that the catalog lacks.
func stated(value string) (string, verdict.Verdict) {
	if value == "" {
		return "", verdict.Maybe
	}
	return value, verdict.Yes
}

func universal(read func(*catalog.InstanceType) string) labeller {
	return func(t *catalog.InstanceType) (string, verdict.Verdict) { return stated(read(t)) }
}

// hardware is for a label that a node lacks when the value is empty.
func hardware(read func(*catalog.Hardware) string) labeller {
	return func(t *catalog.InstanceType) (string, verdict.Verdict) {
		if t.Hardware == nil {
			return "", verdict.Maybe
		}
		value := read(t.Hardware)
		return value, verdict.Of(value != "")
	}
}

func name(t *catalog.InstanceType) (string, verdict.Verdict) { return t.Name, verdict.Yes }

func architecture(t *catalog.InstanceType) (string, verdict.Verdict) {
	return stated(string(t.Architecture))
}

func flex(t *catalog.InstanceType) (string, verdict.Verdict) {
	return strconv.FormatBool(strings.Contains(t.Family(), "-flex")), verdict.Yes
}

func hypervisor(t *catalog.InstanceType) (string, verdict.Verdict) {
	switch {
	case t.Kind == catalog.Xen:
		return "xen", verdict.Yes
	case isMetal(t):
		return "", verdict.Yes
	}
	return "nitro", verdict.Yes
}

func isMetal(t *catalog.InstanceType) bool { return strings.HasPrefix(t.Size(), "metal") }

func networkBandwidth(t *catalog.InstanceType) (string, verdict.Verdict) {
	if t.Hardware == nil {
		return "", verdict.Maybe
	}
	return stated(figure(t.Hardware.NetworkMbps))
}

func category(t *catalog.InstanceType) (string, verdict.Verdict) {
	letters, digits := splitFamily(t.Family())
	return letters, verdict.Of(digits != "")
}

func generation(t *catalog.InstanceType) (string, verdict.Verdict) {
	_, digits := splitFamily(t.Family())
	return digits, verdict.Of(digits != "")
}

// splitFamily reads m and 5 from m5d, and u and 1 from u-6tb1.
func splitFamily(family string) (letters, digits string) {
	rest := strings.TrimLeftFunc(family, unicode.IsLetter)
	letters = strings.TrimSuffix(family, rest)
	if strings.HasPrefix(rest, "-") {
		_, rest, _ = strings.Cut(rest, "tb")
	}
	return letters, strings.TrimSuffix(rest, strings.TrimLeftFunc(rest, unicode.IsDigit))
}

func count(devices catalog.Devices) string {
	if devices.Name == "" {
		return ""
	}
	return numeral(devices.Count)
}

// figure is numeral, but empty for 0.
func figure(number int) string {
	if number == 0 {
		return ""
	}
	return numeral(number)
}

// numeral is strconv.Itoa without an allocation for the catalog's figures: Label is called millions of times.
func numeral(number int) string {
	if text, ok := numerals()[number]; ok {
		return text
	}
	return strconv.Itoa(number)
}

var numerals = sync.OnceValue(func() map[int]string {
	texts := map[int]string{}
	for _, t := range catalog.Embedded().All() {
		numbers := []int{t.VCPUs, t.MemoryMiB}
		if h := t.Hardware; h != nil {
			numbers = append(numbers, h.ClockMHz, h.EBSMbps, h.NetworkMbps, h.LocalNVMeGB, h.GPUMemoryMiB)
		}
		for _, number := range numbers {
			texts[number] = strconv.Itoa(number)
		}
	}
	return texts
})
