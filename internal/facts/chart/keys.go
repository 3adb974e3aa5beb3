package chart

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

//go:embed keys.csv
var keysCSV string

// keySpec is what a stretch of releases takes at one key.
type keySpec struct {
	releases release.Span
	// types are JSON Schema's, or "any".
	types      []string
	constraint string
}

// keyTables holds each installer's keys by dotted path, the oldest stretch first.
var keyTables = sync.OnceValue(func() map[cluster.Installer]map[string][]keySpec {
	reader := csv.NewReader(strings.NewReader(keysCSV))
	reader.Comment = '#'
	records, err := reader.ReadAll()
	if err != nil {
		panic(fmt.Sprintf("the embedded keys are damaged: %v", err))
	}
	tables := map[string]map[string][]keySpec{"addon": {}, "chart": {}}
	for _, record := range records[1:] {
		spec := keySpec{
			releases:   release.Span{From: release.Must(record[2])},
			types:      strings.Split(record[4], "|"),
			constraint: record[5],
		}
		if record[3] != "" {
			spec.releases.Until = release.Must(record[3])
		}
		tables[record[0]][record[1]] = append(tables[record[0]][record[1]], spec)
	}
	return map[cluster.Installer]map[string][]keySpec{cluster.Addon: tables["addon"], cluster.Chart: tables["chart"]}
})

func specOf(driver cluster.Driver, key string) (keySpec, bool) {
	for _, spec := range keyTables()[driver.Installer][key] {
		if spec.releases.Holds(driver.Installed()) {
			return spec, true
		}
	}
	return keySpec{}, false
}

// Takes tells whether the installed add-on or chart takes a key such as node.affinity.
func Takes(driver cluster.Driver, key string) bool {
	_, ok := specOf(driver, key)
	return ok
}

// FirstTaking returns the first later release that takes a key, if there is one.
func FirstTaking(driver cluster.Driver, key string) release.Version {
	for _, spec := range keyTables()[driver.Installer][key] {
		if spec.releases.From.After(driver.Installed()) {
			return spec.releases.From
		}
	}
	return release.Version{}
}

// siblings lists the keys that the installation takes under a prefix such as "node.".
func siblings(driver cluster.Driver, prefix string) []string {
	var names []string
	for key := range keyTables()[driver.Installer] {
		if name, under := strings.CutPrefix(key, prefix); under && !strings.Contains(name, ".") && Takes(driver, key) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
