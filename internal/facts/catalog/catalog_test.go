package catalog

import (
	"bytes"
	"strings"
	"testing"
)

func TestEmbeddedRowsAreCompleteAndSorted(t *testing.T) {
	c := Embedded()
	if len(c.All()) < 1404 {
		t.Fatalf("the catalog has %d rows, and none may ever be dropped", len(c.All()))
	}
	entryNames := map[string]bool{}
	for _, row := range c.All() {
		if err := row.validate(); err != nil || row.Architecture == "" {
			t.Errorf("%+v: %v", row, err)
		}
		entryNames[strings.ReplaceAll(row.Name, ".", "-")] = true
	}
	if len(entryNames) != len(c.All()) {
		t.Error("two types would give their DaemonSets the same name")
	}
	if !bytes.Equal(c.CSV(), embeddedCSV) {
		t.Error("a refresh that changes nothing would rewrite the file")
	}
}

func TestMatch(t *testing.T) {
	for pattern, want := range map[string]string{
		"M5.Large ":  "m5.large",
		"d3.?xlarge": "d3.2xlarge d3.4xlarge d3.8xlarge",
		"m5.lage":    `Instance type "m5.lage" is not in the catalog of ` + Embedded().Updated + ". Did you mean m5.large, ",
		"q1.*":       "No instance type",
		"m5.[":       "the value is not a valid glob",
	} {
		rows, err := Embedded().Match(pattern)
		var got []string
		for _, row := range rows {
			got = append(got, row.Name)
		}
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && strings.Join(got, " ") != want {
			t.Errorf("Match(%q) = %v, %v; want %s", pattern, got, err, want)
		}
	}
}

func TestWithCorrectsACopy(t *testing.T) {
	corrected, err := Embedded().With(InstanceType{Name: "M5.large", Slots: 20})
	row, _ := corrected.Lookup("m5.large")
	original, _ := Embedded().Lookup("m5.large")
	if err != nil || row.Slots != 20 || row.MaxENIs != 3 || original.Slots != 27 {
		t.Errorf("corrected %+v, original %+v, %v", row, original, err)
	}
	for want, row := range map[string]InstanceType{
		"family.size":     {Name: "large", Kind: Dedicated, Slots: 1},
		"attachment_kind": {Name: "z9.large", Slots: 1},
		"needs slots":     {Name: "z9.large", Kind: Dedicated},
		"max_enis":        {Name: "z9.large", Kind: Shared, Slots: 27},
	} {
		if _, err := Embedded().With(row); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("With(%+v) = %v, want %s", row, err, want)
		}
	}
}
