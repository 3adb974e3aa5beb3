package report

import (
	"io"
)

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
