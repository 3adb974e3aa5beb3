package plan

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// record is a resource as the document has it. It is the resource's resource.Config.
type record struct {
	resource.Resource
	instance
	// name is the address of its block within the module.
	name                     string
	data, unknown, sensitive json.RawMessage
	root                     *root
}

// root is a root module with all that is under it.
type root struct {
	*module
	file      string
	providers map[string]*blockConfig
	byType    map[string][]*record
	set       *resource.Set
}

func newRoot(file string, config configuration, records []*record) *root {
	top := &root{
		module: newModule(instance{}, config.RootModule), file: file, providers: config.Providers,
		byType: map[string][]*record{},
	}
	top.set = resource.NewSet(top.load)
	for _, r := range records {
		top.byType[r.Type] = append(top.byType[r.Type], r)
	}
	return top
}

func (top *root) load(resourceType string) []*resource.Resource {
	records := top.byType[resourceType]
	slices.SortStableFunc(records, func(a, b *record) int { return strings.Compare(a.Address, b.Address) })
	var loaded []*resource.Resource
	for _, r := range records {
		top.adopt(r)
		r.decode()
		r.Place = cluster.Place{File: top.file, Address: r.Address}
		r.Config = r
		loaded = append(loaded, &r.Resource)
	}
	return loaded
}

func (r *record) decode() {
	r.Value = resource.NewValue(nodeOf(decodeJSON(r.data), decodeJSON(r.unknown), decodeJSON(r.sensitive)))
}

// adopt files a resource under the module that its address names.
func (top *root) adopt(r *record) {
	in := top.module
	path := splitPath(r.Address)
	var modules []string
	for path.first() == "module" {
		name, key, rest := path.rest().named()
		in = in.child(name, key)
		modules = append(modules, "module."+name+key)
		path = rest
	}
	r.Module = strings.Join(modules, ".")
	r.IsData = path.first() == "data"
	_, r.name, r.key, _ = path.resource()
	r.root = top
	r.in = in
	r.block = in.config.resource(r.name)
	in.resources[r.name] = append(in.resources[r.name], r)
}

// Sets cannot tell for a state, which has no code, nor within a dynamic block, which a plan leaves out.
func (r *record) Sets(path ...string) verdict.Verdict {
	switch {
	case r.block == nil:
		return verdict.Maybe
	case r.block.argument(path...) != nil:
		return verdict.Yes
	case len(path) > 1 && r.block.argument(path[0]) == nil && !r.At(path[0]).IsUnknown():
		return verdict.Maybe
	}
	return verdict.No
}

func (r *record) Trace(path []string, types ...string) resource.Trail {
	for _, resourceType := range types {
		r.root.set.All(resourceType) // which files them under their modules
	}
	found := (&tracer{kinds: types}).expression(r.instance, r.block.argument(path...))
	resources := list.Map(found.found, func(other *record) *resource.Resource { return &other.Resource })
	return resource.Trail{Found: resources, Some: found.some, Constant: found.constant, Opaque: found.opaque}
}
