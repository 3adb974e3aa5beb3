package terraform

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

// The numbers of zones with which source is evaluated. What differs between the two is not known.
const (
	usualZones = 3
	mostZones  = 6
)

// readFiles lists the types of resource whose files would otherwise be taken for manifests.
var readFiles = []string{helmRelease, kubernetesObject, kubectlManifest}

// Input is all of Terraform's that a check has found.
type Input struct {
	Tree      *source.Tree
	Roots     []Root
	Plans     []*plan.Plan
	Variables []source.Assignment
	// Workspace is the one that the user has named, or "".
	Workspace string
	// Install adds to a set what Helm releases install.
	Install func(*kube.Set, []helm.Release)
	// Progress, if set, is told of each root before it is read.
	Progress func(folder string)
}

// Root is a root module in one deployment. One folder may be read several times.
type Root struct {
	// Folder holds the code.
	Folder string
	// Home is the folder that it is deployed from, if that is another, as with a unit of Terragrunt.
	Home string
	// Variant tells apart the deployments from one folder. It is empty for the only one.
	Variant string
	source.Deployment
	origin
}

// Where returns the folder by which the root is known, and from which it finds its cluster.
func (r Root) Where() string { return cmp.Or(r.Home, r.Folder) }

// Reading is what one root, one plan, or a plan beside its root declares.
type Reading struct {
	// Root is empty for a plan alone, and Plan is nil for a root alone.
	Root
	Plan *plan.Plan
	// Parts have the name of their cluster, where something ties them to one.
	Parts []cluster.Cluster
	// NotRead lists what was passed over and bears on no cluster.
	NotRead []cluster.Gap
	// Files has those that become objects or values in its resources, and false for those of resources that are off.
	Files map[string]bool
	// Variables names those of the root. A unit's folder of code does not tell them.
	Variables []string
	// Err is a fault in the plan. One in source is listed as not read.
	Err error

	// made lists the clusters that it creates.
	made []cluster.Made
	// needsCaller is set for a root without a provider and a backend.
	needsCaller bool
	// broken is the root, if it has a fault.
	broken *source.Root
}

// Unit fills a unit that has its paths.
func (r Reading) Unit(u cluster.Unit) cluster.Unit {
	u.Parts, u.Makes, u.IsRoot, u.IsPlan = r.Parts, r.made, r.Folder != "", r.Plan != nil
	u.Variant = r.Variant
	u.IsLibrary = r.needsCaller && r.Home == "" && slices.Contains(strings.Split(path.Dir(u.Folder), "/"), "modules")
	return u
}

func (in *reader) made() []cluster.Made {
	var made []cluster.Made
	for _, r := range in.Managed(eksCluster) {
		name := in.nameOf(r)
		title := strings.TrimSuffix(name, "."+eksCluster+".this[0]")
		made = append(made, cluster.Made{Name: name, Title: title, Place: r.Place})
	}
	return made
}

// inputReader holds what the roots and plans of an input share.
type inputReader struct {
	Input
	// roots holds them as evaluated without plans, by the number of zones.
	roots   map[int][]*source.Root
	subnets map[int]map[string][]*resource.Resource
}

// Read reads roots and plans. The error is for a variable on the command line that cannot be used.
func Read(input Input) ([]Reading, error) {
	all := &inputReader{
		Input: input, roots: map[int][]*source.Root{}, subnets: map[int]map[string][]*resource.Resource{},
	}
	var readings []Reading
	for _, p := range input.Plans {
		readings = append(readings, all.readPlan(p))
	}
	isPlanned := func(root Root) bool {
		isOfRoot := func(r Reading) bool { return r.Where() == root.Where() && r.Variant == root.Variant }
		return slices.ContainsFunc(readings[:len(input.Plans)], isOfRoot)
	}
	all.addUntried()
	all.addVariants(isPlanned)
	for i, root := range all.Roots {
		if isPlanned(root) {
			continue
		}
		if input.Progress != nil {
			input.Progress(root.Where())
		}
		reading := all.readRoot(i)
		if reading.broken != nil && errors.Is(reading.broken.Err(), source.ErrAssignment) {
			return nil, reading.broken.Err()
		}
		readings = append(readings, reading)
	}
	noteBroken(readings)
	return readings, nil
}

func (all *inputReader) options(root Root, zones int) source.Options {
	neighbours := func() []*source.Root { return all.rootsWith(zones) }
	root.Workspace = cmp.Or(root.Workspace, all.Workspace)
	return source.Options{Deployment: root.Deployment, Variables: all.Variables, Zones: zones, Neighbours: neighbours}
}

func (all *inputReader) rootsWith(zones int) []*source.Root {
	if all.roots[zones] == nil {
		for _, root := range all.Roots {
			all.roots[zones] = append(all.roots[zones], all.Tree.Evaluate(root.Folder, all.options(root, zones)))
		}
	}
	return all.roots[zones]
}

// subnetsWith finds a subnet in any plan or root.
func (all *inputReader) subnetsWith(zones int) func(id string) []*resource.Resource {
	return func(id string) []*resource.Resource {
		if id == "" || resource.ForAnything.In(id) {
			return nil
		}
		if all.subnets[zones] == nil {
			var sets []*resource.Set
			for _, p := range all.Plans {
				sets = append(sets, p.Resources)
			}
			for _, root := range all.rootsWith(zones) {
				sets = append(sets, root.Resources)
			}
			all.subnets[zones] = map[string][]*resource.Resource{}
			for _, set := range sets {
				for _, r := range set.All(subnet) {
					all.subnets[zones][r.At("id").Identity()] = append(all.subnets[zones][r.At("id").Identity()], r)
				}
			}
		}
		return all.subnets[zones][id]
	}
}

// newReader returns a reader of resources. The root is nil for a plan alone.
func (all *inputReader) newReader(resources *resource.Set, root *source.Root, zones int) *reader {
	in := &reader{Set: resources, install: all.Install, otherSubnets: all.subnetsWith(zones)}
	if root != nil {
		in.folder = filepath.ToSlash(root.Folder)
		in.locate = root.Locate
	}
	return in
}

func (all *inputReader) readRoot(index int) Reading {
	root := all.rootsWith(usualZones)[index]
	in := all.newReader(root.Resources, root, usualZones)
	in.readNodes()
	if root.UsesStandInZones() && (root.LacksZones() || in.hasGroups()) {
		larger := all.rootsWith(mostZones)[index]
		withMore := all.newReader(larger.Resources, larger, mostZones)
		withMore.readNodes()
		if root.LacksZones() {
			root, in = larger, withMore
		} else {
			in.keepAgreed(withMore)
		}
	}
	in.readRest()
	notRead := append(in.noteUnread(root), in.noteUnreadValues(all.Roots[index], root)...)
	if misspellings := root.Misspellings(); len(misspellings) > 0 {
		in.part("").Misspellings = append(in.part("").Misspellings, misspellings...)
	}
	in.noteEnvironment(all.Roots[index])
	if root.Err() != nil {
		return Reading{Root: all.Roots[index], broken: root}
	}
	reading := Reading{
		Root: all.Roots[index], Parts: in.result(), NotRead: notRead,
		Files: root.FilesUsed(readFiles...),
		made:  in.made(), needsCaller: root.NeedsCaller(),
	}
	reading.Variables = root.Variables()
	reading.finishUnit(root)
	return reading
}
