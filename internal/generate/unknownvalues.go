package generate

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// While an element of values is unknown, the rules see only keys that the release lacks. What is here finds the
// further faults that need not wait for apply, when other resources would have changed already.

func (r *clusterRun) hasOnlyValuesUnknown() bool {
	return !r.root.known("values", sensitiveValues) && r.root.known("addon_version", "chart_version")
}

// lastValues returns the driver with the elements of values that follow the last unknown one, and so win over it.
func (r *clusterRun) lastValues() cluster.Driver {
	var last []argument
	for _, list := range []argument{r.root.at("values"), r.root.at(sensitiveValues)} {
		for _, item := range r.items(list) {
			last = append(last, item)
			if item.isUnknown() {
				last = nil
			}
		}
		if list.isUnknown() {
			last = nil
		}
	}
	driver := r.cluster.Driver()
	driver.ValuesUnknown = false
	driver.Values = slices.DeleteFunc(slices.Clone(driver.Values), func(file cluster.ValuesFile) bool {
		return !slices.ContainsFunc(last, func(item argument) bool { return item.path.String() == file.Place.Source() })
	})
	return driver
}

// generatedFromLastValues is for the add-on, which fixes much in values. It is nil where the unknown part may
// mend a fault.
func (r *clusterRun) generatedFromLastValues(types catalog.Catalog) *cluster.Driver {
	c := *r.trial.Cluster
	c.Drivers = []cluster.Driver{r.lastValues()}
	result, err := csi.Generate(&c, types, r.options)
	if err != nil {
		return nil
	}
	driver, err := result.Install(c.Driver())
	if err != nil {
		return nil
	}
	return &driver
}
