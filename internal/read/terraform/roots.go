package terraform

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// madeCluster is a cluster that a root or a plan creates.
type madeCluster struct {
	// name is its address, unless isNamed.
	name    string
	isNamed bool
	folder  string
	// unique tells it from those of other roots.
	unique string
}

func (in *reader) made() []madeCluster {
	var made []madeCluster
	for _, r := range in.Managed(eksCluster) {
		name := in.nameOf(r)
		made = append(made, madeCluster{name: name, isNamed: name != r.Address, folder: in.folder, unique: name})
	}
	return made
}

// setAsideUncalled keeps a module whose call is gone, or is in another repository, from adding to a cluster.
func setAsideUncalled(readings []Reading) {
	deploysCluster := func(reading Reading) bool { return len(reading.made) > 0 && !reading.isLibrary }
	if !slices.ContainsFunc(readings, deploysCluster) {
		return
	}
	adds := func(part cluster.Cluster) bool {
		return !part.IsEmpty() || part.KarpenterBy != "" || len(part.Autoscalers) > 0
	}
	for i, reading := range readings {
		if reading.isLibrary && len(reading.made) == 0 && slices.ContainsFunc(reading.Parts, adds) {
			var unread cluster.Cluster
			unread.AddNotRead(gap.CallModule, gap.Anything,
				"The module in %s was not checked, as nothing calls it.", reading.Folder)
			readings[i].Parts = []cluster.Cluster{unread}
		}
	}
}

// nameClusters keeps the clusters of different roots apart, and ties the other roots to those that they add to.
func nameClusters(readings []Reading) {
	makers := map[string]int{}
	for _, reading := range readings {
		for _, made := range reading.made {
			makers[made.name]++
		}
	}
	byName := map[string][]madeCluster{}
	hasUnnamed := false
	for _, reading := range readings {
		for i := range reading.made {
			made := &reading.made[i]
			if reading.Plan == nil {
				made.unique = strings.TrimSuffix(made.name, "."+eksCluster+".this[0]")
			}
			if reading.Plan == nil && makers[made.name] > 1 {
				made.unique += " (" + made.folder + ")"
			}
			byName[made.name] = append(byName[made.name], *made)
			hasUnnamed = hasUnnamed || !made.isNamed
		}
	}
	for _, reading := range readings {
		for i := range reading.Parts {
			part := &reading.Parts[i]
			own := slices.IndexFunc(reading.made, func(made madeCluster) bool { return made.name == part.Name })
			switch {
			case own >= 0:
				part.Name = reading.made[own].unique
			case len(byName[part.Name]) > 0:
				part.Name = nearest(byName[part.Name], reading.Folder)
			case hasUnnamed && reading.Plan == nil:
				part.Name = "" // the name may be that of the cluster whose own is not known
			}
		}
		adoptNameless(reading)
	}
}

// adoptNameless gives the parts that name no cluster to the only one that the same root speaks of.
func adoptNameless(reading Reading) {
	var names []string
	for _, made := range reading.made {
		names = append(names, made.unique)
	}
	for _, part := range reading.Parts {
		if part.Name != "" && len(reading.made) == 0 && !slices.Contains(names, part.Name) {
			names = append(names, part.Name)
		}
	}
	for i := range reading.Parts {
		if reading.Parts[i].Name == "" && len(names) == 1 {
			reading.Parts[i].Name = names[0]
		}
	}
}

// nearest returns the name of the cluster whose folder has most in common with this one, or "" if several tie.
func nearest(namesakes []madeCluster, folder string) string {
	steps := strings.Split(filepath.ToSlash(folder), "/")
	name, most := "", -1
	for _, made := range namesakes {
		shared := 0
		for i, step := range strings.Split(made.folder, "/") {
			if i == shared && i < len(steps) && steps[i] == step {
				shared++
			}
		}
		if shared > most {
			name, most = made.unique, shared
		} else if shared == most && made.unique != name {
			name = ""
		}
	}
	return name
}
