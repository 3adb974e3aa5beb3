// Package whatif says which pods with EBS volumes have nowhere to go when nodes are lost or drained.
// It copies the cluster without those nodes, and gives the pods to the one scheduler.
package whatif

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Outcome is what becomes of a pod whose node goes. Reports print these names, so they never change.
type Outcome string

// The outcomes.
const (
	Stranded  Outcome = "stranded"
	Blocked   Outcome = "blocked"
	NeedsNode Outcome = "needs-node"
	Moves     Outcome = "moves"
)

// Outcomes has the worst first.
var Outcomes = []Outcome{Stranded, Blocked, NeedsNode, Moves}

// Result is what one scenario does to one cluster.
type Result struct {
	Scenario Scenario
	// Nodes counts those that go, and Displaced their pods, with volumes or without.
	Nodes, Displaced int
	// Workloads are those with EBS volumes that it touches, the worst first. The driver's controller is among them,
	// and any other that holds up a drain.
	Workloads []Workload
	// OthersStranded names the pods of the remaining workloads that no node takes, first those with other volumes.
	OthersStranded []string
	// LacksController is set where it displaces volumes, while the driver's controller has no ready pod to move them.
	LacksController bool
	// Changes and Budgets are what a plan does to groups, and the budgets of the pods that it or a drain takes.
	Changes []Change
	Budgets []Budget
	// IsAssumed is set where no cluster showed where the pods run.
	IsAssumed bool
	// NotChecked has all that the input lacks. UntriedChanges repeats what of it is a plan's doing.
	NotChecked, UntriedChanges []cluster.Gap
	LacksBudgets               bool
}

// Workload is something that runs pods, with those of them that the scenario displaces.
type Workload struct {
	cluster.Object
	// Replicas counts all of its pods, and Keeps those that run afterwards without a new node.
	Replicas, Keeps int
	Pods            []Pod
	// Summary follows its name: "keeps 2 of 3".
	Summary      string
	IsController bool
	// IsDoubtful is set where its worst outcome is not certain, for another reason than an assumed layout.
	IsDoubtful bool
}

// Pod is a displaced pod.
type Pod struct {
	Namespace, Name string
	HasVolume       bool
	// Zone and Group are those of the node that it leaves.
	Zone, Group string
	Outcome     Outcome
	// IsCertain is false where the order of placement, or something unknown, can change the outcome.
	IsCertain bool
	// NodeComes tells whether the node that it needs will be added without anybody's doing.
	NodeComes verdict.Verdict
	// GoesInTurn is set where it needs one because its group is updated, a few nodes at a time.
	GoesInTurn bool
	// Summary and Fix are whole sentences. They name nothing that only this pod has, so pods can share them.
	Summary, Fix string
}

// Change is what a plan does to one group's nodes.
type Change struct {
	Group    *cluster.Group
	Turnover cluster.Turnover
	Nodes    int
}

// Budget is a PodDisruptionBudget whose pods a drain or a plan takes.
type Budget struct {
	cluster.Object
	// Allows is how many may be disrupted at once, and Pods how many are.
	Allows, Pods int
	// IsBroken is set where more than that go without being evicted.
	IsBroken bool
}

// Count returns how many of the workload's pods have this outcome.
func (w Workload) Count(outcome Outcome) int {
	return len(list.Where(w.Pods, func(p Pod) bool { return p.Outcome == outcome }))
}

// IsDown tells whether the workload is left with no pod that runs or can come to.
func (w Workload) IsDown() bool { return w.Keeps+w.Count(NeedsNode) == 0 }

// Worst returns the worst outcome among its pods.
func (w Workload) Worst() Outcome {
	return Outcomes[slices.IndexFunc(Outcomes, func(outcome Outcome) bool { return w.Count(outcome) > 0 })]
}

func worstWorkloadFirst(a, b Workload) int {
	return cmp.Or(
		cmp.Compare(slices.Index(Outcomes, a.Worst()), slices.Index(Outcomes, b.Worst())),
		cmp.Compare(verdict.Of(b.IsController), verdict.Of(a.IsController)),
		cmp.Compare(verdict.Of(a.isPassing()), verdict.Of(b.isPassing())),
		cmp.Compare(a.Keeps*b.Replicas, b.Keeps*a.Replicas), cmp.Compare(b.Replicas, a.Replicas), a.Compare(b.Object),
	)
}

// isPassing tells what is seldom meant to run for good.
func (w Workload) isPassing() bool { return w.Kind == cluster.Pod || w.Kind == cluster.Job }

// Pods lists the displaced pods with EBS volumes.
func (r Result) Pods() []Pod {
	var pods []Pod
	for _, w := range r.Workloads {
		pods = append(pods, list.Where(w.Pods, func(p Pod) bool { return p.HasVolume })...)
	}
	return pods
}

// Count returns how many pods with EBS volumes have this outcome.
func (r Result) Count(outcome Outcome) int {
	return len(list.Where(r.Pods(), func(p Pod) bool { return p.Outcome == outcome }))
}

// Down lists the workloads that are left without a pod.
func (r Result) Down() []Workload { return list.Where(r.Workloads, Workload.IsDown) }

// LosesController tells whether no volume can be attached afterwards.
func (r Result) LosesController() bool {
	return slices.ContainsFunc(r.Down(), func(w Workload) bool { return w.IsController })
}

// Fails tells whether a pod is stranded or blocked, or its volume could not follow it.
func (r Result) Fails() bool { return r.harms() || r.LacksController }

// harms leaves out a controller that keeps another pod, as that does its work.
func (r Result) harms() bool {
	blocks := func(w Workload) bool { return w.Count(Blocked) > 0 }
	return r.Count(Stranded) > 0 || r.LosesController() || slices.ContainsFunc(r.Workloads, blocks)
}

// IsSinglePoint tells a single point of failure. Any zone strands the pods whose volumes are in it, so a zone is one
// only if it takes a whole workload along.
func (r Result) IsSinglePoint() bool {
	return len(r.Down()) > 0 || len(r.Scenario.Zones) == 0 && r.harms()
}

func worstResultFirst(all []Result) {
	type weighed struct {
		Result
		weights []int
	}
	ranked := list.Map(all, func(r Result) weighed {
		return weighed{r, []int{
			int(verdict.Of(r.LosesController())), len(r.Down()), int(verdict.Of(r.IsSinglePoint())),
			r.Count(Stranded), r.Count(Blocked), r.Count(NeedsNode), r.Count(Moves),
		}}
	})
	slices.SortStableFunc(ranked, func(a, b weighed) int { return slices.Compare(b.weights, a.weights) })
	for i := range ranked {
		all[i] = ranked[i].Result
	}
}
