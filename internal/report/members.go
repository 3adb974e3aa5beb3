package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

var bonds = [...]string{
	cluster.ByDefinition:    "Defined in",
	cluster.ByConfiguration: "By the configuration",
	cluster.ByName:          "By naming the cluster",
	cluster.ByWord:          "By a word in the path",
	cluster.ByFolder:        "By the nearest folder",
	cluster.AsAlternative:   "In this variant alone",
	cluster.ByDefault:       "With no other cluster to go to",
	cluster.Undecided:       "May belong to a cluster",
}

// Members writes what was checked together, and which step of the rule joined it.
func (r Run) Members(w io.Writer, style Style) error {
	p := &Page{Style: style}
	for _, result := range r.Results {
		var paths [len(bonds)][]string
		for _, m := range result.Cluster.Members {
			paths[m.By] = append(paths[m.By], cmp.Or(m.Path, "the named files"))
		}
		if len(result.Cluster.Members) > 0 {
			p.Paragraph("Checked together: ", Bold, result.heading(), Bold)
		}
		for bond, own := range paths {
			if len(own) > 0 {
				p.Paragraph("  - ", Plain, bonds[bond]+": "+strings.Join(slices.Compact(own), ", "), Plain)
			}
		}
	}
	p.Blank()
	return p.Print(w)
}
