package cluster

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// Gap is something that a reader or a rule could not examine.
type Gap struct {
	Rule string
	// Reason is whole without the step. A gap that has none is not listed: the rules that it hinders speak of it.
	Reason string
	Step   gap.Step
	// Object is what lacks an input. It is zero where that is the cluster as a whole, and of a reader's gap it has
	// at most the place.
	Object Object
	// Aspects are those of a group that are lacking.
	Aspects Aspects
	// Hides is what the cluster may have because of it, beyond what was read.
	Hides gap.Things
}

// AllRules stands in Gap.Rule for input that no rule saw.
const AllRules = "*"

// NotRead returns the gap for input that no rule saw.
func NotRead(step gap.Step, hides gap.Things, format string, arguments ...any) Gap {
	return Gap{Rule: AllRules, Step: step, Hides: hides, Reason: fmt.Sprintf(format, arguments...)}
}

// At returns the gap with the place of what was not read.
func (g Gap) At(place Place) Gap {
	g.Object.Place = place
	return g
}

// AddGap lists input that no rule saw. Copies of the cluster keep their own lists.
func (c *Cluster) AddGap(g Gap) { c.Gaps = append(slices.Clip(c.Gaps), g) }

// AddNotRead is AddGap of NotRead.
func (c *Cluster) AddNotRead(step gap.Step, hides gap.Things, format string, arguments ...any) {
	c.AddGap(NotRead(step, hides, format, arguments...))
}

// AddUnlisted records that the cluster may have more, where no input that was passed over is to blame:
// the user has said so, or what was read implies it.
func (c *Cluster) AddUnlisted(things gap.Things) {
	if g := (Gap{Rule: AllRules, Hides: things}); things != gap.Nothing && !slices.Contains(c.Gaps, g) {
		c.AddGap(g)
	}
}

// Hidden returns all that the cluster's gaps may hide.
func (c *Cluster) Hidden() gap.Things {
	var all gap.Things
	for i := range c.Gaps {
		all |= c.Gaps[i].Hides
	}
	return all
}

// MayLack tells whether the cluster may have any of these things beyond what was read.
func (c *Cluster) MayLack(things gap.Things) bool { return c.Hidden().Has(things) }

// Listed returns the gaps that a report names.
func Listed(gaps []Gap) []Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(g Gap) bool { return g.Reason == "" })
}
