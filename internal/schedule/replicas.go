package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Outcome says how far a set of replicas gets.
type Outcome struct {
	// Placed is the most replicas that any order of scheduling places.
	Placed int
	// Certain is false when Placed rests on an optimistic reading of something unknown.
	Certain bool
}

// searchSteps bounds the search for an order that places every replica.
const searchSteps = 2000

// Try finds how many replicas of a pod the nodes take, and leaves the nodes as they were.
// The cluster is taken to have further pods, of which a required affinity may find some.
func (c *Cluster) Try(pod *Pod, replicas int) Outcome {
	hopeful := search{Cluster: c, pod: pod, wanted: replicas, enough: verdict.Maybe}
	if !hopeful.place(0) {
		return Outcome{Placed: hopeful.best, Certain: hopeful.steps <= searchSteps}
	}
	strict := search{Cluster: c, pod: pod, wanted: replicas, enough: verdict.Yes}
	return Outcome{Placed: replicas, Certain: strict.place(0)}
}

type search struct {
	*Cluster
	pod                 *Pod
	enough              verdict.Verdict
	wanted, best, steps int
}

// place tries the next replica on each kind of node that takes it, and reports whether all found a place.
func (s *search) place(placed int) bool {
	s.best = max(s.best, placed)
	if placed >= s.wanted {
		return true
	}
	if s.steps++; s.steps > searchSteps {
		return false
	}
	tried := map[string]bool{}
	for _, n := range s.Nodes {
		r := n.Refuses(s.pod)
		if r.Sure&Alone != 0 {
			r = Refusal{Sure: r.Sure &^ Alone, Possible: r.Possible | Alone}
		}
		if r.Fits() < s.enough {
			continue
		}
		kind := s.kindOf(n)
		if tried[kind] {
			continue
		}
		tried[kind] = true
		n.Add(s.pod)
		isDone := s.place(placed + 1)
		if s.pop(); isDone || s.steps > searchSteps {
			return isDone
		}
	}
	return false
}

// kindOf is equal for nodes between which the choice makes no difference to the replicas that follow.
// Room counts only under an affinity, by which the others must follow the first replica.
func (s *search) kindOf(n *Node) string {
	p := s.peersOf(s.pod)
	tallies := slices.Concat(p.leaders, p.shunned)
	for _, skew := range p.skews {
		tallies = append(tallies, skew.tally)
	}
	var kind strings.Builder
	if len(p.leaders) > 0 {
		fmt.Fprint(&kind, n.Allocatable, n.requested)
	}
	for _, t := range tallies {
		d, has, _ := n.domainOf(t.key)
		fmt.Fprintf(&kind, "%q %d %d,", d.value, has, t.pods[d])
	}
	return kind.String()
}
