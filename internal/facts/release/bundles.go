package release

import (
	"fmt"
	"slices"
	"strings"
)

// pair says which release of one product another one ships.
type pair struct{ outer, inner Version }

func pairs(written ...string) []pair {
	table := make([]pair, len(written))
	for i, text := range written {
		outer, inner, _ := strings.Cut(text, "=")
		table[i] = pair{Must(outer), Must(inner)}
	}
	return table
}

// last returns the last pair that has been reached, or the zero pair.
func last(table []pair, reached func(pair) bool) pair {
	for _, p := range slices.Backward(table) {
		if reached(p) {
			return p
		}
	}
	return pair{}
}

func shippedBy(table []pair, outer Version) pair {
	return last(table, func(p pair) bool { return outer.AtLeast(p.outer) })
}

func (p pair) regular() bool {
	return p.outer.Known() && withMajor(p.outer, 1).String() == p.inner.String()
}

func withMajor(v Version, major int) Version {
	return Must(fmt.Sprintf("%d.%d.%d", major, v.parsed.Minor(), v.parsed.Patch()))
}

// DriverOfChart returns the driver release that a chart installs.
func DriverOfChart(chart Version) Version {
	p := shippedBy(chartsAndDrivers, chart)
	if p.regular() {
		return withMajor(chart, 1)
	}
	return p.inner
}

// ChartOfAddon returns the chart that an EKS add-on, which is numbered as its driver, behaves like.
func ChartOfAddon(addon Version) Version {
	if addon.After(NewestAddon) {
		return NewestChart
	}
	p := last(chartsAndDrivers, func(p pair) bool { return addon.AtLeast(p.inner) })
	switch {
	case p.regular():
		return withMajor(addon, 2)
	case p.outer.Known():
		return p.outer
	}
	return ChartIsModelled.Since()
}

// DriverOfKops returns the driver that kOps installs by default, if that is known.
func DriverOfKops(kops Version) Version { return shippedBy(kopsDrivers, kops).inner }

// AutoscalerOfChart returns the default image of the autoscaler's chart, if that is known.
func AutoscalerOfChart(chart Version) Version { return shippedBy(autoscalerCharts, chart).inner }
