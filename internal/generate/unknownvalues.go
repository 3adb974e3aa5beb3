package generate

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// While an element of values is unknown, the rules see only keys that the release lacks. What is here finds the
// further faults that need not wait for apply, when other resources would have changed already.

const (
	limitTooHigh  = "attach-limit-too-high"
	limitConflict = "attach-limit-conflict"
)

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

// findingsUnder returns what some rules find with another driver, and has not been shown yet.
func (r *clusterRun) findingsUnder(
	driver cluster.Driver, types catalog.Catalog, rules ...string,
) []finding.Finding {
	c := *r.cluster
	c.Drivers = []cluster.Driver{driver}
	found, _ := check.Run(check.Input{Cluster: &c, Catalog: types, Levels: r.levels}) // the whole run has passed
	return slices.DeleteFunc(r.ignores.unaccepted(r.printable(found).Findings), func(f finding.Finding) bool {
		isShown := slices.ContainsFunc(r.diagnostics, func(shown finding.Finding) bool {
			return shown.Rule == f.Rule && shown.Object.Name == f.Object.Name
		})
		return isShown || !slices.Contains(rules, f.Rule)
	})
}

// warnOfLastValues is for the check, whose values are installed as they are.
func (r *clusterRun) warnOfLastValues(types catalog.Catalog) {
	if !r.hasOnlyValuesUnknown() || !r.runsRules() {
		return
	}
	for _, f := range r.findingsUnder(r.lastValues(), types, finding.ValuesInvalid, limitConflict, limitTooHigh) {
		// The unknown part cannot change the limit, but it could keep that plugin off the group.
		if f.Rule == limitTooHigh {
			f.Severity = cluster.Warning
			f.Detail += " This holds unless the values that are not known yet give those nodes another plugin."
		}
		r.show(f)
	}
}

// warnOfOverrides is for the add-on, which mends much in values and passes limit_overrides on as they are.
func (r *clusterRun) warnOfOverrides(types catalog.Catalog) {
	if !r.hasOnlyValuesUnknown() || !r.runsRules() {
		return
	}
	c := *r.cluster
	c.Drivers = []cluster.Driver{r.lastValues()}
	result, err := csi.Generate(&c, types, r.options)
	if err != nil {
		return // the unknown part may mend it
	}
	if driver, err := result.Install(c.Driver()); err == nil {
		rules := []string{finding.ValuesInvalid}
		if len(r.options.Overrides) > 0 {
			rules = append(rules, limitTooHigh)
		}
		r.show(r.findingsUnder(driver, types, rules...)...)
	}
}
