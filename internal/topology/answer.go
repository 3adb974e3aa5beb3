package topology

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Missing lists the inputs without which a question has no sure answer. Each says what to supply, and names no rule.
type Missing []cluster.Gap

// Lacking is an input that the cluster as a whole lacks.
func Lacking(reason string) Missing { return Missing{{Reason: reason}} }

// MissingFor is an input that one object lacks. The reason follows the object's name and a colon.
func MissingFor(object cluster.Object, reason string) Missing {
	return Missing{{Object: object, Reason: reason}}
}

// missingVersion is a product's version. name is the word in its argument and its flag.
func missingVersion(product, name string) Missing {
	return Missing{{
		Reason:    fmt.Sprintf("The version of %s is not known.", product),
		InCommand: "Pass --" + name + "-version.", InProvider: "Set " + name + "_version.",
	}}
}

// The versions that several questions need.
var (
	MissingKubernetes = missingVersion("Kubernetes", "kubernetes")
	MissingKops       = missingVersion("kOps", "kops")
	MissingAutoscaler = missingVersion("Cluster Autoscaler", "autoscaler")
	MissingKarpenter  = missingVersion("Karpenter", "karpenter")
)

// MissingNetwork stands for the CNI and its settings.
var MissingNetwork = Missing{{
	Reason:     "The CNI or its settings are not known.",
	InCommand:  "Pass --cni, with the other network flags.",
	InProvider: "Set cni in the network block, with the other network settings.",
}}

// OrInProvider adds a way to supply the input that only the provider has.
func (m Missing) OrInProvider(sentence string) Missing {
	return list.Map(m, func(g cluster.Gap) cluster.Gap {
		g.InProvider = sentence
		return g
	})
}

// Answer is a verdict that, where it is maybe, comes with what is missing.
type Answer struct {
	Verdict verdict.Verdict
	Missing Missing
}

// The sure answers.
var (
	Yes = Answer{Verdict: verdict.Yes}
	No  = Answer{Verdict: verdict.No}
)

// Certain is yes or no.
func Certain(holds bool) Answer { return Answer{Verdict: verdict.Of(holds)} }

// Maybe is the answer for want of some inputs.
func Maybe(missing Missing) Answer { return Answer{verdict.Maybe, missing} }

// Doubting turns a verdict into an answer. Where it is maybe, that is for want of these inputs.
func Doubting(v verdict.Verdict, missing Missing) Answer {
	if v == verdict.Maybe {
		return Maybe(missing)
	}
	return Answer{Verdict: v}
}

// Unsure is Maybe for one input that the cluster lacks.
func Unsure(reason string) Answer { return Maybe(Lacking(reason)) }

// UnsureOf is Maybe for one input that an object lacks.
func UnsureOf(object cluster.Object, reason string) Answer { return Maybe(MissingFor(object, reason)) }

// Unless returns the answer, or maybe if anything is missing.
func (a Answer) Unless(missing Missing) Answer {
	if missing != nil {
		return Maybe(missing)
	}
	return a
}

// FirstMissing keeps the first of several missing inputs, since supplying that may settle the answer.
func (a Answer) FirstMissing() Answer {
	if len(a.Missing) > 1 {
		a.Missing = Missing{a.Missing[0]}
	}
	return a
}

// And is yes if both are, and no if either is.
func (a Answer) And(b Answer) Answer { return a.joined(b, min(a.Verdict, b.Verdict)) }

// Or is yes if either is, and no if both are.
func (a Answer) Or(b Answer) Answer { return a.joined(b, max(a.Verdict, b.Verdict)) }

// AnyOf is Or for many answers. It copies what each lacks once, where a chain of Or would at every step.
func AnyOf(answers []Answer) Answer {
	all := No
	for _, answer := range answers {
		if answer.Verdict == verdict.Yes {
			return Yes
		}
		all.Verdict = max(all.Verdict, answer.Verdict)
		all.Missing = append(all.Missing, answer.Missing...)
	}
	return all
}

// Not swaps yes and no.
func (a Answer) Not() Answer { return Answer{a.Verdict.Not(), a.Missing} }

func (a Answer) joined(b Answer, result verdict.Verdict) Answer {
	return Doubting(result, slices.Concat(a.Missing, b.Missing))
}

// Has tells whether a version has a behaviour. For a version that nobody stated, it may.
func Has(behaviour release.Behaviour, version release.Version, unstated Missing) Answer {
	if !version.Known() {
		return Maybe(unstated)
	}
	return Certain(behaviour.In(version))
}

// With adds those of some more missing inputs that are not listed yet.
func (m Missing) With(more Missing) Missing {
	for _, gap := range more {
		if !slices.Contains(m, gap) {
			m = append(slices.Clip(m), gap)
		}
	}
	return m
}
