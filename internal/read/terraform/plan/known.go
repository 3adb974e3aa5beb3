package plan

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
	return list.Distinct(list.Map(p.doc.result(), func(r *record) string {
		_, name, _, _ := splitPath(r.Address).resource()
		return name
	}))
}
