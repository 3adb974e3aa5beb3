package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// Job is input that is read together, with its settings.
type Job struct {
	// Cluster is nil for input that belongs to none of the file's clusters.
	Cluster *Cluster
	Paths   []string
	// Reach holds the folders in which the bases, modules and charts of Paths may lie.
	Reach []string
	// Settings are the command line's over the cluster's, and those over the file's.
	Settings Settings
	// IsRest is set for what the jobs before it have not read.
	IsRest bool
	// IsWhole is set when Paths are all that the cluster's settings, or else the file's, were written for.
	IsWhole bool
	// IsAmongAll is set when every cluster of the file is checked too.
	IsAmongAll bool
}

// Jobs splits what the user asks for. The name is that given to --cluster, and the settings are the command line's.
func (f *File) Jobs(paths []string, name string, given Settings) ([]Job, error) {
	if name != "" {
		at := slices.IndexFunc(f.Clusters, func(c Cluster) bool { return c.Name == name })
		if at < 0 {
			return nil, f.noSuchCluster(name)
		}
		return []Job{f.job(&f.Clusters[at], paths, given)}, nil
	}
	plain := Job{Paths: paths, Settings: given.Over(f.Settings)}
	plain.IsWhole = f.Path != "" && holdsAll(paths, filepath.Dir(f.Path))
	onDisk := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == files.Stdin })
	if len(onDisk) == 0 {
		return []Job{plain}, nil
	}
	plain.Paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isFolder(path) })
	named := slices.DeleteFunc(slices.Clone(paths), isFolder)
	isInFolders := func(path string) bool { return holdsAll(plain.Paths, path) }
	var jobs []Job
	hasRest := false
	for i := range f.Clusters {
		switch c := &f.Clusters[i]; {
		case len(named) > 0 && holdsAll(c.Paths, onDisk...):
			jobs = append(jobs, f.job(c, paths, given))
		case slices.ContainsFunc(c.Paths, isInFolders) || slices.ContainsFunc(plain.Paths, c.holds):
			// A plan beside a folder goes to the cluster in that folder.
			jobs = append(jobs, f.job(c, slices.Concat(c.Paths, named), given))
			hasRest = true
		}
	}
	switch {
	case len(jobs) == 0:
		plain.Paths = paths
		return []Job{plain}, nil
	case len(named) > 0 && len(jobs) > 1:
		several := phrase.And(names(jobs))
		return nil, fmt.Errorf("%s: The input is in the clusters %s. Choose one with --cluster.", f.Path, several)
	case !hasRest:
		return jobs, nil
	}
	for i := range jobs {
		jobs[i].IsAmongAll = len(jobs) == len(f.Clusters)
	}
	plain.IsRest = true
	return append(jobs, plain), nil
}

// job checks these paths as a cluster or, without any, the cluster's own.
func (f *File) job(c *Cluster, paths []string, given Settings) Job {
	job := Job{Cluster: c, Paths: paths, Reach: []string{filepath.Dir(f.Path)}}
	job.Settings = given.Over(c.Settings.Over(f.Settings))
	if len(paths) == 0 {
		job.Paths = c.Paths
	}
	for _, path := range c.Paths {
		// A file in ci/, say, names paths beside its own folder.
		if !holdsAll(job.Reach, path) {
			job.Reach = append(job.Reach, filepath.FromSlash(files.From(files.Real("."), top(filepath.Dir(path)))))
		}
	}
	job.IsWhole = holdsAll(job.Paths, c.Paths...)
	return job
}

func (c *Cluster) holds(path string) bool { return holdsAll(c.Paths, path) }

// holdsAll tells whether each inner path is one of the outer ones, or lies in one.
func holdsAll(outer []string, inner ...string) bool {
	for _, path := range inner {
		holds := func(folder string) bool { return files.Holds(files.Real(folder), files.Real(path)) }
		if path == files.Stdin || !slices.ContainsFunc(outer, holds) {
			return false
		}
	}
	return true
}

func names(jobs []Job) []string {
	var all []string
	for _, job := range jobs {
		all = append(all, job.Cluster.Name)
	}
	return all
}

func (f *File) noSuchCluster(name string) error {
	var known []string
	for _, c := range f.Clusters {
		known = append(known, c.Name)
	}
	if len(known) == 0 {
		return fmt.Errorf("--cluster %s needs a .ebsk8s.yaml that lists clusters.", name)
	}
	return fmt.Errorf("%s lists no cluster %q, only %s.", f.Path, name, phrase.And(known))
}
