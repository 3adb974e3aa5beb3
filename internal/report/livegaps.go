package report

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// liveGap is something of a running cluster that was not checked.
type liveGap struct {
	// At most one of Kind, Pods and Nodes is set.
	Kind   string   `json:"kind,omitempty"`
	Pods   []string `json:"pods,omitempty"`
	Nodes  []string `json:"nodes,omitempty"`
	Reason string   `json:"reason"`
	Step   string   `json:"fix"`
}

// unseenGaps is never nil.
func unseenGaps(kinds []snapshot.Unseen) []liveGap {
	gaps := []liveGap{}
	for _, unseen := range kinds {
		gaps = append(gaps, liveGap{Kind: string(unseen.Kind), Reason: unseen.Reason, Step: unseen.Step.String()})
	}
	return gaps
}

func byStep(gaps []liveGap) [][]liveGap {
	return list.Group(gaps, func(gap liveGap) string { return gap.Step })
}

func (p *Page) liveGaps(gaps []liveGap) {
	if len(gaps) == 0 {
		return
	}
	p.Blank()
	p.Paragraph("", Plain, "Not checked", Bold)
	for _, same := range byStep(gaps) {
		for _, gap := range same {
			p.Paragraph("  - ", Plain, gap.Reason, Plain)
		}
		if step := same[0].Step; step != "" {
			p.Paragraph("    Fix: ", Bold, step, Plain)
		}
	}
}
