package read

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// setAsideUnknownTypes keeps a type that the catalog lacks from stopping the check of a folder.
// In a file that the user named it stays an error.
func (s *scan) setAsideUnknownTypes(c *cluster.Cluster) {
	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		g := &c.Groups[i]
		if s.isNamed(g.Place.File) {
			continue
		}
		var known []string
		for _, name := range g.InstanceTypes {
			if _, err := s.Catalog.Lookup(name); err == nil {
				known = append(known, name)
			} else {
				g.Unknown |= cluster.Types
				c.AddNotRead(gap.DescribeType, gap.Nothing, "%s: %s", g.Place, phrase.Sentence(err.Error()))
			}
		}
		g.InstanceTypes = known
	}
}
