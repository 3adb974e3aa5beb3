package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/unread"
)

// Deployment is one of the ways in which a root's code is applied.
type Deployment struct {
	// Environment names its files of variables or its workspace, where those were found in the input.
	Environment string
	// Workspace is empty where it is not known.
	Workspace string
	// Unit is set where Terragrunt applies it.
	Unit *Unit
	// Own are as --var-file: they win over the files that Terraform loads unasked. Later ones win.
	Own []Assignment
}

// Options is what decides a root's values beside its code.
type Options struct {
	Deployment
	// Variables are those of the command line, which win over all others. Later ones win.
	Variables []Assignment
	// Zones is how many zones data.aws_availability_zones lists.
	Zones int
	// Plan gives the values that a plan of this root knows. They win over the code's. It may be nil.
	Plan Plan
	// Neighbours returns the other roots of the input, whose outputs this one may read.
	Neighbours func() []*Root
}

// Plan is a plan or a state of a root.
type Plan interface {
	// Attributes returns those of the resource at an address.
	Attributes(address string) (resource.Value, bool)
	Variable(name string) (resource.Value, bool)
}

// Root is a root module under evaluation.
type Root struct {
	Folder    string
	Resources *resource.Set

	absolute  string
	tree      *Tree
	options   Options
	e         *expression.Evaluator
	top       *module
	modules   []*module
	unread    []Unread
	forks     []string
	installed map[string]installed
	assigned  map[string]Assignment
	memos     map[memoKey]*expression.Result
	usesZones bool
	unit      unitRoot
	// asksWorkspace is set once a value has needed a workspace that is not known.
	asksWorkspace bool
	// faults are those that cost only some values.
	faults       []error
	misspellings []cluster.Misspelling
	err          error
}

// Unread is a call of a module whose code is not at hand.
type Unread struct {
	Place cluster.Place
	Cause resource.Cause
	unread.Call
	// Folder is the one that the cause's step needs: the root's, or that of a module outside the checked folders.
	Folder string
}

// Evaluate prepares a root. The work is done as its resources are asked for.
func (t *Tree) Evaluate(folder string, options Options) *Root {
	r := &Root{Folder: folder, tree: t, options: options, memos: map[memoKey]*expression.Result{}}
	r.absolute, _ = filepath.Abs(folder) // it fails only without a working directory
	r.e = &expression.Evaluator{Name: folder + options.Environment, Files: rootFiles{r}}
	r.e.Functions = ownFunctions(r.e)
	r.top = &module{root: r, config: t.load(folder)}
	r.Resources = resource.NewSet(r.load)
	r.installed = t.installedIn(folder)
	if options.Unit != nil {
		r.e.Name = options.Unit.Home + options.Environment
		return r
	}
	r.err = r.top.config.err
	r.assignVariables(t.loadedUnasked(folder))
	return r
}

// Err returns the fault that makes all that was read of the root so far worthless.
func (r *Root) Err() error {
	if r.err == nil && r.e.IsExhausted() {
		err := fmt.Errorf("evaluating it takes more than the limit of %d steps", expression.MaxSteps)
		return cluster.Place{File: r.Folder}.Fault(err)
	}
	return r.err
}

// Unread lists the modules that could not be read.
func (r *Root) Unread() []Unread {
	r.allModules()
	return r.unread
}

// UsesStandInZones tells whether any value so far depends on Options.Zones.
func (r *Root) UsesStandInZones() bool { return r.usesZones }

// LacksZones tells whether the code has asked for more zones than Options.Zones.
func (r *Root) LacksZones() bool { return r.e.LacksZones }

// Locate returns the path of a file that the code names, if it is in the input.
func (r *Root) Locate(name string) (string, bool) {
	path := rootFiles{r}.Path(name)
	_, err := r.tree.files.Stat(path)
	return path, err == nil
}

// PlaceOf returns the innermost module call in the user's code that holds an address.
func (r *Root) PlaceOf(address string) (cluster.Place, bool) {
	var place cluster.Place
	for _, m := range r.allModules() {
		if m.call != nil && (m.call.address == "" || strings.HasPrefix(address, m.call.address+".")) {
			place = m.call.place()
		}
	}
	place.Address = address
	return place, place.File != ""
}

// allModules lists the instances of all modules, each after its caller.
func (r *Root) allModules() []*module {
	if r.configure(); r.modules != nil || r.err != nil {
		return r.modules
	}
	modules := []*module{r.top}
	for i := 0; i < len(modules) && !r.e.IsExhausted(); i++ {
		for _, block := range modules[i].config.calls {
			for _, call := range modules[i].expand(block).instances {
				modules = append(modules, call.child())
			}
		}
	}
	r.modules = modules
	return modules
}

func (r *Root) instancesOf(resourceType string) []*instance {
	var all []*instance
	for _, m := range r.allModules() {
		for _, block := range m.config.byType[resourceType] {
			all = append(all, m.expand(block).instances...)
		}
	}
	return all
}

func (r *Root) load(resourceType string) []*resource.Resource {
	var loaded []*resource.Resource
	for _, in := range r.instancesOf(resourceType) {
		loaded = append(loaded, in.resource())
	}
	slices.SortStableFunc(loaded, func(a, b *resource.Resource) int { return cmp.Compare(a.Address, b.Address) })
	return loaded
}

// memoKey names a value of a module or an instance.
type memoKey struct {
	owner any
	name  string
}

// settle works out a value once. One that needs itself is unknown.
func (r *Root) settle(owner any, name string, work func() traced) expression.Result {
	key := memoKey{owner, name}
	switch kept, isBegun := r.memos[key]; {
	case kept != nil:
		return *kept
	case isBegun:
		return expression.Result{Traced: unknown, Causes: []resource.Cause{{Step: gap.Fix, Reason: name + " depends on itself."}}}
	}
	r.memos[key] = nil
	result := r.e.Settle(name, work)
	if result.IsNull() && result.KeyAt().Line == 0 {
		r.memos[key] = notSet
	} else {
		r.memos[key] = new(result)
	}
	return result
}

// notSet is shared, as most of an outline's variables and arguments are null.
var notSet = &expression.Result{Traced: null}

// once is settle for a value that the expression at hand uses.
func (r *Root) once(owner any, name string, work func() traced) traced {
	return r.e.Use(r.settle(owner, name, work))
}

// textOf evaluates a key or a path, apart from the value at hand.
func (r *Root) textOf(expr hclsyntax.Expression, scope expression.Scope) string {
	return r.e.AsText(r.e.Settle("A key", func() traced { return r.e.Evaluate(expr, scope) }).Value)
}

// eachModule visits the modules that have been called so far. Unlike allModules, it evaluates nothing.
func (r *Root) eachModule(visit func(*module)) {
	for pending := []*module{r.top}; len(pending) > 0 && r.e.Spend(1); pending = pending[1:] {
		m := pending[0]
		visit(m)
		for _, block := range m.config.calls {
			if x := m.expansions[block]; x != nil {
				for _, call := range x.instances {
					if call.called != nil {
						pending = append(pending, call.called)
					}
				}
			}
		}
	}
}
