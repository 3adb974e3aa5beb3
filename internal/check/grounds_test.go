package check_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func (s scene) grounds(t *testing.T, rule string) check.Grounds {
	t.Helper()
	all := check.Grounds{}
	_, found := s.check(t)
	for d, grounds := range found.Grounds {
		if d.Rule == rule {
			all.Add(grounds)
		}
	}
	if len(all) == 0 {
		t.Fatalf("%s does not fire", rule)
	}
	return all
}

func exceeds(now, before check.Grounds) bool {
	both := maps.Clone(before)
	both.Add(now)
	return !maps.Equal(both, before)
}

func TestGroundsGrowWithTheFault(t *testing.T) {
	const zones = large + ", availabilityZones: [us-east-1a, us-east-1b"
	const taints = large + ", taints: [{key: a, effect: NoSchedule}"
	const keys = "allowedTopologies: [{matchLabelExpressions: [{key: a, values: [a]}"
	const choosy = "node: {tolerateAllTaints: false}"
	const oneNode = large + ", minSize: 1, maxSize: 1, desiredCapacity: 1"
	for rule, lessThenMore := range map[string][2]scene{
		"attach-limit-too-high": {
			{group: large, values: "node: {volumeAttachLimit: 23}"}, {group: large, values: "node: {volumeAttachLimit: 24}"},
		},
		"attach-count-drifts":        {{group: large}, {group: "instanceTypes: [m5.4xlarge, m5d.4xlarge]"}},
		"max-pods-exceeds-addresses": {{group: large + ", maxPodsPerNode: 240"}, {group: large + ", maxPodsPerNode: 250"}},
		"group-spans-zones":          {{group: zones + "]"}, {group: zones + ", us-east-1c]"}},
		"node-plugin-missing": {
			{group: taints + "]", values: choosy}, {group: taints + ", {key: b, effect: NoSchedule}]", values: choosy},
		},
		"mixed-instance-sizes": {
			{group: "instanceTypes: [m7i.2xlarge, m7i.xlarge], minSize: 1, maxSize: 3"},
			{group: "instanceTypes: [m7i.2xlarge, m7i.xlarge, m7i.large], minSize: 1, maxSize: 3"},
		},
		"workload-does-not-fit":  {{group: oneNode, more: store("a", 40, 1, "")}, {group: oneNode, more: store("a", 41, 1, "")}},
		"storage-class-topology": {{more: class("a", keys+"]}]")}, {more: class("a", keys+", {key: b, values: [a]}]}]")}},
		"storage-class-parameters": {
			{more: class("a", "parameters: {iops: a}")}, {more: class("a", "parameters: {iops: a, throughput: a}")},
		},
		"input-misspelled": {
			{more: class("a", "parametrs: {}")}, {more: class("a", "parametrs: {}") + class("b", "parametrs: {}")},
		},
	} {
		t.Run(rule, func(t *testing.T) {
			less, more := lessThenMore[0].grounds(t, rule), lessThenMore[1].grounds(t, rule)
			if !exceeds(more, less) || exceeds(less, more) {
				t.Errorf("%v is not less than %v", less, more)
			}
		})
	}
}

func TestGroundsRepeatNoValue(t *testing.T) {
	sensitive := func(limit int) check.Grounds {
		hide := func(c *cluster.Cluster) { c.Drivers[0].Sensitive = true }
		s := scene{group: large, values: fmt.Sprintf("node: {volumeAttachLimit: %d}", limit), change: hide}
		return s.grounds(t, "attach-limit-too-high")
	}
	before, raised := sensitive(23), sensitive(120)
	if exceeds(sensitive(23), before) || !exceeds(raised, before) || !strings.HasSuffix(fmt.Sprint(raised), ":1]") {
		t.Errorf("got %v and %v", before, raised)
	}
	refused := scene{more: class("a", "parameters: {iops: MARKER, type: MARKER, tagSpecification_1: MARKER}")}
	if got := fmt.Sprint(refused.grounds(t, "storage-class-parameters")); strings.Contains(strings.ToUpper(got), "MARKER") {
		t.Error(got)
	}
}
