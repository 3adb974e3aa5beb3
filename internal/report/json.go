package report

import (
	"io"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

type jsonFinding struct {
	Rule     string        `json:"rule"`
	Severity cluster.Level `json:"severity"`
	Subject  string        `json:"subject"`
	Message  string        `json:"message"`
	Summary  string        `json:"summary"`
	Fix      string        `json:"fix"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Address  string        `json:"address,omitempty"`
	Cluster  string        `json:"cluster,omitempty"`
	Variant  string        `json:"variant,omitempty"`
	Objects  []jsonObject  `json:"objects"`
	SetAt    jsonLine      `json:"set_at,omitzero"`
}

type jsonLine struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

type jsonObject struct {
	Kind        cluster.Kind `json:"kind"`
	Name        string       `json:"name"`
	Namespace   string       `json:"namespace"`
	Address     string       `json:"address"`
	File        string       `json:"file"`
	Line        int          `json:"line"`
	Fingerprint string       `json:"fingerprint"`
}

type jsonGap struct {
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Step    string `json:"step,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	Variant string `json:"variant,omitempty"`
}

// JSON writes the run for other programs.
func (r Run) JSON(w io.Writer) error {
	findings, gaps := []jsonFinding{}, []jsonGap{}
	for _, result := range r.Results {
		for _, f := range result.Findings {
			findings = append(findings, newJSONFinding(f, result.Cluster))
		}
		for _, gap := range result.NotChecked {
			gaps = append(gaps, jsonGap{gap.Rule, gap.Reason, gap.Step.String(), result.Cluster.Name, result.Cluster.Variant})
		}
	}
	for _, gap := range r.Skipped {
		gaps = append(gaps, jsonGap{Rule: gap.Rule, Reason: gap.Reason, Step: gap.Step.String()})
	}
	return writeJSON(w, struct {
		Findings   []jsonFinding  `json:"findings"`
		NotChecked []jsonGap      `json:"not_checked"`
		Ignored    []jsonAccepted `json:"ignored,omitempty"`
		Read       Counts         `json:"read,omitzero"`
	}{findings, gaps, r.jsonAccepted(), r.Read})
}

func newJSONFinding(f Finding, c *cluster.Cluster) jsonFinding {
	first := f.Place()
	encoded := jsonFinding{
		Rule: f.Rule, Severity: f.Severity, Subject: f.Subject, Message: f.Message(), Summary: f.Summary, Fix: f.Fix,
		File: first.File, Line: first.Line, Address: first.Address, Cluster: c.Name, Variant: c.Variant,
		SetAt: jsonLine{f.SetAt.File, f.SetAt.Line},
	}
	for _, o := range f.Objects {
		encoded.Objects = append(encoded.Objects, jsonObject{
			Kind: o.Kind, Name: o.Name, Namespace: o.Namespace,
			Address: o.Place.Address, File: o.Place.File, Line: o.Place.Line,
			Fingerprint: Fingerprint(f.Rule, c.Name, o),
		})
	}
	return encoded
}
