package tfplan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// MaxSize is the size in bytes of the largest input that Read takes.
const MaxSize = 200 << 20

var (
	errBinaryPlan = errors.New("this is a binary plan: run `terraform show -json` on it, and check what that prints")
	errRawState   = errors.New("this is a raw state file: run `terraform show -json` on it, and check what that prints")
	errLog        = errors.New("this is Terraform's log, not a plan: run `terraform plan -out=tfplan`, " +
		"then `terraform show -json tfplan`, and check what that prints")
)

// Recognize tells whether data is something of Terraform's, be it whole or cut, and whether or not Read can use it.
func Recognize(data []byte) bool {
	return isBinaryPlan(data) || firstTelltale(data) != ""
}

func isBinaryPlan(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) && bytes.Contains(data, []byte("tfplan"))
}

const logKey = "@level"

var telltales = []string{"format_version", "terraform_version", "planned_values", "resource_changes", "prior_state", "lineage", logKey}

// firstTelltale returns the first top-level key that only Terraform writes. Unless a tool has sorted the keys, it is near the start.
func firstTelltale(data []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return ""
	}
	for decoder.More() {
		token, _ := decoder.Token()
		if key, _ := token.(string); slices.Contains(telltales, key) {
			return key
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return ""
}

// document is a plan or a state. Attributes stay raw, as most resources of a large plan are of no interest.
type document struct {
	FormatVersion string `json:"format_version"`
	Lineage       string `json:"lineage"`
	Errored       bool   `json:"errored"`
	Complete      *bool  `json:"complete"`

	Values     stateValues `json:"values"`
	PriorState struct {
		Values stateValues `json:"values"`
	} `json:"prior_state"`
	ResourceChanges []resourceChange `json:"resource_changes"`
	Configuration   struct {
		RootModule *moduleConfig `json:"root_module"`
	} `json:"configuration"`
}

type stateValues struct {
	RootModule stateModule `json:"root_module"`
}

type stateModule struct {
	Resources []struct {
		Address    string          `json:"address"`
		Type       string          `json:"type"`
		DeposedKey string          `json:"deposed_key"`
		Values     json.RawMessage `json:"values"`
		Sensitive  json.RawMessage `json:"sensitive_values"`
	} `json:"resources"`
	ChildModules []stateModule `json:"child_modules"`
}

type resourceChange struct {
	Address         string `json:"address"`
	PreviousAddress string `json:"previous_address"`
	Type            string `json:"type"`
	Deposed         string `json:"deposed"`
	Change          struct {
		Actions   []string        `json:"actions"`
		After     json.RawMessage `json:"after"`
		Unknown   json.RawMessage `json:"after_unknown"`
		Sensitive json.RawMessage `json:"after_sensitive"`
	} `json:"change"`
}

func decode(data []byte) (*document, error) {
	switch {
	case len(data) > MaxSize:
		return nil, fmt.Errorf("a plan or state may have at most %d MiB", MaxSize>>20)
	case isBinaryPlan(data):
		return nil, errBinaryPlan
	case firstTelltale(data) == logKey:
		return nil, errLog
	}
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, withoutQuotes(err, len(data))
	}
	switch major, _, _ := strings.Cut(doc.FormatVersion, "."); {
	case doc.Lineage != "":
		return nil, errRawState
	case major != "0" && major != "1":
		return nil, errors.New("format_version must be 1.x, as `terraform show -json` prints it")
	}
	return &doc, nil
}

// withoutQuotes rewords the errors of encoding/json, which quote input that may be sensitive.
func withoutQuotes(err error, size int) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("not what `terraform show -json` prints: the value before byte %d has the wrong type", mistyped.Offset)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset < int64(size) {
		return fmt.Errorf("not valid JSON at byte %d", syntax.Offset)
	}
	return errors.New("not valid JSON: it is cut short")
}

// resources returns those of these types that exist once the plan is applied.
// The prior state adds data sources, and what a targeted plan leaves alone.
func (d *document) resources(wanted func(resourceType string) bool) []*resource {
	var all []*resource
	planned := map[string]bool{}
	for _, c := range d.ResourceChanges {
		if !wanted(c.Type) || c.Deposed != "" {
			continue
		}
		planned[c.Address], planned[c.PreviousAddress] = true, true
		created := slices.Contains(c.Change.Actions, "create")
		if created || !slices.Contains(c.Change.Actions, "delete") && !slices.Contains(c.Change.Actions, "forget") {
			all = append(all, &resource{
				address: c.Address, created: created, value: newValue(c.Change.After, c.Change.Unknown, c.Change.Sensitive),
			})
		}
	}
	modules := []stateModule{d.Values.RootModule, d.PriorState.Values.RootModule}
	for i := 0; i < len(modules); i++ {
		for _, r := range modules[i].Resources {
			if wanted(r.Type) && r.DeposedKey == "" && !planned[r.Address] {
				all = append(all, &resource{address: r.Address, value: newValue(r.Values, nil, r.Sensitive)})
			}
		}
		modules = append(modules, modules[i].ChildModules...)
	}
	slices.SortStableFunc(all, func(a, b *resource) int { return strings.Compare(a.address, b.address) })
	return all
}
