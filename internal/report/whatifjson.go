package report

import (
	"io"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

type jsonScenario struct {
	Name            string         `json:"name"`
	Cluster         string         `json:"cluster,omitempty"`
	Variant         string         `json:"variant,omitempty"`
	SinglePoint     bool           `json:"single_point_of_failure"`
	LosesController bool           `json:"loses_controller"`
	Pods            []jsonMove     `json:"pods"`
	Workloads       []jsonWorkload `json:"workloads"`
	OthersStranded  []string       `json:"other_stranded_pods,omitempty"`
	Groups          []jsonChange   `json:"groups,omitempty"`
	Budgets         []jsonBudget   `json:"budgets,omitempty"`
}

type jsonMove struct {
	Pod       string         `json:"pod"`
	Outcome   whatif.Outcome `json:"outcome"`
	Certain   bool           `json:"certain"`
	NodeComes string         `json:"node_comes,omitempty"`
	Summary   string         `json:"summary"`
	Fix       string         `json:"fix,omitempty"`
}

type jsonWorkload struct {
	Workload string         `json:"workload"`
	Kind     cluster.Kind   `json:"kind"`
	Outcome  whatif.Outcome `json:"outcome"`
	Replicas int            `json:"replicas"`
	Keeps    int            `json:"keeps"`
	Summary  string         `json:"summary"`
	// OtherPods are the displaced ones without an EBS volume, which the scenario's own list leaves out.
	OtherPods []jsonMove `json:"other_pods,omitempty"`
}

type jsonChange struct {
	Group   string           `json:"group"`
	Address string           `json:"address"`
	Action  cluster.Turnover `json:"action"`
	Nodes   int              `json:"nodes"`
}

type jsonBudget struct {
	Budget string `json:"budget"`
	Allows int    `json:"disruptions_allowed"`
	Pods   int    `json:"pods"`
	Broken bool   `json:"broken"`
}

// JSON writes every scenario in full, for other programs.
func (y WhatIf) JSON(w io.Writer) error {
	scenarios, gaps := []jsonScenario{}, []jsonGap{}
	for _, tried := range y.Clusters {
		for _, r := range tried.Results {
			scenarios = append(scenarios, newJSONScenario(r, tried.Cluster))
		}
	}
	for _, g := range y.gaps() {
		gaps = append(gaps, newJSONGap(g.Gap, g.cluster))
	}
	return writeJSON(w, struct {
		Scenarios  []jsonScenario `json:"scenarios"`
		NotChecked []jsonGap      `json:"not_checked"`
	}{scenarios, gaps})
}

func newJSONScenario(r whatif.Result, c *cluster.Cluster) jsonScenario {
	s := jsonScenario{
		Name: r.Scenario.String(), Cluster: c.Name, Variant: c.Variant,
		SinglePoint: r.IsSinglePoint(), LosesController: r.LosesController() || r.LacksController,
		Pods: []jsonMove{}, Workloads: []jsonWorkload{}, OthersStranded: r.OthersStranded,
	}
	for _, w := range r.Workloads {
		own := jsonWorkload{
			Workload: w.Namespace + "/" + w.Name, Kind: w.Kind, Outcome: w.Worst(), Replicas: w.Replicas, Keeps: w.Keeps,
			Summary: w.QualifiedName() + " " + w.Summary,
		}
		for _, p := range w.Pods {
			move := jsonMove{Pod: p.Namespace + "/" + p.Name, Outcome: p.Outcome, Certain: p.IsCertain, Summary: p.Summary, Fix: p.Fix}
			if p.Outcome == whatif.NeedsNode {
				move.NodeComes = p.NodeComes.String()
			}
			if p.HasVolume {
				s.Pods = append(s.Pods, move)
			} else {
				own.OtherPods = append(own.OtherPods, move)
			}
		}
		s.Workloads = append(s.Workloads, own)
	}
	for _, change := range r.Changes {
		s.Groups = append(s.Groups, jsonChange{change.Group.Name, change.Group.Place.Address, change.Turnover, change.Nodes})
	}
	for _, b := range r.Budgets {
		s.Budgets = append(s.Budgets, jsonBudget{b.Namespace + "/" + b.Name, b.Allows, b.Pods, b.IsBroken})
	}
	return s
}
