// Package read finds the input, gives each file to a reader, keeps the list of what was not read, and forms clusters.
package read

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/gitops"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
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
	Settings  cluster.Settings
	// NoEBS names the groups whose pods use no EBS volumes.
	NoEBS   []string
	Catalog catalog.Catalog
	// Progress, if set, is told of each file, overlay, chart or root before it is read.
	Progress func(path string)
	Live     Live
	Scope    Scope
}

// Result is what the input holds.
type Result struct {
	// Clusters have the request's settings applied.
	Clusters []cluster.Cluster
	// NotRead lists input that was passed over, and so belongs to no cluster.
	NotRead []cluster.Gap
	// FirstFile is the path of one file of the input, for what needs a place and has none.
	FirstFile string
	Counts    Counts
	// Comments are the ignores that are written in the input.
	Comments []accept.Entry
	// Declared names the variables of Terraform's root modules.
	Declared []string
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
	(*scan).readRunning,
	(*scan).readManifests,
	(*scan).followTrees,
	(*scan).skipLooseValues,
}

// scan is one walk over the input, and what the readers have made of it so far.
type scan struct {
	Request
	// folders is how a reader opens a file that another file refers to.
	folders files.Set
	// files are sorted by path.
	files []*file
	// taken holds the identities of the files that a reader has dealt with.
	taken map[string]bool
	// opened holds those of the files that the reader of Terraform has opened.
	opened map[string]bool

	// manifests gathers the objects of the files that the user named.
	manifests kube.Set
	gitops    *gitops.Reader
	// trees are the overlays and the other files of folders, and installed what Terraform's roots lead to.
	trees, installed []*gitops.Tree
	// charts are the folders of the charts that are no part of another.
	charts []string
	// values are the files in folders that look like a chart's values, and speak of storage.
	values   []*file
	units    []*unit
	counts   Counts
	running  []running
	notRead  []cluster.Gap
	comments []accept.Entry
	declared []string
}

// ErrNothingToCheck is wrapped by the one error that comes with a result, which then says what was not read.
var ErrNothingToCheck = errors.New("Nothing to check")

// Read reads the input. A fault in a file that the user named is an error; one in a folder is listed as not read.
func Read(request Request) (Result, error) {
	s := &scan{Request: request, taken: map[string]bool{}, opened: map[string]bool{}}
	if err := s.find(); err != nil {
		return Result{}, err
	}
	s.gitops = &gitops.Reader{
		Renderer: &render.Renderer{Folders: s.folders}, Progress: s.progress,
		Kubernetes: s.Settings.Versions.Kubernetes.String(),
	}
	defer s.gitops.Close()
	for _, read := range readers {
		if err := cmp.Or(read(s), s.gitops.Err()); err != nil {
			return Result{}, err
		}
	}
	if err := s.readValues(); err != nil {
		return Result{}, err
	}
	clusters, err := s.clusters()
	return Result{
		Clusters: clusters, FirstFile: s.firstFile(), NotRead: s.notRead, Counts: s.counts,
		Comments: s.comments, Declared: s.declared, Trail: s.trail(),
	}, err
}

func (s *scan) firstFile() string {
	for _, f := range s.files {
		if s.taken[f.identity] {
			return f.place().File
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

// skip lists something as not read. The step is the heading under which gaps with one cure are printed.
func (s *scan) skip(step gap.Step, reason string) {
	if g := cluster.NotRead(step, gap.Nothing, "%s", reason); !slices.Contains(s.notRead, g) {
		s.notRead = append(s.notRead, g)
	}
}

func (s *scan) skipAll(gaps []cluster.Gap) {
	for _, g := range cluster.Listed(gaps) {
		s.skip(g.Step, g.Reason)
	}
}

// nothingToCheck says what was looked for, and why anything was passed over.
func (s *scan) nothingToCheck() error {
	var names []string
	for _, path := range slices.Concat(s.Paths, s.ValuesPaths) {
		names = append(names, placeOf(path).File)
	}
	message := "no node group, EBS CSI driver, storage class, workload or volume was found."
	// What may hold a cluster comes first.
	apart := s.notRead
	s.notRead = nil
	for _, u := range s.units {
		s.skipAll(u.content.Gaps)
	}
	s.skipAll(apart)
	if len(s.notRead) > 0 {
		isNoChart := func(g cluster.Gap) bool { return g.Step != gap.RenderChart }
		first := max(0, slices.IndexFunc(s.notRead, isNoChart))
		message += " " + s.notRead[first].Reason
	}
	if len(s.notRead) > 1 {
		message += fmt.Sprintf(" %d more could not be read: --allow-empty lists them.", len(s.notRead)-1)
	}
	return fmt.Errorf("%s: %w: %s", phrase.And(names), ErrNothingToCheck, message)
}
