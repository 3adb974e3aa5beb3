package release

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed driver-counts.csv
var countsCSV string

// NewestCounted is the newest driver whose table of instance types has been read.
var NewestCounted = Must("v1.69.0")

// Count is how a release of the driver counts the slots of one instance type.
type Count struct {
	// Slots is what it starts from, with one network interface attached and no volume.
	Slots               int
	SubtractsInterfaces bool
}

type countRow struct {
	Count
	releases Behaviour
}

const otherTypes = "*"

var countRows = sync.OnceValue(func() map[string][]countRow {
	table := csv.NewReader(strings.NewReader(countsCSV))
	table.Comment = '#'
	records, err := table.ReadAll()
	if err != nil {
		panic(fmt.Sprintf("the embedded counts are damaged: %v", err))
	}
	rows := map[string][]countRow{}
	for _, record := range records[1:] {
		slots, _ := strconv.Atoi(record[1])
		row := countRow{Count{slots, record[2] == "shared"}, in(strings.Fields(record[0])...)}
		for _, name := range strings.Fields(record[3]) {
			rows[name] = append(rows[name], row)
		}
	}
	return rows
})

// CountOf returns how a known release of the driver counts an instance type.
func CountOf(instanceType string, driver Version) Count {
	for _, name := range []string{instanceType, otherTypes} {
		for _, row := range countRows()[name] {
			if row.releases.In(driver) {
				return row.Count
			}
		}
	}
	return Count{}
}

// RecountsOf returns, oldest first, the releases at which the count of an instance type may change.
func RecountsOf(instanceType string) []Version {
	var turns []Version
	for _, row := range slices.Concat(countRows()[instanceType], countRows()[otherTypes]) {
		for _, span := range row.releases {
			turns = append(turns, span.From)
			if span.Until.Known() {
				turns = append(turns, span.Until)
			}
		}
	}
	slices.SortFunc(turns, Version.Compare)
	return turns
}
