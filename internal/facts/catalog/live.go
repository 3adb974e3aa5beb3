package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// xenSlots is what the EBS CSI driver allows on Xen, where the API says 40.
const xenSlots = 39

// dedicatedMetal lists the types that the API calls shared and the driver (v1.69.0) knows to be dedicated.
var dedicatedMetal = strings.Fields(`
	c8a.metal-48xl c8gb.metal-24xl c8gn.metal-24xl c8ib.metal-48xl c8ib.metal-96xl c8id.metal-48xl
	c8id.metal-96xl c8in.metal-48xl c8in.metal-96xl c9g.metal-48xl c9gd.metal-48xl i7i.metal-24xl
	i7i.metal-48xl i7ie.metal-24xl i7ie.metal-48xl i8g.metal-48xl i8ge.metal-24xl i8ge.metal-48xl
	m8a.metal-48xl m8gb.metal-24xl m8gn.metal-24xl m8ib.metal-48xl m8ib.metal-96xl m8id.metal-48xl
	m8id.metal-96xl m8idb.metal-48xl m8idb.metal-96xl m8idn.metal-48xl m8idn.metal-96xl m8in.metal-48xl
	m8in.metal-96xl m9g.metal-48xl m9gd.metal-48xl r8a.metal-48xl r8gb.metal-24xl r8gn.metal-24xl
	r8ib.metal-48xl r8ib.metal-96xl r8id.metal-48xl r8id.metal-96xl r8idb.metal-48xl r8idb.metal-96xl
	r8idn.metal-48xl r8idn.metal-96xl r8in.metal-48xl r8in.metal-96xl r9g.metal-48xl r9gd.metal-48xl
	x8i.metal-48xl x8i.metal-96xl
`)

// Corrected applies the known corrections to a row as DescribeInstanceTypes reports it.
func (t InstanceType) Corrected() InstanceType {
	switch {
	case t.Kind == Xen:
		t.Slots = min(t.Slots, xenSlots)
	case slices.Contains(dedicatedMetal, t.Name):
		t.Kind = Dedicated
	}
	return t
}

// Refreshed returns the catalog with live rows in place of its own, and a line for each change.
// It drops no row, since old nodes outlive a type's sale. It also keeps architectures,
// which choose the default AMI type and so could replace a node group.
func (c Catalog) Refreshed(live []InstanceType, day string) (Catalog, []string, error) {
	live = slices.Clone(live)
	for i, row := range live {
		if old := c.rows[row.Name].Architecture; old != "" {
			live[i].Architecture = old
		}
	}
	next, err := c.With(live...)
	if err != nil {
		return Catalog{}, nil, err
	}
	var changes []string
	for _, row := range next.All() {
		switch old, existed := c.rows[row.Name]; {
		case !existed:
			changes = append(changes, "added   "+row.record())
		case old.record() != row.record():
			changes = append(changes, fmt.Sprintf("changed %s (was %s)", row.record(), old.record()))
		}
	}
	if len(changes) > 0 {
		next.Updated = day
	}
	return next, changes, nil
}
