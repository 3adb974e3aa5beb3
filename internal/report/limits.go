package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

// Limits is the kinds of node to print limits for.
type Limits []attach.Node

func driverDefault(n attach.Node) int { return attach.Advertised(n.Type, n.Safe().SystemVolumes) }

// Text writes a table of where each type's slots go. A single type's sum is also given in words.
func (nodes Limits) Text(w io.Writer, style Style) error {
	columns := []struct {
		heading string
		// optional columns are left out when they hold only zeros.
		optional bool
		value    func(attach.Node) int
	}{
		{"SLOTS", false, func(n attach.Node) int { return n.Safe().Slots }},
		{"- SYSTEM", false, func(n attach.Node) int { return n.Safe().SystemVolumes }},
		{"- INTERFACES", false, func(n attach.Node) int { return n.Safe().InterfaceSlots }},
		{"- CEILING", true, func(n attach.Node) int { return n.Safe().AboveCeiling }},
		{"- HEADROOM", true, func(n attach.Node) int { return n.Headroom }},
		{"= LIMIT", false, func(n attach.Node) int { return n.Safe().Limit }},
		{"DRIVER DEFAULT", false, driverDefault},
	}
	rows := [][]string{{"TYPE", "KIND"}}
	for _, n := range nodes {
		rows = append(rows, []string{n.Type.Name, string(n.Type.Kind)})
	}
	for _, column := range columns {
		if column.optional && !slices.ContainsFunc(nodes, func(n attach.Node) bool { return column.value(n) > 0 }) {
			continue
		}
		rows[0] = append(rows[0], column.heading)
		for i, n := range nodes {
			rows[i+1] = append(rows[i+1], fmt.Sprintf("%*s", len(column.heading), strconv.Itoa(column.value(n))))
		}
	}
	p := &Page{Style: style}
	if err := p.table(rows); err != nil {
		return err
	}
	if len(nodes) == 1 {
		p.Blank()
		p.Paragraph("", Plain, nodes[0].Explain(), Plain)
	}
	return p.Print(w)
}

func (p *Page) table(rows [][]string) error {
	table := tabwriter.NewWriter(&p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, asLineStart(strings.Join(row, "\t")))
	}
	return table.Flush()
}

// JSON writes the limits under the names that the provider's data source gives them.
func (nodes Limits) JSON(w io.Writer) error {
	type row struct {
		InstanceType      string       `json:"instance_type"`
		Limit             int          `json:"limit"`
		AttachmentKind    catalog.Kind `json:"attachment_kind"`
		Slots             int          `json:"slots"`
		SystemVolumes     int          `json:"system_volumes"`
		NetworkInterfaces int          `json:"network_interfaces"`
		DriverDefault     int          `json:"driver_default"`
		Explanation       string       `json:"explanation"`
	}
	rows := make([]row, len(nodes))
	for i, n := range nodes {
		b := n.Safe()
		rows[i] = row{
			n.Type.Name, b.Limit, n.Type.Kind, b.Slots, b.SystemVolumes, b.Interfaces, driverDefault(n), n.Explain(),
		}
	}
	return writeJSON(w, rows)
}
