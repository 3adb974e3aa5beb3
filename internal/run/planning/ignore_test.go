package planning

import "testing"

func TestAnIgnoreAcceptsOneFindingOnOneObject(t *testing.T) {
	const spanning = "instance_types: [m7i.large], zones: [us-east-1a, us-east-1b], min_size: 1, max_size: 3}"
	const groups = "node_group: [{name: web, " + spanning + ", {name: db, " + spanning + "], "
	ignoring := func(rule, object, reason string) string {
		return groups + "ignore: [{rule: " + rule + ", object: " + object + ", reason: " + reason + "}]"
	}
	const rule = "group-spans-zones"
	table{
		"one group": {
			ignoring(rule, "web", "stateless"), "warning group-spans-zones at node_group[1]", `!"web" would span`, "!ignore-unused",
		},
		"a wildcard":     {ignoring(rule, "'*'", "stateless"), "!" + rule},
		"no match":       {ignoring(rule, "wbe", "stateless"), "warning ignore-unused at ignore[0]", `fires on "db" and "web"`},
		"no match yet":   {ignoring(rule, "api", "stateless") + ", node_pools: [UNKNOWN]", "!ignore-unused"},
		"without EC2":    {ignoring("type-not-offered", "web", "known"), "!ignore-unused"},
		"no reason":      {ignoring(rule, "web", "' '"), "fault at ignore[0].reason"},
		"no such rule":   {ignoring("group-spans-zone", "web", "x"), "fault at ignore[0].rule", "Did you mean " + rule},
		"an unknown one": {ignoring(rule, "UNKNOWN", "x"), "!warning", "findings = UNKNOWN"},
	}.run(t, clusterCheck)
}
