package chart

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
)

// findIgnored reports the settings that are accepted and then have no effect.
func (r *renderer) findIgnored() {
	node := r.values.Map("node")
	r.findIgnoredIn(r.user.Map("node"), node, []string{"node"})
	if !release.ChartHasEntries.In(r.chart) {
		return
	}
	entries := r.user.Map(EntriesKey)
	for _, name := range entries.Keys() {
		path := []string{EntriesKey, name}
		r.findOverruled(entries.Map(name), node, path)
		r.findIgnoredIn(entries.Map(name), Inherit(r.driver, node, entries.Map(name)), path)
	}
}

func (r *renderer) findIgnoredIn(own, effective Values, path []string) {
	at := func(key string) []string { return append(slices.Clone(path), key) }
	for _, key := range []string{LimitKey, ReservedKey} {
		if own.Text(key) == "0" && !effective.On(key) {
			r.ignore(at(key), "is 0, which the chart drops",
				"The driver then counts for itself. Give a number above 0, or remove the key.")
		}
	}
	toleratesAll := effective.On("tolerateAllTaints") && !effective.isUnknown("tolerateAllTaints")
	isDefault := reflect.DeepEqual(own.At("tolerations"), defaults(r.chart).At("node", "tolerations"))
	if own.On("tolerations") && toleratesAll && !isDefault && !own.isUnknown("tolerations") {
		r.ignore(at("tolerations"), "has no effect while tolerateAllTaints is true",
			"The plugin tolerates every taint, which is the safe setting. Remove the list.")
	}
	if own.At("enableLinux") == false && !release.ChartCanDisableLinux.In(r.chart) {
		r.ignore(at("enableLinux"), "has no effect before chart "+release.ChartCanDisableLinux.Since().String(),
			"Upgrade, or remove the key.")
	}
}

// findOverruled reports an entry's empty values that lose to the parent's.
func (r *renderer) findOverruled(entry, parent Values, path []string) {
	for _, key := range entry.Keys() {
		at := append(slices.Clone(path), key)
		switch {
		case entry.On(key):
			r.findOverruled(entry.Map(key), parent.Map(key), at)
		case entriesOverwrite(r.driver) && entry.Map(key) == nil:
		case parent.On(key) && !parent.isUnknown(key):
			r.ignore(at, "cannot switch off or clear node."+strings.Join(at[2:], "."),
				`In an entry, {} loses to node's value. So do false, 0, null, "" and [] before driver 1.67.1. `+
					`Leave the setting off node, and set it in the entries that need it.`)
		}
	}
}
