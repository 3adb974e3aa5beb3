//go:build e2e

package controlplane

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

var clusters = flag.Uint64("clusters", 300, "how many random clusters to try")

const (
	pluginMissing           = "node-plugin-missing"
	pluginDoubled           = "node-plugin-doubled"
	controllerUnschedulable = "controller-unschedulable"
)

// Run one cluster again with -run 'TestVerdicts/seed=17$'.
func TestVerdictsEqualThoseOfTheRealControllers(t *testing.T) {
	plane.Start(t)
	var tried, sound int
	fired := map[string]int{}
	for seed := range *clusters {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			c := randomCluster(t, seed)
			faults := newStage(t).observe(c)
			for _, rule := range []string{pluginMissing, pluginDoubled, controllerUnschedulable} {
				if ours := blamed(t, c, rule); !slices.Equal(ours, faults[rule]) {
					t.Errorf("%s: the model blames %q, Kubernetes %q\n%s", rule, ours, faults[rule], describe(c))
				}
			}
			for rule := range faults {
				fired[rule]++
			}
			if tried++; len(faults) == 0 {
				sound++
			}
		})
	}
	t.Logf("%d clusters, %d of them sound; faults: %v", tried, sound, fired)
	for _, count := range []int{sound, fired[pluginMissing], fired[pluginDoubled], fired[controllerUnschedulable]} {
		if tried >= 200 && (count < tried/8 || count > tried*7/8) {
			t.Errorf("a verdict occurs %d times in %d, which proves too little", count, tried)
		}
	}
}

// observe installs the driver, and returns by rule what is at fault: groups, sorted, or the controller.
func (s *stage) observe(c *cluster.Cluster) map[string][]string {
	s.launch(c.Groups...)
	rendered := render(c)
	s.installPlugin(rendered.Plugins)
	plugins := s.afterEvictions()

	faults := map[string][]string{}
	for _, node := range s.nodes {
		if slices.ContainsFunc(c.Groups, func(g cluster.Group) bool { return g.Name == node.Labels[setLabel] && !g.NeedsPlugin() }) {
			continue
		}
		pods := meantFor(node, plugins)
		if len(pods) > 1 {
			faults[pluginDoubled] = append(faults[pluginDoubled], node.Labels[setLabel])
		}
		if !slices.ContainsFunc(staying(pods), func(pod corev1.Pod) bool { return pod.Labels[osLabel] == node.Labels[corev1.LabelOSStable] }) {
			faults[pluginMissing] = append(faults[pluginMissing], node.Labels[setLabel])
		}
	}
	for rule, groups := range faults {
		faults[rule] = slices.Compact(slices.Sorted(slices.Values(groups)))
	}
	if len(bound(s.installController(rendered.Controller))) < rendered.Controller.Replicas {
		faults[controllerUnschedulable] = []string{chart.ControllerName}
	}
	return faults
}

// blamed returns the model's verdict in the form that observe gives.
func blamed(t *testing.T, c *cluster.Cluster, rule string) []string {
	var subjects []string
	for _, finding := range findings(t, c, rule) {
		if rule == controllerUnschedulable {
			return []string{chart.ControllerName}
		}
		subjects = append(subjects, finding.Object.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(subjects)))
}

func describe(c *cluster.Cluster) string {
	var text strings.Builder
	for _, g := range c.Groups {
		fmt.Fprintf(&text, "%s: %d %s nodes of %v in %v, labels %v, taints", g.Name, g.Start, g.Image.OS(), g.InstanceTypes, g.Zones, g.Labels)
		for _, taint := range g.Taints {
			text.WriteString(" " + taint.ToString())
		}
		text.WriteString("\n")
	}
	driver := c.Driver()
	fmt.Fprintf(&text, "%s (kOps %s, %+v): %s", driver, c.Versions.Kops, driver.Kops, chart.UserValues(driver).JSON())
	return text.String()
}
