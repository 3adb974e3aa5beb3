package cluster

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// Cure says why the input does not resolve a Terraform resource, and by which step it would.
type Cure struct {
	Address string
	// Aspects are those of a group that it is about. Without any it is about all of the resource.
	Aspects Aspects
	// Reason is whole sentences.
	Reason string
	Step   gap.Step
}

// CuredBy returns the gap with the step and the further reason of a cure.
func (g Gap) CuredBy(cure Cure) Gap {
	g.Step = cure.Step
	g.Reason += " " + cure.Reason
	return g
}

// AddCures gives each gap that names no step the one that a reader has recorded for its object.
func (c *Cluster) AddCures(gaps []Gap) {
	byAddress := map[string][]Cure{}
	for _, cure := range c.Cures {
		byAddress[cure.Address] = append(byAddress[cure.Address], cure)
	}
	for i, g := range gaps {
		cures := byAddress[g.Object.Place.Address]
		fits := func(cure Cure) bool { return cure.Aspects == 0 || cure.Aspects.Has(g.Aspects) }
		switch at := slices.IndexFunc(cures, fits); {
		case g.Step != gap.NoStep:
		case at >= 0:
			gaps[i] = g.CuredBy(cures[at])
		case g.Aspects != 0:
			gaps[i] = g.CuredBy(Cure{Reason: "State that, or check again once it is known."})
		}
	}
}
