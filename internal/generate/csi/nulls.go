package csi

import (
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// mapsWithDefaults are the keys under which the chart has default maps, which only a null can delete.
var mapsWithDefaults = []string{
	"resources", "affinity", "securityContext", "containerSecurityContext", "updateStrategy",
}

func hasDefaultMap(key string) bool { return slices.Contains(mapsWithDefaults, key) }

// replaceNulls returns the values without nulls, which the add-on's schema rejects.
// A null deletes a default, so false or an empty list stands in where that does the same.
func (g *generator) replaceNulls(user chart.Values) chart.Values {
	values := user.WithoutNulls()
	defaults := chart.Effective(g.driver, nil)
	var lost []string
	for _, path := range nullPaths(user, nil) {
		switch {
		case defaults.At(path...) == true:
			values.Set(false, path...)
		case len(defaults.List(path...)) > 0 && path[len(path)-1] == "tolerations":
			values.Set([]any{}, path...)
		case path[0] != chart.EntriesKey && slices.ContainsFunc(path, hasDefaultMap):
			lost = append(lost, strings.Join(path, "."))
		}
	}
	if len(lost) > 0 {
		g.notify(finding.NullDropped.About(g.driver.Object(),
			"has a null at "+phrase.And(lost)+", which is left out of configuration_values",
			"The output holds no nulls, because the EKS add-on rejects them, "+
				"so the chart's default stays in force there.",
			"Remove the null, or give the value that you want in place of the default."))
	}
	return values
}

func nullPaths(values chart.Values, path []string) [][]string {
	var paths [][]string
	for _, key := range values.Keys() {
		at := append(slices.Clone(path), key)
		if values[key] == nil {
			paths = append(paths, at)
		}
		paths = append(paths, nullPaths(values.Map(key), at)...)
	}
	return paths
}
