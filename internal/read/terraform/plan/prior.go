package plan

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

func (c resourceChange) does(action string) bool {
	return c.Deposed == "" && slices.Contains(c.Change.Actions, action)
}

func (p *Plan) hasChange(test func(resourceChange) bool) bool {
	return slices.ContainsFunc(p.doc.ResourceChanges, test)
}

// IsState tells a state from a plan.
func (p *Plan) IsState() bool {
	return p.doc.Configuration.RootModule == nil && len(p.doc.ResourceChanges) == 0
}

// Altered returns the resources of some types that the plan updates, replaces or destroys.
func (p *Plan) Altered(isOf func(resourceType string) bool) (all []cluster.Alteration) {
	for _, c := range p.doc.ResourceChanges {
		if isOf(c.Type) && (c.does("update") || c.does("delete")) {
			all = append(all, cluster.Alteration{Address: c.Address, IsDeletion: c.does("delete")})
		}
	}
	return all
}

// Forgets tells whether the plan drops a resource of these types from the state, and leaves it in place.
func (p *Plan) Forgets(types ...string) bool {
	return p.hasChange(func(c resourceChange) bool { return slices.Contains(types, c.Type) && c.does("forget") })
}

// Destroys tells whether the plan destroys or replaces the resource at an address.
func (p *Plan) Destroys(address string) bool {
	address = p.MovedTo(address)
	return p.hasChange(func(c resourceChange) bool { return c.Address == address && c.does("delete") })
}

// Interruptions returns the addresses of the resources that the plan destroys, and of those that it creates.
// One that is replaced is among both, unless the new one is made first.
func (p *Plan) Interruptions() (destroyed, created map[string]bool) {
	destroyed, created = map[string]bool{}, map[string]bool{}
	for _, c := range p.doc.ResourceChanges {
		if c.Deposed == "" && !slices.Equal(c.Change.Actions, []string{"create", "delete"}) {
			destroyed[c.Address], created[c.Address] = c.does("delete"), c.does("create")
		}
	}
	return destroyed, created
}

// MovedTo returns the address that a resource of the prior state has afterwards.
func (p *Plan) MovedTo(address string) string {
	for _, c := range p.doc.ResourceChanges {
		if c.PreviousAddress == address && address != "" {
			return c.Address
		}
	}
	return address
}

// Prior returns the resources that exist before the plan is applied, without those that it only forgets.
func (p *Plan) Prior() *resource.Set {
	isForgotten := map[string]bool{}
	for _, c := range p.doc.ResourceChanges {
		isForgotten[c.Address] = isForgotten[c.Address] || c.does("forget")
	}
	records := p.doc.PriorState.Values.records()
	records = slices.DeleteFunc(records, func(r *record) bool { return isForgotten[r.Address] })
	return newRoot(p.File, configuration{}, records).set
}
