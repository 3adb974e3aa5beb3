package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/slots"
)

// gauges are written for nodes and for zones.
var gauges = []struct {
	name, help string
	of         func(slots.Figures) slots.Count
}{
	{"used", "EBS volumes that the scheduler counts.", func(f slots.Figures) slots.Count { return f.Used }},
	{"advertised", "EBS volumes that the scheduler allows.", func(f slots.Figures) slots.Count { return f.Advertised }},
	{"safe", "EBS volumes that can always be attached.", func(f slots.Figures) slots.Count { return f.Safe }},
	{"free", "Further EBS volumes that are both allowed and safe.", func(f slots.Figures) slots.Count { return f.Free }},
}

// labelEscapes are the format's own. Printable has spelled out line breaks by then.
var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func label(name, value string) string {
	return name + `="` + labelEscapes.Replace(Printable(value)) + `"`
}

// Prometheus writes the text exposition format. An unknown figure has no sample.
func (s Slots) Prometheus(w io.Writer) error {
	p := &Page{}
	family := func(name, help string) func(labels string, value int) {
		p.Line(fmt.Sprintf("# HELP %s %s\n# TYPE %[1]s gauge", name, help))
		return func(labels string, value int) { p.Line(fmt.Sprintf("%s%s %d", name, labels, value)) }
	}
	labelsOf := func(n slots.Node) string {
		return fmt.Sprintf("{%s,%s,%s,%s}",
			label("node", n.Name), label("zone", n.Zone), label("instance_type", n.InstanceType), label("group", n.Group))
	}
	for _, gap := range s.gaps() {
		p.Line("# Not checked: " + Printable(gap.Reason))
	}
	nodes := s.WithSlots()
	for _, gauge := range gauges {
		sample := family("ebsk8s_node_slots_"+gauge.name, gauge.help)
		for _, n := range nodes {
			if count := gauge.of(n.Figures); count.IsKnown {
				sample(labelsOf(n), count.N)
			}
		}
		sample = family("ebsk8s_zone_slots_"+gauge.name, gauge.help)
		for _, z := range s.Zones {
			if count := gauge.of(z.Figures); count.IsKnown {
				sample("{"+label("zone", z.Name)+"}", count.N)
			}
		}
	}
	// An alert on a missing sample never fires, nor one on a file that is no longer renewed.
	sample := family("ebsk8s_node_slots_unknown", "1 if the node's free slots are unknown, and 0 otherwise.")
	for _, n := range nodes {
		if n.Free.IsKnown {
			sample(labelsOf(n), 0)
		} else {
			sample(labelsOf(n), 1)
		}
	}
	if !s.Now.IsZero() {
		family("ebsk8s_slots_timestamp_seconds", "When the cluster was read.")("", int(s.Now.Unix()))
	}
	return p.Print(w)
}
