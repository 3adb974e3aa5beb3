package catalog

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	updatedPrefix = "# Updated: "
	sources       = "# Filled from the tables of aws-ebs-csi-driver v1.69.0 (2026-12-01) and " +
		`amazon-vpc-cni-k8s v1.23.4 (2026-12-02), moto
# 5.1.22's copy of DescribeInstanceTypes, and Karpenter's instance type reference (2026-08-18). All derive from that
# one EC2 API. The processors and memory of r9g and r9gd are from AWS's announcement.`
	columns = "instance_type,kind,slots,max_enis,ipv4_per_eni,network_cards,architecture,vcpus,memory_mib," +
		"cpu_maker,clock_mhz,ebs_mbps,network_mbps,encrypts_in_transit,local_nvme_gb,efas," +
		"gpu_maker,gpu_name,gpus,gpu_memory_mib,accelerator_maker,accelerator_name,accelerators,neuron_cores"
)

// cells points at a row's fields in the order of the columns.
func cells(t *InstanceType, h *Hardware) []any {
	return []any{
		&t.Name, (*string)(&t.Kind), &t.Slots, &t.MaxENIs, &t.IPv4PerENI, &t.NetworkCards,
		(*string)(&t.Architecture), &t.VCPUs, &t.MemoryMiB,
		&h.CPUMaker, &h.ClockMHz, &h.EBSMbps, &h.NetworkMbps, &h.EncryptsInTransit, &h.LocalNVMeGB, &h.EFAs,
		&h.GPU.Maker, &h.GPU.Name, &h.GPU.Count, &h.GPUMemoryMiB,
		&h.Accelerator.Maker, &h.Accelerator.Name, &h.Accelerator.Count, &h.NeuronCores,
	}
}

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
		row, err := parseRecord(record)
		if err != nil {
			return Catalog{}, fmt.Errorf("%s: %w", record[0], err)
		}
		c.rows[row.Name] = row
	}
	return c, nil
}

func parseRecord(record []string) (InstanceType, error) {
	var row InstanceType
	var hardware Hardware
	for column, cell := range cells(&row, &hardware) {
		var err error
		switch text := record[column]; cell := cell.(type) {
		case *string:
			*cell = text
		case *int:
			*cell, err = strconv.Atoi(cmp.Or(text, "0"))
		case *bool:
			*cell, err = strconv.ParseBool(cmp.Or(text, "false"))
		}
		if err != nil {
			return InstanceType{}, err
		}
	}
	if hardware != (Hardware{}) {
		row.Hardware = &hardware
	}
	return row, nil
}

// CSV returns the catalog in the form in which it is embedded.
func (c Catalog) CSV() []byte {
	text := fmt.Appendf(nil, "%s%s\n%s\n%s\n", updatedPrefix, c.Updated, sources, columns)
	for _, row := range c.All() {
		text = append(text, row.record()+"\n"...)
	}
	return text
}

// record leaves a zero value's cell empty.
func (t InstanceType) record() string {
	fields := cells(&t, cmp.Or(t.Hardware, &Hardware{}))
	record := make([]string, len(fields))
	for column, cell := range fields {
		switch cell := cell.(type) {
		case *string:
			record[column] = *cell
		case *int:
			if *cell != 0 {
				record[column] = strconv.Itoa(*cell)
			}
		case *bool:
			if *cell {
				record[column] = "true"
			}
		}
	}
	return strings.Join(record, ",")
}
