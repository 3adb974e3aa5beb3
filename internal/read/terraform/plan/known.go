package plan

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// Attributes returns those of the resource at an address, once the plan is applied.
func (p *Plan) Attributes(address string) (resource.Value, bool) {
	if p.byAddress == nil {
		p.byAddress = map[string]*record{}
		for _, r := range p.doc.result() {
			p.byAddress[r.Address] = r
		}
	}
	r := p.byAddress[address]
	if r == nil {
		return resource.Value{}, false
	}
	if r.IsNull() {
		r.decode()
	}
	return r.Value, true
}

// Variable returns the value that a variable of the root had. Only the source says whether it is sensitive.
func (p *Plan) Variable(name string) (resource.Value, bool) {
	variable, exists := p.doc.Variables[name]
	return resource.NewValue(nodeOf(decodeJSON(variable.Value), nil, nil)), exists
}

// Blocks lists the resources and module calls of the root that have instances, as in aws_vpc.main and module.eks.
func (p *Plan) Blocks() []string {
	var names []string
	for _, r := range p.doc.result() {
		path := splitPath(r.Address)
		_, name, _, _ := path.resource()
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
