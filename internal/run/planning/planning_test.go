package planning

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// tree reads YAML in which UNKNOWN stands for an unknown value.
func tree(t *testing.T, text string) *value.Node {
	t.Helper()
	documents, err := value.Parse(strings.ReplaceAll(text, "UNKNOWN", `"\0unknown"`))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func printed(node *value.Node) string {
	switch {
	case node.IsUnknown():
		return "UNKNOWN"
	case node.Kind == value.Text:
		return node.Text
	}
	text, _ := json.Marshal(node.Plain())
	return strings.ReplaceAll(string(text), `"\u0000unknown"`, "UNKNOWN")
}

// said gives a line for each fault, diagnostic and output.
func said(result Outcome) string {
	var text strings.Builder
	for _, fault := range result.Faults {
		fmt.Fprintf(&text, "fault at %s\n", fault)
	}
	for _, f := range report.Merge(result.Findings) {
		fmt.Fprintf(&text, "%s %s at %s: %s\n", f.Severity, f.Rule, f.Place(), f.Message())
	}
	for _, output := range result.Outputs.Fields {
		fmt.Fprintf(&text, "%s = %s\n", output.Key, printed(output.Value))
	}
	return text.String()
}

// table maps a name to a resource's arguments, and then what it must say, or after a ! must not.
type table map[string][]string

func (cases table) run(t *testing.T, resource func(generate.Request) Outcome) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			wantSaid(t, resource(generate.Request{Arguments: tree(t, "{"+c[0]+"}")}), c[1:]...)
		})
	}
}

func wantSaid(t *testing.T, result Outcome, parts ...string) {
	t.Helper()
	got := said(result)
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %s in:\n%.3000s", part, got)
		}
	}
}

// applied returns the state that a resource has once it is applied.
func applied(t *testing.T, resource func(generate.Request) Outcome, arguments string) *value.Node {
	t.Helper()
	state := tree(t, "{"+arguments+"}")
	state.Fields = append(state.Fields, resource(generate.Request{Arguments: state}).Outputs.Fields...)
	return state
}

const dbGroup = "node_group: [{name: db, instance_types: [m5d.4xlarge], zones: [us-east-1a], min_size: 1}]"

func pool(arguments string) string {
	return cmp.Or(arguments, "name: db") + ", instance_types: [m7i.large], zones: [us-east-1a]"
}

// judged returns a resource as the provider runs it.
func judged(resource func(generate.Request) generate.Result) func(generate.Request) Outcome {
	return func(request generate.Request) Outcome { return Judge(resource(request), nil) }
}

var (
	nodePool     = judged(generate.NodePool)
	csiAddon     = judged(generate.CSIAddon)
	clusterCheck = judged(generate.ClusterCheck)
)
