package planning

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
)

func TestAGroupMayNotGoAsItsSuccessorsCome(t *testing.T) {
	const (
		db     = "db: {instance_types: [m5.4xlarge]}"
		copies = "db-us-east-1a: {instance_types: [m5.4xlarge], zone: us-east-1a}, db-us-east-1b: {instance_types: [m5.4xlarge], zone: us-east-1b}"
		fires  = "error group-destroyed-first"
		silent = "!group-destroyed-first"
	)
	module := func(groups string) string { return "eks_module: {version: 21, node_groups: {" + groups + "}}" }
	spec := func(arguments string) string {
		return "node_pools: ['" + applied(t, nodePool, "instance_types: [m5d.4xlarge], zones: [us-east-1a], "+arguments).TextAt("spec") + "']"
	}
	for name, c := range map[string][]string{
		"split at once":         {module(db), module(copies), fires + " at : Node group \"db\"", "findings = [", "!\"rule\":\"group-destroyed-first"},
		"added beside it":       {module(db), module(db + ", " + copies), silent},
		"removed later":         {module(db + ", " + copies), module(copies), silent},
		"another key":           {module(db), module("data: {instance_types: [m5.4xlarge]}"), fires},
		"another name":          {module(db), module("db: {name: data, instance_types: [m5.4xlarge]}"), silent},
		"only another key":      {module(db), module("data: {name: db, instance_types: [m5.4xlarge]}"), "warning group-destroyed-first", "moved block"},
		"under its real name":   {module(db), "node_group: [{name: db-20260101000000000000000007, instance_types: [m5.4xlarge]}]", silent},
		"beside a lesser group": {module(db + ", web: {}"), module("web: {}, data: {}"), "warning group-destroyed-first"},
		"it may be empty":       {module("db: {min_size: 0, desired_size: 0}"), module(copies), "warning group-destroyed-first"},
		"it is held at zero":    {module("db: {min_size: 0, desired_size: 0, max_size: 0}"), module(copies), silent},
		"unknown groups":        {module(db), module(copies) + ", node_pools: [UNKNOWN]", silent},
		"lowered":               {module(db), module(copies) + ", rules: {group-destroyed-first: warning}", "warning group-destroyed-first"},
		"ignored":               {module(db), module(copies) + ", ignore: [{rule: group-destroyed-first, object: db, reason: Drained.}]", silent},
		"replaced by a pool":    {dbGroup, spec("name: db"), fires},
		"adopted by a pool":     {dbGroup, spec("name: db, group_names: {us-east-1a: db}"), silent},
		"a pool that is wrong":  {spec("name: db"), spec("name: data, rules: {group-destroyed-first: 'off'}"), silent},
	} {
		for kind, resource := range map[string]func(generate.Request) Outcome{"add-on": csiAddon, "check": clusterCheck} {
			t.Run(kind+" "+name, func(t *testing.T) {
				wantSaid(t, resource(generate.Request{Prior: applied(t, resource, c[0]), Arguments: tree(t, "{"+c[1]+"}")}), append(c[2:], "!fault at")...)
			})
		}
	}
	for arguments, want := range map[string]string{
		"name: data": fires, "name: db, group_names: {us-east-1a: other}": fires, "name: db, max_size: 9": silent,
		"name: data, group_names: {us-east-1a: db-us-east-1a}": silent, "name: UNKNOWN": silent,
	} {
		wantSaid(t, nodePool(generate.Request{Prior: applied(t, nodePool, pool("")), Arguments: tree(t, "{"+pool(arguments)+"}")}), want)
	}
}
