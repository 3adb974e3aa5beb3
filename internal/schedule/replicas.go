package schedule

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Host is one running node.
type Host struct {
	Node cluster.Node
	// Pods holds the labels of the pods that run there already.
	Pods []map[string]string
}

// Replicas is a set of identical pods.
type Replicas struct {
	Count  int
	Labels map[string]string
	Spec   corev1.PodSpec
}

// Outcome says how far a set of replicas gets.
type Outcome struct {
	// Placed is the most replicas that any order of scheduling places.
	Placed int
	// Certain is false when Placed rests on an optimistic reading of something unknown.
	Certain bool
}

// searchSteps bounds the search for an order that places every replica.
const searchSteps = 2000

// Schedule places the replicas under selector, taints, required anti-affinity and hard spreading.
func (r Replicas) Schedule(hosts []Host) Outcome {
	hopeful := r.newSearch(hosts, verdict.Maybe)
	hopeful.place(0)
	if hopeful.best < r.Count {
		return Outcome{Placed: hopeful.best, Certain: hopeful.steps <= searchSteps}
	}
	strict := r.newSearch(hosts, verdict.Yes)
	strict.place(0)
	return Outcome{Placed: r.Count, Certain: strict.best == r.Count && !strict.guessed}
}

// constraint is a spreading constraint or, with exclusive, an anti-affinity term.
type constraint struct {
	exclusive           bool
	maxSkew, minDomains int
	countsReplicas      bool
	// domains gives each host's domain, or "" for a host without the label; pods counts matching pods by domain.
	domains []string
	pods    map[string]int
}

type search struct {
	wanted, best, steps int
	guessed             bool
	open                []int // the hosts that take the pod
	constraints         []constraint
}

func (r Replicas) newSearch(hosts []Host, enough verdict.Verdict) *search {
	s := &search{wanted: r.Count}
	pod := NewPod(r.Spec)
	for i, host := range hosts {
		if pod.Fits(host.Node) >= enough {
			s.open = append(s.open, i)
		}
	}
	// Which pods a required affinity would find is not modelled.
	s.guessed = len(RequiredAffinity(r.Spec.Affinity)) > 0
	for _, t := range RequiredAntiAffinity(r.Spec.Affinity) {
		c := constraint{exclusive: true, countsReplicas: SelectsPod(t.LabelSelector, r.Labels), pods: map[string]int{}}
		c.domains = s.domains(hosts, t.TopologyKey)
		repels := func(other map[string]string) bool { return SelectsPod(t.LabelSelector, other) }
		for i, host := range hosts {
			if slices.ContainsFunc(host.Pods, repels) {
				c.pods[c.domains[i]]++
			}
		}
		s.constraints = append(s.constraints, c)
	}
	s.addSpreading(r, pod, hosts, enough)
	return s
}

func (s *search) addSpreading(r Replicas, pod Pod, hosts []Host, enough verdict.Verdict) {
	isSoft := func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.ScheduleAnyway }
	hard := slices.DeleteFunc(slices.Clone(r.Spec.TopologySpreadConstraints), isSoft)
	domains := make([][]string, len(hard))
	for i, spread := range hard {
		domains[i] = s.domains(hosts, spread.TopologyKey)
	}
	// A host that lacks any of the keys neither takes a pod nor counts as a domain.
	unlabelled := func(host int) bool {
		return slices.ContainsFunc(domains, func(of []string) bool { return of[host] == "" })
	}
	s.open = slices.DeleteFunc(s.open, unlabelled)
	for i, spread := range hard {
		c := constraint{
			maxSkew: int(spread.MaxSkew), countsReplicas: SelectsPod(spread.LabelSelector, r.Labels),
			domains: domains[i], pods: map[string]int{},
		}
		if spread.MinDomains != nil {
			c.minDomains = int(*spread.MinDomains)
		}
		for at, host := range hosts {
			selected := !HonoursSelector(spread) || pod.Selects(host.Node) >= enough
			tolerated := !HonoursTaints(spread) || pod.Tolerates(host.Node.Group) >= enough
			if selected && tolerated && !unlabelled(at) {
				c.pods[c.domains[at]] = 0
			}
		}
		s.constraints = append(s.constraints, c)
	}
}

func (s *search) domains(hosts []Host, key string) []string {
	domains := make([]string, len(hosts))
	for i, host := range hosts {
		switch value, has := host.Node.Label(key); has {
		case verdict.Yes:
			domains[i] = "=" + value
		case verdict.Maybe:
			domains[i] = fmt.Sprint(i)
			s.guessed = s.guessed || key != corev1.LabelHostname
		}
	}
	return domains
}

// place tries the next replica on each kind of host that takes it, and reports whether all found a place.
func (s *search) place(placed int) bool {
	s.best = max(s.best, placed)
	if placed == s.wanted {
		return true
	}
	if s.steps++; s.steps > searchSteps {
		return false
	}
	floors := make([]int, len(s.constraints))
	for i, c := range s.constraints {
		floors[i] = c.floor()
	}
	tried := map[string]bool{}
	for _, host := range s.open {
		kind, allowed := s.admits(host, floors)
		if !allowed || tried[kind] {
			continue
		}
		tried[kind] = true
		s.count(host, 1)
		if s.place(placed + 1) {
			return true
		}
		s.count(host, -1)
	}
	return false
}

// admits also returns a key that is equal for hosts between which the choice makes no difference.
func (s *search) admits(host int, floors []int) (string, bool) {
	var kind strings.Builder
	for i, c := range s.constraints {
		domain := c.domains[host]
		pods := c.pods[domain]
		if c.exclusive && domain != "" && pods > 0 || !c.exclusive && c.countsReplicas && pods+1-floors[i] > c.maxSkew {
			return "", false
		}
		if strings.HasPrefix(domain, "=") {
			kind.WriteString(domain)
		}
		fmt.Fprintf(&kind, " %t %d,", domain == "", pods)
	}
	return kind.String(), true
}

func (s *search) count(host, change int) {
	for _, c := range s.constraints {
		if c.countsReplicas {
			c.pods[c.domains[host]] += change
		}
	}
}

// floor is the number of pods in the emptiest domain, or 0 while there are too few domains.
func (c constraint) floor() int {
	lowest := -1
	for _, pods := range c.pods {
		if lowest < 0 || pods < lowest {
			lowest = pods
		}
	}
	if len(c.pods) < c.minDomains {
		return 0
	}
	return max(lowest, 0)
}
