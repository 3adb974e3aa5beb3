// Package resource holds Terraform's resources in one form, whether they come from a plan, a state or source.
package resource

import (
	"regexp"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Resource is one instance of a resource or a data source, as it is once the configuration is applied.
type Resource struct {
	Value
	// Address is as Terraform prints it. Module is its start, such as module.eks, and is empty in the root.
	Address, Module string
	Type            string
	IsData          bool
	// IsNew is set when the resource is being created or replaced. From source, all count as new.
	IsNew bool
	// IsDoubtful is set when a count or for_each is unknown. The resource then stands for any number, or none.
	IsDoubtful bool
	// HasMadeUpKey is set when the address holds a stand-in, so that a plan has the resource under another.
	HasMadeUpKey bool
	// IsOutline is set for a resource of a module that is known by its arguments. It has only some of its attributes.
	IsOutline bool
	Place     cluster.Place
	Config    Config
	// Code is nil unless the source was read.
	Code Code
}

// ModuleCall is the type of a resource that holds the arguments of a known module, for a reader of its own.
const ModuleCall = "module_call"

// Code is the source behind a resource.
type Code interface {
	Config
	// PlaceOf returns where the argument or key at a path is written.
	PlaceOf(path ...string) cluster.Place
	// PlaceDocuments gives origins to what was parsed from the text of an argument, or of one item of it.
	PlaceDocuments(documents []*value.Node, text Value, argument string, item int)
	// Causes says why these arguments are unknown, or why the resource is doubtful.
	Causes(arguments ...string) []Cause
}

var (
	keyInAddress = regexp.MustCompile(`\["([^"]*)"\]`)
	// namelessEnd matches the end of an address that is a module's only resource of its type.
	namelessEnd = regexp.MustCompile(`\.\w+\.(this|main|default)(\[0\])?$`)
)

// ShortName returns the part of the address that the resource's owner chose: its last key, or else its label.
func (r *Resource) ShortName() string {
	if keys := keyInAddress.FindAllStringSubmatch(r.Address, -1); keys != nil {
		return keys[len(keys)-1][1]
	}
	address := namelessEnd.ReplaceAllString(r.Address, "")
	return address[strings.LastIndex(address, ".")+1:]
}

// PlaceOf returns where the argument or key at a path is written, as closely as the input shows.
func (r *Resource) PlaceOf(path ...string) cluster.Place {
	if r.Code == nil {
		return r.Place
	}
	return r.Code.PlaceOf(path...)
}

// WaitsFor tells whether the plan or the source shows that Terraform creates the other resource first.
func (r *Resource) WaitsFor(other *Resource) bool {
	return r.Config.WaitsFor(other) || r.Code != nil && r.Code.WaitsFor(other)
}

// Config is what the input shows of the code behind a resource.
type Config interface {
	// Sets tells whether the code gives the argument at a path a value.
	Sets(path ...string) verdict.Verdict
	// Trace follows an unknown argument to the resources of these types that it is made from.
	Trace(path []string, types ...string) Trail
	// WaitsFor tells whether Terraform is known to create the other resource first, by references or depends_on.
	WaitsFor(other *Resource) bool
	// Provider returns the provider block that the resource goes through, as a resource. It is nil if there is none.
	Provider() *Resource
}

// Trail is where an expression's references lead. A plan lists those, and not what the expression does with them.
type Trail struct {
	Found []*Resource
	// Some is set when the value comes from some of the resources found, and not surely from each.
	Some bool
	// Constant is set when something known at plan time takes part: it may choose among the resources, or add to them.
	Constant bool
	// Opaque is set when something takes part that cannot be followed, such as a local.
	Opaque bool
}

// LeftToProvider tells whether an argument is not set, so that the provider fills it in.
// A plan shows such an argument as unknown, just as one that is set to something unknown.
func (r *Resource) LeftToProvider(path ...string) bool {
	argument := r.At(path...)
	if !argument.IsUnknown() {
		return argument.IsNull()
	}
	if r.Code != nil && r.Code.Sets(path...) != verdict.Maybe {
		return r.Code.Sets(path...) == verdict.No
	}
	switch r.Config.Sets(path...) {
	case verdict.No:
		return true
	case verdict.Yes:
		// An argument that is made from constants alone would be known, unless it is null.
		return !r.Config.Trace(path).Opaque
	}
	return false
}

// SetsUnknown tells whether an argument is, or may be, set to a value that is hidden.
func (r *Resource) SetsUnknown(path ...string) bool {
	return r.At(path...).IsHidden() && !r.LeftToProvider(path...)
}
