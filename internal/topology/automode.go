package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// ofAutoMode tells whether Auto Mode's driver, and not the ordinary one, serves an EBS claim.
func (c Claim) ofAutoMode() verdict.Verdict {
	if c.Bound != nil {
		return verdict.Of(c.Bound.Driver == cluster.AutoModeProvisioner)
	}
	ordinary := slices.ContainsFunc(c.Classes, cluster.Class.NeedsDriver)
	auto := slices.ContainsFunc(c.Classes, func(class cluster.Class) bool { return !class.NeedsDriver() })
	if ordinary == auto {
		return verdict.Maybe
	}
	return verdict.Of(auto)
}

// keepsToAutoMode tells whether the claim's class lets the scheduler choose only Auto Mode nodes.
func (t *Topology) keepsToAutoMode(c Claim) bool {
	classes := c.Classes
	if c.Bound != nil {
		classes = t.classesFor(Claim{Claim: cluster.Claim{Class: &c.Bound.Class}})
	}
	return slices.ContainsFunc(classes, func(class cluster.Class) bool {
		for _, term := range class.AllowedTopologies {
			for _, expression := range term.MatchLabelExpressions {
				if expression.Key == cluster.ComputeTypeLabel || expression.Key == cluster.AutoModeZoneLabel {
					return true
				}
			}
		}
		return false
	})
}

// takenBy tells whether a group of Auto Mode, or else an ordinary one, takes the workload, and returns those that do.
func (t *Topology) takenBy(w *Workload, autoMode bool) ([]*Group, Answer) {
	var groups []*Group
	taken := no
	for _, g := range t.nodeGroups() {
		if (g.Manager == cluster.AutoMode) != autoMode {
			continue
		}
		switch g.Takes(w.Placement) {
		case verdict.Yes:
			groups = append(groups, g)
			taken = yes
		case verdict.Maybe:
			taken = taken.Or(maybe(MissingFor(w.Object(),
				"which kind of node takes it hangs on labels or taints that the input does not settle. State those.")))
		}
	}
	return groups, taken.firstMissing()
}

// StraysFromAutoMode tells whether a pod with a claim of Auto Mode can land on ordinary nodes,
// and returns their groups.
func (t *Topology) StraysFromAutoMode(w *Workload, c Claim) ([]*Group, Answer) {
	if c.ofAutoMode() != verdict.Yes || !t.HasAutoMode() || t.keepsToAutoMode(c) {
		return nil, no
	}
	return t.takenBy(w, false)
}

// IsConfinedToAutoMode tells whether a pod with a claim of the ordinary driver can land only on Auto Mode nodes.
// Where the cluster has no others, the fault is the class's or the volume's.
func (t *Topology) IsConfinedToAutoMode(w *Workload, c Claim) Answer {
	if c.ofAutoMode() != verdict.No || !t.HasAutoMode() || t.hasOnlyAutoMode() {
		return no
	}
	_, byAutoMode := t.takenBy(w, true)
	_, byOrdinary := t.takenBy(w, false)
	// Auto Mode launches a node for any pod whose wishes its pools allow.
	confined := certain(byAutoMode.Verdict != verdict.No).And(byOrdinary.Not())
	if confined.Verdict == verdict.Yes {
		return yes.unless(t.lacksNodes())
	}
	return confined
}

// HasNodesFor tells whether the cluster has the kind of node that an EBS provisioner serves.
// A cluster that shows no node of either kind passes for an ordinary one.
func (t *Topology) HasNodesFor(provisioner string) Answer {
	ofAutoMode := provisioner == cluster.AutoModeProvisioner
	if !ofAutoMode && !t.hasOnlyAutoMode() || ofAutoMode && t.HasAutoMode() {
		return yes
	}
	return no.unless(t.lacksNodes())
}
