package read

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
)

// unit is a part of the input that goes to a cluster as a whole: a root module, an overlay, a folder's manifests.
type unit struct {
	// path and folder are empty for what the user named file by file, which goes to every cluster.
	path, folder string
	set          kube.Set
	parts        []cluster.Cluster
	isTerraform  bool
	// bases are the folders that an overlay or a chart is made of.
	bases []string
	// destination is the cluster that an Application names.
	destination string

	// content is all that the unit holds, and names are those of the clusters that it defines.
	content cluster.Cluster
	names   []string
	// keys name what a cluster can have only one of.
	keys []string
	// label says which variants the unit is in: those whose labels begin with it. Without one it is in all.
	label []string
	// family is the same for the units that are alternatives of each other.
	family string
}

// summarize fills content, names and keys.
func (u *unit) summarize() {
	own, _ := u.set.Parts() // a fault shows again when clusters are formed
	for _, part := range slices.Concat(u.parts, own) {
		u.content.Add(part)
		if part.Name != "" {
			u.names = append(u.names, part.Name)
		} else {
			u.keys = append(u.keys, keysOf(part)...)
		}
	}
	u.names = slices.Compact(slices.Sorted(slices.Values(u.names)))
	if u.path == "" || u.isEmpty() {
		u.keys = nil
		return
	}
	for _, base := range u.bases {
		u.keys = append(u.keys, "base "+base)
	}
}

func (u *unit) isEmpty() bool {
	return u.content.IsEmpty() && !u.content.MayLack(gap.Driver) && len(u.names) == 0
}

// addsNetwork tells whether the unit sets up the CNI of a cluster that it does not define.
func (u *unit) addsNetwork() bool { return len(u.names) == 0 && u.content.Network != attach.Network{} }

func keysOf(part cluster.Cluster) []string {
	var keys []string
	add := func(o cluster.Object) { keys = append(keys, string(o.Kind)+" "+o.QualifiedName()) }
	for _, driver := range part.Drivers {
		add(driver.Object())
	}
	for _, class := range part.Classes {
		add(class.Object())
	}
	for i := range part.Groups {
		add(part.Groups[i].Object())
	}
	for _, claim := range part.Claims {
		add(claim.Object())
	}
	for _, w := range part.Workloads {
		if w.MountsVolumes() {
			add(w.Object())
		}
	}
	return keys
}

// isIn tells whether the unit is a part of the variant with this label.
func (u *unit) isIn(label []string) bool {
	return len(u.label) <= len(label) && slices.Equal(u.label, label[:len(u.label)])
}

// partsOf joins units.
func partsOf(units []*unit) ([]cluster.Cluster, error) {
	var parts []cluster.Cluster
	var set kube.Set
	for _, u := range units {
		parts = append(parts, u.parts...)
		set.Join(&u.set)
	}
	ofManifests, err := set.Parts()
	return append(parts, ofManifests...), err
}

func unitsWhere(units []*unit, test func(*unit) bool) []*unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool { return !test(u) })
}
