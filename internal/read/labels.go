package read

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/gitops"
)

// label tells apart the units that do not go to one cluster.
func label(units []*unit, isOneCluster bool) {
	if !isOneCluster {
		labelBy(units, "layout", layoutNames(units))
	}
	labelBy(units, "destination", func(u *unit) string { return u.destination })
	if !isOneCluster {
		labelBy(units, "folder", clusterFolders(units))
	}
	labelRivals(units)
	if !isOneCluster {
		labelByClusterName(units)
		joinSpellings(units)
	}
}

// labelByClusterName puts a cluster that is called prod or shop-prod into the variant prod alone.
func labelByClusterName(units []*unit) {
	for _, u := range units {
		if len(u.names) != 1 || len(u.label) > 0 || u.path == "" {
			continue
		}
		words := append(strings.Split(u.names[0], "-"), u.names[0])
		matches := map[string]bool{}
		for _, other := range units {
			if len(other.label) > 0 && len(other.names) == 0 && slices.Contains(words, other.label[0]) {
				matches[other.label[0]] = true
			}
		}
		if len(matches) == 1 {
			u.label = slices.Collect(maps.Keys(matches))
		}
	}
}

// labelBy adds to labels the names that a function gives, if it gives several to the units that hold something.
func labelBy(units []*unit, family string, nameOf func(*unit) string) {
	names := map[string]bool{}
	for _, u := range units {
		if name := nameOf(u); name != "" && !u.isEmpty() {
			names[name] = true
		}
	}
	for _, u := range units {
		if name := nameOf(u); len(names) > 1 && names[name] {
			u.label = append(u.label, name)
			u.family = family
		}
	}
}

// layoutNames names units by their folder under clusters/ or the like.
func layoutNames(units []*unit) func(*unit) string {
	type twin struct {
		above, name string
		isTerraform bool
	}
	// In accounts/ID/clusters/NAME, two clusters may have one name.
	accounts := map[twin]string{}
	ambiguous := map[string]bool{}
	for _, u := range units {
		name, outer := gitops.Environment(u.path)
		key := twin{filepath.Dir(outer), name, u.isTerraform}
		if other, seen := accounts[key]; seen && other != outer && key.above != "." && name != "" {
			ambiguous[name] = true
		}
		accounts[key] = outer
	}
	return func(u *unit) string {
		name, outer := gitops.Environment(u.path)
		if ambiguous[name] && slices.Contains(gitops.Segments(u.path), "clusters") {
			return filepath.Base(outer) + "/" + name
		}
		return name
	}
}

// clusterFolders names the units that have no label yet by the folder of the one cluster that is defined around them.
func clusterFolders(units []*unit) func(*unit) string {
	defining := unitsWhere(units, func(u *unit) bool { return len(u.names) > 0 && len(u.label) == 0 })
	var own []string
	for _, u := range defining {
		isRival := func(other *unit) bool {
			isOwn := func(name string) bool { return slices.Contains(u.names, name) }
			sharesName := slices.ContainsFunc(other.names, isOwn)
			// One cluster may be defined in several folders, as kOps' groups often are.
			return other != u && files.Holds(u.folder, other.folder) != sharesName
		}
		if u.folder != "" && len(u.names) == 1 && !slices.ContainsFunc(defining, isRival) {
			own = append(own, u.folder)
		}
	}
	slices.Sort(own)
	var paths [][]string
	for _, folder := range own {
		paths = append(paths, gitops.Segments(folder))
	}
	// Shortened, terraform/prod goes with overlays/prod.
	names := distinguish(paths)
	unlabelled := map[*unit]bool{}
	for _, u := range units {
		unlabelled[u] = len(u.label) == 0 && u.folder != ""
	}
	return func(u *unit) string {
		at := slices.IndexFunc(own, func(folder string) bool { return files.Holds(folder, u.folder) })
		if at < 0 || !unlabelled[u] {
			return ""
		}
		return names[at]
	}
}

// labelRivals parts the units that share a base or declare the same thing, and would still be in one variant.
func labelRivals(units []*unit) {
	for _, group := range rivals(units) {
		paths := make([][]string, len(group))
		for i, u := range group {
			paths[i] = gitops.Segments(filepath.Join(strings.TrimSuffix(u.path, ".yaml"), u.destination))
		}
		for i, name := range distinguish(paths) {
			group[i].label = append(slices.Clip(group[i].label), name)
			group[i].family = "like " + group[0].path
		}
	}
	// What every variant would have is one more alternative, if one of them has its own.
	holders := map[string][]*unit{}
	for _, u := range units {
		for _, key := range u.keys {
			holders[key] = append(holders[key], u)
		}
	}
	for _, u := range units {
		for _, key := range u.keys {
			at := slices.IndexFunc(holders[key], func(other *unit) bool {
				return len(other.label) > len(u.label) && u.isIn(other.label)
			})
			if at >= 0 {
				u.label = append(slices.Clip(u.label), filepath.ToSlash(u.path))
				u.family = holders[key][at].family
				break
			}
		}
	}
}

// rivals returns the groups of units that have one label, and that keys link.
func rivals(units []*unit) [][]*unit {
	holders := map[string][]*unit{}
	scoped := func(u *unit, key string) string { return strings.Join(append(slices.Clip(u.label), key), "\n") }
	for _, u := range units {
		for _, key := range u.keys {
			holders[scoped(u, key)] = append(holders[scoped(u, key)], u)
		}
	}
	var groups [][]*unit
	grouped := map[*unit]bool{}
	for _, first := range units {
		if grouped[first] {
			continue
		}
		grouped[first] = true
		group := []*unit{first}
		for i := 0; i < len(group); i++ {
			for _, key := range group[i].keys {
				for _, other := range holders[scoped(group[i], key)] {
					if !grouped[other] {
						grouped[other] = true
						group = append(group, other)
					}
				}
				delete(holders, scoped(group[i], key))
			}
		}
		if len(group) > 1 {
			groups = append(groups, group)
		}
	}
	return groups
}

// distinguish drops from paths the beginning and the end that all share, as prod is left of app/overlays/prod.
func distinguish(paths [][]string) []string {
	allShare := func(segment func([]string) string) bool {
		differs := func(p []string) bool { return len(p) < 2 || segment(p) != segment(paths[0]) }
		return len(paths) > 1 && !slices.ContainsFunc(paths, differs)
	}
	for allShare(func(p []string) string { return p[0] }) {
		for i := range paths {
			paths[i] = paths[i][1:]
		}
	}
	for allShare(func(p []string) string { return p[len(p)-1] }) {
		for i := range paths {
			paths[i] = paths[i][:len(paths[i])-1]
		}
	}
	names := make([]string, len(paths))
	for i, p := range paths {
		names[i] = cmp.Or(path.Join(p...), ".")
	}
	return names
}
