package csi

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
)

var antiAffinityPath = []string{"affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution"}

// guardTerm repels every other plugin of a release with these values.
func guardTerm(values chart.Values) any {
	holder := chart.Values{}
	holder.Set(corev1.PodAffinityTerm{
		TopologyKey: corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: chart.NameLabel, Operator: metav1.LabelSelectorOpIn, Values: []string{chart.PodName(values)}},
			{Key: chart.AppLabel, Operator: metav1.LabelSelectorOpNotIn, Values: []string{chart.ControllerName}},
		}},
	}, "term")
	return holder["term"]
}

func holds(terms []any, guard any) bool {
	return slices.ContainsFunc(terms, func(term any) bool { return reflect.DeepEqual(term, guard) })
}

func (a Applied) isGuarded() bool {
	return holds(a.Values.Map("node").List(antiAffinityPath...), guardTerm(a.Values))
}

// guardAgainstOverlap keeps a new plugin off a node until the old one has gone. Were both there,
// the departing one would deregister the driver (aws-ebs-csi-driver#2812).
//
// A lone DaemonSet needs no guard of its own accord, but keeps one that was applied. Guarded pods repel an unguarded
// successor too, and before Kubernetes 1.36 the scheduler does not try that one again for five minutes.
func (g *generator) guardAgainstOverlap() error {
	entries := g.values.Map(chart.EntriesKey)
	switch wasGuarded := g.Applied.isGuarded(); {
	case g.NoOverlapGuard && wasGuarded && g.movesNodes():
		return guardArgument.Place().Fault(errors.New("the overlap guard cannot be switched off in a plan that also " +
			"moves nodes between DaemonSets: they would have no plugin for five minutes. Apply the other changes " +
			"first, wait for the rollout, and then set overlap_guard = false"))
	case g.NoOverlapGuard, len(entries) == 0 && !wasGuarded:
		return nil
	}
	guard := guardTerm(g.values)
	if g.values.Map("node") == nil {
		g.values.Set(chart.Values{}, "node")
	}
	guarded := []chart.Values{g.values.Map("node")}
	for name := range entries {
		guarded = append(guarded, entries.Map(name))
	}
	for i, values := range guarded {
		surge := values.Text("updateStrategy", "rollingUpdate", "maxSurge")
		if surge != "" && surge != "0" && surge != "0%" {
			return guardArgument.Place().Fault(errors.New("the values set updateStrategy.rollingUpdate.maxSurge, " +
				"which starts a second plugin beside the first. The overlap guard forbids that, so a rollout would " +
				"never end. Remove maxSurge, or set overlap_guard = false"))
		}
		terms := values.List(antiAffinityPath...)
		inherits := i > 0 && len(terms) == 0
		if !inherits && !holds(terms, guard) {
			values.Set(append(terms, guard), antiAffinityPath...)
		}
	}
	return nil
}

// movesNodes tells whether a node may get its plugin from another DaemonSet than under the applied values.
func (g *generator) movesNodes() bool {
	if len(g.Applied.Values.Map(chart.EntriesKey))+len(g.values.Map(chart.EntriesKey)) == 0 {
		return false
	}
	before, after := chart.RenderValues(g.driver, g.Applied.Values).Plugins, g.render().Plugins
	return !slices.EqualFunc(before, after, func(a, b cluster.Plugin) bool {
		return a.Name == b.Name && maps.Equal(a.Pod.NodeSelector, b.Pod.NodeSelector) &&
			reflect.DeepEqual(schedule.RequiredTerms(a.Pod.Affinity), schedule.RequiredTerms(b.Pod.Affinity))
	})
}

// RemovalHazards warns when the resource goes while nodes run guarded entries.
func (a Applied) RemovalHazards() []finding.Finding {
	if !a.isGuarded() || len(a.Values.Map(chart.EntriesKey)) == 0 || a.Strategy == ByDriver || a.Strategy == Reserved {
		return nil
	}
	return []finding.Finding{finding.GuardDropped.About(strategyArgument.Object(),
		"has made DaemonSets that repel the plugin of any other values",
		"If the driver goes from these values straight to your own, its nodes have no plugin for five minutes.",
		`If the cluster stays, first apply limit_strategy = "driver" and wait for the rollout. Then remove the resource.`)}
}
