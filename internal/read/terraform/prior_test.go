package terraform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func TestPriorState(t *testing.T) {
	// Each resource is its type, its attributes before the plan, and the plan's actions.
	planWith := func(resources ...[3]string) []byte {
		var prior, changes []string
		for _, r := range resources {
			named := fmt.Sprintf(`"address": "%s.this", "type": %[1]q`, r[0])
			prior = append(prior, fmt.Sprintf(`{%s, "values": {%s}}`, named, r[1]))
			changes = append(changes, fmt.Sprintf(`{%s, "change": {"actions": [%s], "after": {%s}}}`, named, r[2], r[1]))
		}
		return fmt.Appendf(nil, `{"format_version": "1.2", "prior_state": {"values": {"root_module": {"resources": [%s]}}},
			"resource_changes": [%s]}`, strings.Join(prior, ","), strings.Join(changes, ","))
	}
	const stays, goes, driver = `"no-op"`, `"delete"`, `"cluster_name": "demo", "addon_name": "aws-ebs-csi-driver"`
	eks := func(actions string) [3]string { return [3]string{eksCluster, `"name": "demo"`, actions} }
	nodes := func(actions string) [3]string { return [3]string{nodeGroup, `"cluster_name": "demo"`, actions} }
	for name, test := range map[string]struct {
		plan            []byte
		groups, drivers int
	}{
		"nothing changes":      {planWith(eks(stays), nodes(stays), [3]string{eksAddon, driver, stays}), 0, 0},
		"the add-on goes":      {planWith(eks(stays), nodes(stays), [3]string{eksAddon, driver, goes}), 1, 1},
		"in a root of its own": {planWith([3]string{eksAddon, driver, goes}), 0, 1},
		"the release goes":     {planWith(eks(stays), [3]string{helmRelease, `"chart": "aws-ebs-csi-driver"`, goes}), 0, 1},
		"it is preserved":      {planWith(eks(stays), [3]string{eksAddon, driver + `, "preserve": true`, goes}), 0, 0},
		"it is forgotten":      {planWith(eks(stays), nodes(goes), [3]string{eksAddon, driver, `"forget"`}), 1, 0},
		"the cluster is replaced": {
			planWith(eks(`"delete", "create"`), nodes(goes), [3]string{helmRelease, `"chart": "aws-ebs-csi-driver"`, goes}), 0, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if before := clustersOf(t, test.plan)[0].Before; len(before.Groups) != test.groups || len(before.Drivers) != test.drivers {
				t.Errorf("got %+v", before)
			}
		})
	}
	for actions, want := range map[string][2]cluster.Fate{
		`"delete", "create"`: {cluster.Destroyed, cluster.Created}, `"create", "delete"`: {}, `"update"`: {},
	} {
		c := clustersOf(t, planWith(eks(stays), nodes(actions)))[0]
		if got := [2]cluster.Fate{c.Before.Groups[0].Fate, c.Groups[0].Fate}; got != want {
			t.Errorf("%s: got %v, want %v", actions, got, want)
		}
	}
}
