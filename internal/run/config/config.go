// Package config reads .ebsk8s.yaml, and works out which inputs are read together and with which flags.
package config

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

// File is a configuration. Its paths lead from the working directory. The zero value sets nothing.
type File struct {
	// Path is "" where there is no file.
	Path string
	Settings
	// Gate holds the flags that say when a check fails, and how it is printed.
	Gate     []Flag
	Exclude  []string
	Clusters []Cluster
}

// Settings are what may be said of one cluster, or of all.
type Settings struct {
	Flags  []Flag
	Ignore []Ignore
}

// Cluster is a cluster whose inputs the file lists.
type Cluster struct {
	Name  string
	Paths []string
	Settings
}

// Ignore is an entry of an ignore list.
type Ignore struct {
	accept.Entry
	// Cluster, if set, is the name of the only cluster or variant that the entry is for.
	Cluster string
}

// Flag is one value for one of the command's flags.
type Flag struct {
	Name, Value string
	// Place is zero for a flag of the command line.
	Place cluster.Place
	// IsTyped is set for a variable that the file gives as a whole number, a bool, a list or a map.
	IsTyped bool
	// key is as the file spells it.
	key string
}

// Fault ties an error to where the flag was set.
func (f Flag) Fault(err error) error {
	if f.Place.File == "" {
		return fmt.Errorf("--%s: %w", f.Name, err)
	}
	return f.Place.Fault(fmt.Errorf("%s: %w", f.key, err))
}

// namesInstaller tells the two flags that exclude each other.
func namesInstaller(f Flag) bool { return f.Name == "addon-version" || f.Name == "chart-version" }

// layer joins lists of flags, of which later ones win. A version of the driver also replaces one of the other kind.
func layer(lists ...[]Flag) []Flag {
	var all []Flag
	for _, list := range lists {
		if slices.ContainsFunc(list, namesInstaller) {
			all = slices.DeleteFunc(all, namesInstaller)
		}
		all = append(all, list...)
	}
	return all
}
