package harness

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// Case is the expect.json of a folder in testdata/cases.
type Case struct {
	Folder string `json:"-"`
	About  string
	// Inputs are by default the case's *.yaml files and plan.json.
	Inputs, Args []string
	Exit         int
	// Findings lists all that is found, as "error node-plugin-missing eks.tf:23". The line of a second cause follows.
	Findings []string
	// Checked rules are not listed as not checked.
	Checked    []string
	NotChecked bool `json:"not_checked"`
	// Mentions is text of the findings, Avoids text of none, and Says text anywhere in the output.
	Mentions, Avoids, Says []string
}

// Cases reads every case.
func Cases(t testing.TB) []Case {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(Root(), "testdata", "cases", "*", "expect.json"))
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	cases := make([]Case, len(paths))
	for i, path := range paths {
		decoder := json.NewDecoder(strings.NewReader(ReadFile(t, path)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&cases[i]); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		cases[i].Folder = filepath.Dir(path)
	}
	return cases
}
