package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Accepted is a finding on one object that does not count, because of an ignore or the baseline.
type Accepted struct {
	finding.Finding
	Cluster    string
	InBaseline bool
	// Reason and By are the ignore's reason and place.
	Reason string
	By     cluster.Place
}

// Baseline says what became of the baseline.
type Baseline struct {
	// Written is the file that this run wrote, or "".
	Written string
	// Gone counts its findings that are no longer there.
	Gone int
	// LacksGrounds is set where it hides a finding that it cannot show to be no worse than it was.
	LacksGrounds bool
}

// Failure is why a check fails, as a sentence. It is "" for one that passes.
type Failure string

// The ways to fail.
const (
	OnErrors   Failure = "It fails on errors."
	OnWarnings Failure = "It fails on warnings, because of --strict."
	OnGaps     Failure = "It fails on what was not checked, because of --require-checked."
)

// HasGaps tells whether anything was not checked.
func (r Run) HasGaps() bool {
	hasGaps := func(result Result) bool { return len(result.NotChecked) > 0 }
	return len(r.Skipped) > 0 || slices.ContainsFunc(r.Results, hasGaps)
}

// accepted gives once what the variants of a cluster share.
func (r Run) accepted() []Accepted {
	seen := map[Accepted]bool{}
	return slices.DeleteFunc(slices.Clone(r.Accepted), func(a Accepted) bool {
		defer func() { seen[a] = true }()
		return seen[a]
	})
}

func (a Accepted) finding() Finding { return merged([]finding.Finding{a.Finding}) }

func (a Accepted) String() string {
	text := fmt.Sprintf("%s (%s)", a.finding().Summary, a.Rule)
	if a.InBaseline {
		return text + ": in the baseline"
	}
	return fmt.Sprintf("%s: %s (%s)", text, a.Reason, a.By)
}

// outcome continues the summary with what was accepted, and with a failure that the counts do not explain.
func (r Run) outcome() string {
	ignored, known := 0, 0
	for _, a := range r.accepted() {
		if a.InBaseline {
			known++
		} else {
			ignored++
		}
	}
	text := ""
	if ignored > 0 {
		text += fmt.Sprintf(" %s ignored.", phrase.Count(ignored, "finding"))
	}
	if known > 0 || r.Baseline.Written != "" {
		text += fmt.Sprintf(" %s in the baseline", phrase.Count(known, "finding"))
		if r.Baseline.Written != "" {
			text += ", written to " + r.Baseline.Written
		}
		text += "."
	}
	if gone := r.Baseline.Gone; gone > 0 {
		text += fmt.Sprintf(" The baseline has %s that this check did not find.", phrase.Count(gone, "finding"))
	}
	if r.Baseline.LacksGrounds {
		text += " The baseline's format is too old to show a finding that got worse: write it again."
	}
	if r.Failure == OnWarnings || r.Failure == OnGaps {
		text += " " + string(r.Failure)
	}
	return text
}

func (p *Page) accepted(all []Accepted) {
	if len(all) > 0 {
		p.Blank()
		p.Paragraph("", Plain, "Accepted", Bold)
	}
	for _, a := range all {
		p.Paragraph("  - ", Plain, a.String(), Plain)
	}
}

type jsonAccepted struct {
	jsonFinding
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
}

func (r Run) jsonAccepted() []jsonAccepted {
	var all []jsonAccepted
	for _, a := range r.accepted() {
		finding := newJSONFinding(a.finding(), &cluster.Cluster{Name: a.Cluster})
		all = append(all, jsonAccepted{finding, cmp.Or(a.By.String(), "baseline"), a.Reason})
	}
	return all
}
