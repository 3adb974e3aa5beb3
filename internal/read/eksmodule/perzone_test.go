package eksmodule

import (
	"reflect"
	"strings"
	"testing"
)

var oneZone = map[string][]string{"us-east-1a": {"subnet-a"}}

func TestPerZone(t *testing.T) {
	groups := "{a: UNKNOWN, db: {name: data, iam_role_name: r, iam_role_use_name_prefix: false, launch_template_name: t}}"
	got, err := PerZone(tree(t, groups), oneZone)
	want := []ZoneCopy{
		{Key: "a-us-east-1a", From: "a", Zone: "us-east-1a"},
		{Key: "db-us-east-1a", From: "db", Zone: "us-east-1a", Overrides: map[string]string{
			"zone": "us-east-1a", "name": "data-us-east-1a", "iam_role_name": "r-us-east-1a",
		}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestPerZoneRefuses(t *testing.T) {
	for groups, want := range map[string]string{
		"[a]":                     "the node groups must be a map, not a list",
		"{db: null}":              `node group "db" must be a map, and is not set`,
		"{db: {name: []}}":        `in node group "db", name must be text, not a list`,
		"{db: {subnet_ids: [a]}}": `node group "db" has subnet_ids that subnets_by_zone lacks`,
		"{db: {subnet_ids: []}}":  `in node group "db", subnet_ids must be a list`,
	} {
		t.Run(groups, func(t *testing.T) {
			_, err := PerZone(tree(t, groups), oneZone)
			if err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

// A change to one of these names would replace users' groups.
func TestNamesFitAndStay(t *testing.T) {
	for _, test := range []struct{ name, zone, want string }{
		{"db", "ap-southeast-1a", "db-ap-southeast-1a"},
		{"database", "ap-southeast-1a", "database-a"},
		{"database", "us-west-2-lax-1a", "database-lax-1a"},
		{"a-very-long-name-for-a-group", "us-east-1b", "a-very-long-nam-3e6e-b"},
		{"a-very-long-name-for-another", "us-east-1b", "a-very-long-nam-e1e8-b"},
		{"database-one", "us-east-1-wl1-bos-wlz-1", "database-one-c2ef"},
	} {
		t.Run(test.want, func(t *testing.T) {
			if got := nameInZone(test.name, test.zone); got != test.want || len(got) > longestName {
				t.Errorf("got %s", got)
			}
		})
	}
}
