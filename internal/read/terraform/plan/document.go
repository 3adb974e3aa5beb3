// Package plan turns what `terraform show -json` prints, of a plan or a state, into resources.
//
// Where an argument is unknown, the configuration's references say which resources it may be made from.
package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// MaxSize is the size in bytes of the largest input that Decode takes.
const MaxSize = 200 << 20

// Plan is a plan or a state.
type Plan struct {
	// Resources are those that exist once the plan is applied.
	Resources *resource.Set
	File      string

	doc       *document
	byAddress map[string]*record
}

// Decode reads a plan or a state. No error quotes any of it.
func Decode(file string, data []byte) (*Plan, error) {
	doc, err := decode(data)
	if err != nil {
		return nil, cluster.Place{File: file}.Fault(err)
	}
	p := &Plan{File: file, doc: doc}
	p.Resources = p.Unshared()
	return p, nil
}

// Unshared returns the resources anew, for a caller that changes them.
func (p *Plan) Unshared() *resource.Set {
	resources := newRoot(p.File, p.doc.Configuration, p.doc.result()).set
	resources.IsPartial = p.doc.Errored || p.doc.Complete != nil && !*p.doc.Complete
	resources.Changed = p.doc.changed(p.File)
	return resources
}

// document is a plan or a state. Attributes stay raw, as most resources of a large plan are of no interest.
type document struct {
	FormatVersion string `json:"format_version"`
	Lineage       string `json:"lineage"`
	Errored       bool   `json:"errored"`
	Complete      *bool  `json:"complete"`

	Variables map[string]struct {
		Value json.RawMessage `json:"value"`
	} `json:"variables"`
	Values     stateValues `json:"values"`
	PriorState struct {
		Values stateValues `json:"values"`
	} `json:"prior_state"`
	ResourceChanges []resourceChange `json:"resource_changes"`
	Configuration   configuration    `json:"configuration"`
}

type configuration struct {
	RootModule *moduleConfig           `json:"root_module"`
	Providers  map[string]*blockConfig `json:"provider_config"`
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
	if err := refusal(data); err != nil {
		return nil, err
	}
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, withoutQuotes(err, data)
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
func withoutQuotes(err error, data []byte) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		const message = "not what `terraform show -json` prints: the value before byte %d has the wrong type"
		return fmt.Errorf(message, mistyped.Offset)
	}
	if json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage)) == nil {
		return errors.New("other text follows the plan: " + wrapperAdvice)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset < int64(len(data)) {
		return fmt.Errorf("not valid JSON at byte %d", syntax.Offset)
	}
	return errors.New("not valid JSON: it is cut short")
}

// result returns the resources that exist once the plan is applied.
// The prior state adds data sources, and what a targeted plan leaves alone.
func (d *document) result() []*record {
	var all []*record
	planned := map[string]bool{}
	for _, c := range d.ResourceChanges {
		if c.Deposed != "" {
			continue
		}
		planned[c.Address] = true
		planned[c.PreviousAddress] = true
		if c.does("create") || !c.does("delete") && !c.does("forget") {
			all = append(all, &record{
				Resource: resource.Resource{Address: c.Address, Type: c.Type, IsNew: c.does("create")},
				data:     c.Change.After, unknown: c.Change.Unknown, sensitive: c.Change.Sensitive,
			})
		}
	}
	for _, r := range slices.Concat(d.Values.records(), d.PriorState.Values.records()) {
		if !planned[r.Address] {
			all = append(all, r)
		}
	}
	return all
}

func (s stateValues) records() []*record {
	var all []*record
	modules := []stateModule{s.RootModule}
	for i := 0; i < len(modules); i++ {
		for _, r := range modules[i].Resources {
			if r.DeposedKey == "" {
				named := resource.Resource{Address: r.Address, Type: r.Type}
				all = append(all, &record{Resource: named, data: r.Values, sensitive: r.Sensitive})
			}
		}
		modules = append(modules, modules[i].ChildModules...)
	}
	return all
}
