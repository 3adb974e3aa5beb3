package catalog

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	updatedPrefix = "# Updated: "
	sources       = `# First filled from the tables of aws-ebs-csi-driver v1.63.0 and amazon-vpc-cni-k8s v1.23.2, moto 5.1.22's
# copy of DescribeInstanceTypes, and Karpenter's instance type reference. All derive from that one EC2 API.`
	columns = "instance_type,kind,slots,max_enis,ipv4_per_eni,network_cards,architecture,vcpus,memory_mib"
)

// Read parses what CSV wrote.
func Read(r io.Reader) (Catalog, error) {
	buffered := bufio.NewReader(r)
	first, _ := buffered.ReadString('\n')
	updated, ok := strings.CutPrefix(strings.TrimSpace(first), updatedPrefix)
	if !ok {
		return Catalog{}, fmt.Errorf("the first line must begin with %q", updatedPrefix)
	}
	table := csv.NewReader(buffered)
	table.Comment = '#'
	records, err := table.ReadAll()
	if err != nil {
		return Catalog{}, err
	}
	if len(records) == 0 || strings.Join(records[0], ",") != columns {
		return Catalog{}, errors.New("the columns must be " + columns)
	}
	c := Catalog{Updated: updated, rows: make(map[string]InstanceType, len(records))}
	for _, record := range records[1:] {
		row := InstanceType{Name: record[0], Kind: Kind(record[1]), Architecture: Architecture(record[6])}
		for column, figure := range []*int{
			2: &row.Slots, 3: &row.MaxENIs, 4: &row.IPv4PerENI, 5: &row.NetworkCards, 7: &row.VCPUs, 8: &row.MemoryMiB,
		} {
			if figure == nil {
				continue
			}
			if *figure, err = strconv.Atoi(record[column]); err != nil {
				return Catalog{}, fmt.Errorf("%s: %w", row.Name, err)
			}
		}
		c.rows[row.Name] = row
	}
	return c, nil
}

// CSV returns the catalog in the form in which it is embedded.
func (c Catalog) CSV() []byte {
	text := fmt.Appendf(nil, "%s%s\n%s\n%s\n", updatedPrefix, c.Updated, sources, columns)
	for _, row := range c.All() {
		text = append(text, row.record()+"\n"...)
	}
	return text
}

func (t InstanceType) record() string {
	return fmt.Sprintf("%s,%s,%d,%d,%d,%d,%s,%d,%d",
		t.Name, t.Kind, t.Slots, t.MaxENIs, t.IPv4PerENI, t.NetworkCards, t.Architecture, t.VCPUs, t.MemoryMiB)
}
