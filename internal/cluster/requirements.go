package cluster

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
)

const karpenterTypeLabel = "karpenter.k8s.aws/instance-"

// Karpenter reads a category and a generation from the family: m and 5 from m5d, u and 1 from u-6tb1.
var familyScheme = regexp.MustCompile(`^([a-z]+)(?:-\d+tb)?(\d+)`)

// The labels that follow from a catalog row.
var catalogLabels = []string{
	corev1.LabelInstanceTypeStable, corev1.LabelInstanceType, corev1.LabelArchStable, "beta.kubernetes.io/arch",
	karpenterTypeLabel + "category", karpenterTypeLabel + "generation", karpenterTypeLabel + "family",
	karpenterTypeLabel + "size", karpenterTypeLabel + "cpu", karpenterTypeLabel + "memory", karpenterTypeLabel + "hypervisor",
}

func (g *Group) typeLabels(row catalog.InstanceType) map[string]string {
	labels := map[string]string{corev1.LabelInstanceTypeStable: row.Name, corev1.LabelInstanceType: row.Name}
	if row.Architecture != "" {
		labels[corev1.LabelArchStable] = string(row.Architecture)
		labels["beta.kubernetes.io/arch"] = string(row.Architecture)
	}
	if g.Manager != Karpenter {
		return labels
	}
	if parts := familyScheme.FindStringSubmatch(row.Family()); parts != nil {
		labels[karpenterTypeLabel+"category"], labels[karpenterTypeLabel+"generation"] = parts[1], parts[2]
	}
	labels[karpenterTypeLabel+"family"], labels[karpenterTypeLabel+"size"] = row.Family(), row.Size()
	if row.VCPUs > 0 {
		labels[karpenterTypeLabel+"cpu"], labels[karpenterTypeLabel+"memory"] = strconv.Itoa(row.VCPUs), strconv.Itoa(row.MemoryMiB)
	}
	hypervisor := "nitro"
	if row.Kind == catalog.Xen {
		hypervisor = "xen"
	} else if strings.HasPrefix(row.Size(), "metal") {
		hypervisor = ""
	}
	labels[karpenterTypeLabel+"hypervisor"] = hypervisor
	return labels
}

func (g *Group) resolveTypes(types catalog.Catalog) ([]catalog.InstanceType, error) {
	var rows []catalog.InstanceType
	for _, name := range g.InstanceTypes {
		row, err := types.Lookup(name)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	if g.Manager != Karpenter || g.Unknown.Has(Types) {
		return rows, nil
	}
	if len(rows) == 0 {
		// Karpenter has no image for Macs.
		rows = slices.DeleteFunc(types.All(), func(row catalog.InstanceType) bool { return strings.HasPrefix(row.Name, "mac") })
	}
	return slices.DeleteFunc(rows, func(row catalog.InstanceType) bool {
		if wanted := g.Image.Architecture; wanted != "" && row.Architecture != "" && row.Architecture != wanted {
			return true
		}
		for key, value := range g.typeLabels(row) {
			if !g.allows(key, value) {
				return true
			}
		}
		return false
	}), nil
}

// allows tells whether the requirements let a node have this label.
func (g *Group) allows(key, value string) bool {
	for _, requirement := range g.Requirements {
		if requirement.Key == key && !satisfies(value, requirement) {
			return false
		}
	}
	return true
}

// Comparisons are Karpenter's operators on numbers. It has two more than Kubernetes.
var Comparisons = map[corev1.NodeSelectorOperator]func(value, bound int) bool{
	"Gt": func(value, bound int) bool { return value > bound }, "Gte": func(value, bound int) bool { return value >= bound },
	"Lt": func(value, bound int) bool { return value < bound }, "Lte": func(value, bound int) bool { return value <= bound },
}

func satisfies(value string, requirement corev1.NodeSelectorRequirement) bool {
	if compare, ok := Comparisons[requirement.Operator]; ok {
		number, err := strconv.Atoi(value)
		bound, _ := strconv.Atoi(strings.Join(requirement.Values, ""))
		return err == nil && compare(number, bound)
	}
	switch requirement.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(requirement.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(requirement.Values, value)
	}
	return requirement.Operator == corev1.NodeSelectorOpExists
}

// requiredLabels returns the labels for which the requirements leave one value.
func (g *Group) requiredLabels() map[string]string {
	labels := map[string]string{NodePoolLabel: g.Name}
	for _, requirement := range g.Requirements {
		if requirement.Operator == corev1.NodeSelectorOpIn && len(requirement.Values) == 1 {
			labels[requirement.Key] = requirement.Values[0]
		}
	}
	return labels
}

func (g *Group) mayChoose(key string) bool {
	return slices.ContainsFunc(g.Requirements, func(requirement corev1.NodeSelectorRequirement) bool {
		return requirement.Key == key && requirement.Operator != corev1.NodeSelectorOpDoesNotExist
	})
}

// UnresolvedRequirements lists the requirements on facts that the catalog lacks, such as GPUs.
// With any, the group's nodes include types that Karpenter would leave out.
func (g *Group) UnresolvedRequirements() []string {
	var keys []string
	for _, requirement := range g.Requirements {
		if strings.HasPrefix(requirement.Key, karpenterTypeLabel) && !slices.Contains(catalogLabels, requirement.Key) {
			keys = append(keys, requirement.Key)
		}
	}
	return keys
}

// MayBeIn tells whether the group's zones are unknown and could include this one.
func (g *Group) MayBeIn(zone string) bool {
	return g.Unknown.Has(Zones) && !slices.ContainsFunc(ZoneLabels, func(key string) bool { return !g.allows(key, zone) })
}
