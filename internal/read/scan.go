// Package read gives each file of the input to its reader, and returns the units that they find.
package read

import (
	"cmp"
	"io"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/fetch"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/gitops"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
)

// Request is what the user asks to have checked.
type Request struct {
	// Paths are files and folders, and - for Stdin. Their order means nothing.
	Paths []string
	Stdin io.Reader
	// ValuesPaths are files of the driver's values, of which later ones win.
	ValuesPaths []string
	// Variables are for Terraform's root modules. Later ones win.
	Variables []Variable
	// Workspace is Terraform's. Without it, those that the code names are tried.
	Workspace string
	Settings  cluster.Settings
	Catalog   catalog.Catalog
	// Progress, if set, is told of each file, overlay, chart or root before it is read.
	Progress func(path string)
	Live     Live
	Comments Comments
	Scope    Scope
	Drafts   files.Drafts
	// Fetcher, if set, downloads published charts. Several reads may share one.
	Fetcher *fetch.Fetcher
	// PrefersSource leaves out plans where the input has Terraform's source.
	PrefersSource bool
	// LeavesPods has a running cluster's pods, claims and volumes in its snapshot alone, which is faster. No rule can then be asked.
	LeavesPods bool
}

// Result is what the input holds.
type Result struct {
	Units   []cluster.Unit
	Running []cluster.Running
	// Snapshots holds what each of those was read from, by its source.
	Snapshots map[string]*snapshot.Snapshot
	// Stated are the request's settings, with the driver's values.
	Stated cluster.Settings
	// NotRead lists input that was passed over, and so belongs to no cluster.
	NotRead []cluster.Gap
	// FirstFile is the path of one file of the input, for what needs a place and has none.
	FirstFile string
	// NamedFiles are the files of manifests and the plans that the user named.
	NamedFiles []string
	Counts     Counts
	// Declared names the variables of Terraform's root modules.
	Declared []string
	// Takers are the releases that take values from a file or a ConfigMap, also those of which nothing else is read.
	Takers []cluster.Release
	// Trail is for a later scan of the rest.
	Trail Trail
}

// Counts says how much was read.
type Counts struct {
	Files, Roots, Plans, Overlays, Charts int
	// Releases are those of charts that are not in the input.
	Releases int
}

// readers run in this order. Each takes the files that are its own, and later ones see only the rest.
var readers = []func(*scan) error{
	(*scan).readComments,
	(*scan).readTerraform,
	(*scan).skipForeign,
	(*scan).findCharts,
	(*scan).readOverlays,
	(*scan).readHelmfiles,
	(*scan).readRunning,
	(*scan).readManifests,
	(*scan).followTrees,
	(*scan).skipLooseValues,
	(*scan).readValues,
}

// scan is one walk over the input, and what the readers have made of it so far.
type scan struct {
	Request
	*files.Input
	found Result
	// isScouting is set for a scan that waits for no download.
	isScouting bool
	// top is the real path from which the paths of units count.
	top string
	// opened holds the identities of the files that Terraform's code reads, and that are no manifests of their own.
	opened map[string]bool

	// manifests gathers the objects of the files that the user named.
	manifests kube.Set
	gitops    *gitops.Reader
	// trees are the overlays and the other files of folders, and installed what Terraform's roots lead to.
	trees, installed []*gitops.Tree
	// followed are the trees whose objects have been followed, those of charts too.
	followed []*gitops.Tree
	// builtOn holds the overlays that others include, and that are deployed on their own all the same.
	builtOn map[string]bool
	// charts are the folders of the charts that are no part of another.
	charts []string
	// values are the files in folders that look like a chart's values, and speak of storage.
	values []*files.File
}

// run reads the input once.
func (s *scan) run() (Result, error) {
	request := s.Request
	onDisk := slices.DeleteFunc(slices.Clone(request.Paths), func(path string) bool { return path == files.Stdin })
	set := files.New(append(withModules(onDisk), request.Scope.Reach...)...)
	set.Drafts = request.Drafts
	input, err := files.Find(set, request.Paths, request.Stdin, request.Scope.passesOver)
	if err != nil {
		return Result{}, err
	}
	s.Input, s.top, s.opened = input, set.Top(), map[string]bool{}
	s.gitops = &gitops.Reader{
		Renderer: &render.Renderer{Folders: s.Set, Sifts: true}, Progress: s.progress, Top: s.top,
		Kubernetes: s.Settings.Versions.Kubernetes.String(), Fetcher: s.Fetcher, IsScouting: s.isScouting,
	}
	defer s.gitops.Close()
	for _, read := range readers {
		if err := cmp.Or(read(s), s.gitops.Err()); err != nil {
			return Result{}, err
		}
	}
	s.found.Stated, s.found.NotRead, s.found.FirstFile, s.found.Trail = s.Settings, s.NotRead, s.firstFile(), s.trail()
	for _, f := range s.Files {
		if f.IsNamed && !isTerraformCode(f) && !isTerragrunt(f) {
			s.found.NamedFiles = append(s.found.NamedFiles, f.Place().File)
		}
	}
	return s.found, nil
}

// IsNamed tells whether the user named the file of a place.
func (r Request) IsNamed(file string) bool {
	return slices.ContainsFunc(r.Paths, func(path string) bool { return files.PlaceOf(path).File == file })
}

// unitAt returns an empty unit. Its paths are the same however the user has typed them.
func (s *scan) unitAt(path, folder string) cluster.Unit {
	return cluster.Unit{Path: files.From(s.top, path), Folder: files.From(s.top, folder), Written: path}
}

func (s *scan) firstFile() string {
	for _, f := range s.Files {
		if s.Taken[f.Identity] {
			return f.Place().File
		}
	}
	return cmp.Or(s.ValuesPaths...)
}

// progress says what is being read.
func (s *scan) progress(path string) {
	if s.Progress != nil {
		s.Progress(path)
	}
}
