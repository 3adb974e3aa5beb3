package report

import (
	"io"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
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
}

type jsonGap struct {
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	Cluster string `json:"cluster,omitempty"`
}

// JSON writes the run for other programs.
func (r Run) JSON(w io.Writer) error {
	findings, gaps := []jsonFinding{}, []jsonGap{}
	for _, result := range r.Results {
		for _, f := range result.Findings {
			findings = append(findings, jsonFinding{
				Rule: f.Rule, Severity: f.Severity, Subject: f.Subject, Message: f.Message(), Summary: f.Summary, Fix: f.Fix,
				File: f.Place.File, Line: f.Place.Line, Address: f.Place.Address, Cluster: result.Cluster.Name,
			})
		}
		for _, gap := range result.NotChecked {
			gaps = append(gaps, jsonGap{Rule: gap.Rule, Reason: gap.Reason, Cluster: result.Cluster.Name})
		}
	}
	for _, gap := range r.Skipped {
		gaps = append(gaps, jsonGap{Rule: gap.Rule, Reason: gap.Reason})
	}
	return writeJSON(w, struct {
		Findings   []jsonFinding `json:"findings"`
		NotChecked []jsonGap     `json:"not_checked"`
	}{findings, gaps})
}
