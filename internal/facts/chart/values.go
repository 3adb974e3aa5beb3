package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Values is a tree of Helm values, as encoding/json holds it with numbers as json.Number.
// Users may set any key, so this is where the program works on untyped data.
type Values map[string]any

// UserValues merges a driver's values as Helm merges several files: maps by key, all else replaced.
func UserValues(driver cluster.Driver) Values {
	merged := Values{}
	for _, file := range driver.Values {
		if next, ok := file.Root.Plain().(map[string]any); ok {
			merged = merge(merged, next, func(any) bool { return true })
		}
	}
	return merged
}

// merge lays top over base, changing neither. Where both have a key and not both a map, wins judges top's value.
func merge(base, top Values, wins func(any) bool) Values {
	merged := maps.Clone(base)
	if merged == nil {
		merged = Values{}
	}
	for key, value := range top {
		old, exists := merged[key]
		oldMap, wasMap := old.(map[string]any)
		if newMap, isMap := value.(map[string]any); isMap && wasMap {
			merged[key] = map[string]any(merge(oldMap, newMap, wins))
		} else if !exists || wins(value) {
			merged[key] = value
		}
	}
	return merged
}

// Effective is the chart's first merge: the user's values over its defaults. False wins and null deletes.
func Effective(driver cluster.Driver, user Values) Values {
	return merge(defaults(driver.ChartVersion()), user, func(any) bool { return true }).WithoutNulls()
}

// Inherit is the chart's second merge: an additionalDaemonSets entry over node.
// Before chart 2.67.1, false, 0, "", null and [] in the entry all lose to the parent. {} always does.
func Inherit(driver cluster.Driver, node, entry Values) Values {
	return merge(node, entry, func(value any) bool { return entriesOverwrite(driver) || truthy(value) }).WithoutNulls()
}

func entriesOverwrite(driver cluster.Driver) bool {
	if driver.Installer == cluster.Chart {
		return release.ChartEntriesOverwrite.In(driver.Installed())
	}
	return release.AddonEntriesOverwrite.In(driver.Installed())
}

// truthy is what a Helm template's "if" makes of a value.
func truthy(value any) bool {
	switch value := value.(type) {
	case bool:
		return value
	case string:
		return value != ""
	case json.Number:
		return value != "0"
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return false
}

// WithoutNulls returns a deep copy with no null in it.
func (v Values) WithoutNulls() Values {
	copied := make(Values, len(v))
	for key, value := range v {
		if value != nil {
			copied[key] = withoutNulls(value)
		}
	}
	return copied
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return map[string]any(Values(value).WithoutNulls())
	case []any:
		items := make([]any, 0, len(value))
		for _, item := range value {
			if item != nil {
				items = append(items, withoutNulls(item))
			}
		}
		return items
	}
	return value
}

// At returns the value at a path, or nil.
func (v Values) At(path ...string) any {
	if len(path) == 1 {
		return v[path[0]]
	}
	return v.Map(path[0]).At(path[1:]...)
}

// Map returns the map at a path, or nil.
func (v Values) Map(path ...string) Values {
	found, _ := v.At(path...).(map[string]any)
	return found
}

// List returns the list at a path, or nil.
func (v Values) List(path ...string) []any {
	found, _ := v.At(path...).([]any)
	return found
}

// On tells whether a template would take the value at a path as set.
func (v Values) On(path ...string) bool { return truthy(v.At(path...)) }

// Text returns the value at a path as a template would print it, or "".
func (v Values) Text(path ...string) string {
	if value := v.At(path...); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Keys returns the keys, sorted.
func (v Values) Keys() []string { return slices.Sorted(maps.Keys(v)) }

// Set puts a value at a path, making maps on the way. A Go value is stored as its JSON form.
func (v Values) Set(value any, path ...string) {
	if len(path) == 1 {
		v[path[0]] = plain(value)
		return
	}
	if v.Map(path[0]) == nil {
		v[path[0]] = map[string]any{}
	}
	v.Map(path[0]).Set(value, path[1:]...)
}
