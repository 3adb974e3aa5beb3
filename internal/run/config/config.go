// Package config reads .ebsk8s.yaml, and works out which inputs are read together and with which settings.
package config

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

// File is a configuration. Its paths lead from the working directory. The zero value sets nothing.
type File struct {
	// Path is "" where there is no file.
	Path string
	Section
	Gate     Gate
	Exclude  []string
	Clusters []Cluster
}

// Section is what may be said of one cluster, or of all.
type Section struct {
	Settings Settings
	Ignore   []Ignore
}

// Cluster is a cluster whose inputs the file lists.
type Cluster struct {
	Name  string
	Paths []string
	Section
}

// Ignore is an entry of an ignore list.
type Ignore struct {
	accept.Entry
	// Cluster, if set, is the name of the only cluster or variant that the entry is for.
	Cluster string
}
