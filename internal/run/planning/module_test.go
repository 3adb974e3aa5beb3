package planning

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
)

func inModule(version int, group, rest string) string {
	return fmt.Sprintf("eks_module: {version: %d, node_groups: {db: {%s}}, %s}", version, group, rest)
}

const (
	large    = "instance_types: [m5d.4xlarge], "
	twoDisks = "block_device_mappings: {a: {device_name: /dev/sdf, ebs: {}}, b: {device_name: /dev/sdg, ebs: {}}}"
	twoZones = "subnets_by_zone: {us-east-1a: [subnet-a], us-east-1b: [subnet-b]}"

	valuesKnown   = `"volumeAttachLimit":17`
	valuesUnknown = "\nconfiguration_values = UNKNOWN"
)

func TestTheAddonReadsTheModulesGroups(t *testing.T) {
	const taint = "taints: {a: {key: dedicated, value: db, effect: NO_SCHEDULE}}"
	const zoneTag = `topology.kubernetes.io/zone","value":"us-east-1b"`
	table{
		"a plain group":     {inModule(21, large, ""), valuesKnown, "!fault at"},
		"its disks":         {inModule(21, large+twoDisks, ""), `"volumeAttachLimit":15`},
		"the default disks": {inModule(20, large, "node_group_defaults: {"+twoDisks+"}"), `"volumeAttachLimit":15`},
		"defaults on v21": {
			inModule(21, large, "node_group_defaults: {"+twoDisks+"}"), "fault at eks_module.node_group_defaults: v21",
		},
		"every zone": {
			inModule(21, large, twoZones), `warning group-spans-zones at eks_module.node_groups["db"]`, "!zone\",\"value",
		},
		"no volumes":         {inModule(21, large+"uses_ebs: false", twoZones), "!warning", "limits = {}"},
		"a zone by a subnet": {inModule(21, large+"subnet_ids: [subnet-b]", twoZones), zoneTag, "!warning"},
		"a stated zone":      {inModule(21, large+"subnet_ids: [UNKNOWN], zone: us-east-1b", twoZones), zoneTag},
		"a wrong zone": {
			inModule(21, large+"subnet_ids: [subnet-a], zone: us-east-1b", twoZones),
			`fault at eks_module.node_groups["db"]: node group "db" has a zone that its subnet_ids contradict`,
		},
		"tags": {
			inModule(21, large+"labels: {pool: db}, "+taint, ""),
			`label/pool","value":"db"`, `taint/dedicated","value":"db:NoSchedule"`, `csi-driver","value":"ebs.csi.aws.com"`,
		},
		"a near miss": {
			inModule(21, large+"block_device_mapping: {}", ""),
			`warning input-misspelled at eks_module.node_groups["db"]["block_device_mapping"]`,
		},
		"a wrong shape": {
			inModule(21, large+"labels: [a]", ""),
			`fault at eks_module.node_groups["db"]["labels"]: in node group "db", labels must be a map`,
		},
		"a type that does not exist": {inModule(21, "instance_types: [m5.lage]", ""), `node_groups["db"]: Instance type "m5.lage"`},
		"the longest name":           {inModule(21, large+"name: "+strings.Repeat("a", 36), ""), "!fault at"},
		"a name that is too long":    {inModule(21, large+"name: "+strings.Repeat("a", 37), ""), "name of 37 characters"},
		"a long name without a suffix": {
			inModule(21, large+"use_name_prefix: false, name: "+strings.Repeat("a", 37), ""), "!fault at",
		},
		"also as a block": {inModule(21, large, "") + ", " + dbGroup, `has a group named "db" too`},
	}.run(t, csiAddon)
}

func TestUnknownPartsOfTheModuleSpoilOnlyWhatHangsOnThem(t *testing.T) {
	const byLabel = `, values: ["node: {nodeSelector: {pool: db}}"]`
	table{
		"subnets":     {inModule(21, large+"subnet_ids: UNKNOWN", ""), valuesKnown, "!asg_tags = UNKNOWN"},
		"their zones": {inModule(21, large+"subnet_ids: UNKNOWN", twoZones), valuesKnown, "asg_tags = UNKNOWN"},
		"all zones":   {inModule(21, large, "subnets_by_zone: UNKNOWN"), valuesKnown, "asg_tags = UNKNOWN", "!warning"},
		"a role":      {inModule(21, large+"create_iam_role: false, iam_role_arn: UNKNOWN", ""), valuesKnown},
		"a key": {
			inModule(21, large+"block_device_mappings: {a: {device_name: /dev/xvda, ebs: {kms_key_id: UNKNOWN}}}", ""),
			valuesKnown,
		},
		"user data": {
			inModule(21, large+"cloudinit_pre_nodeadm: [{content: UNKNOWN}]", ""), valuesKnown, "!asg_tags = UNKNOWN",
		},
		"user data that counts": {
			inModule(21, large+"cloudinit_pre_nodeadm: [{content: UNKNOWN}]", "") + ", network: {eni_bound: max_pods}",
			valuesUnknown,
		},
		"a label":              {inModule(21, large+"labels: {pool: UNKNOWN}", ""), valuesKnown},
		"a label that selects": {inModule(21, large+"labels: {pool: UNKNOWN}", "") + byLabel, valuesUnknown},
		"the only taints":      {inModule(21, large+"taints: UNKNOWN", ""), valuesUnknown},
		"a type":               {inModule(21, "instance_types: [m5.large, UNKNOWN]", ""), valuesUnknown, "strategy = UNKNOWN"},
		"the disks":            {inModule(21, large+"block_device_mappings: UNKNOWN", ""), valuesUnknown},
		"the version":          {"eks_module: {version: UNKNOWN, node_groups: {}}", valuesUnknown, "!fault at"},
		"the block":            {"eks_module: UNKNOWN", valuesUnknown, "!fault at"},
	}.run(t, csiAddon)
}

func TestTheGroupLabelCarriesTheModulesSuffix(t *testing.T) {
	selecting := func(name string) string {
		return `, values: ["node: {volumeAttachLimit: 10, nodeSelector: {eks.amazonaws.com/nodegroup: ` + name + `}}"]`
	}
	const missing = "error node-plugin-missing"
	const unchecked = `"rule":"node-plugin-missing"`
	ofPool := "node_pools: ['" + applied(t, nodePool, pool("")).TextAt("spec") + "']"
	table{
		"the bare name":    {inModule(21, large, "") + selecting("db"), missing},
		"a name it may be": {inModule(21, large, "") + selecting("db-2026"), "!" + missing, unchecked},
		"no suffix":        {inModule(21, large+"use_name_prefix: false", "") + selecting("db"), "!node-plugin-missing"},
		"a pool's name":    {ofPool + selecting("db-us-east-1a"), "!" + missing, unchecked},
		"another name":     {ofPool + selecting("web"), missing},
	}.run(t, clusterCheck)
}

func TestAPoolsGroupsMayNotHideADefaultInSilence(t *testing.T) {
	through := func(version int, arguments, defaults string) string {
		groups := printed(applied(t, nodePool, pool("name: db, "+arguments)).At("groups"))
		return fmt.Sprintf("eks_module: {version: %d, node_groups: %s, node_group_defaults: {%s}}", version, groups, defaults)
	}
	const defaults = "capacity_type: SPOT, labels: {a: b}, taints: [{key: c, effect: NO_EXECUTE}]"
	const same = "imds_hop_limit: 2, capacity_type: SPOT, labels: {a: b, d: e}, taint: [{key: c, effect: NoExecute}]"
	table{
		"all hidden": {
			through(20, "max_size: 1", defaults), `warning default-hidden at eks_module.node_groups["db-us-east-1a"]`,
			"capacity_type, labels, taints and metadata_options",
		},
		"all stated":        {through(20, same, defaults), "!default-hidden"},
		"a lower hop limit": {through(20, "imds_hop_limit: 1", "metadata_options: {http_put_response_hop_limit: 2}"), "default-hidden"},
		"v21":               {through(21, "max_size: 1", ""), "!default-hidden"},
		"written by hand":   {inModule(20, "labels: {}", "node_group_defaults: {"+defaults+"}"), "!default-hidden"},
	}.run(t, clusterCheck)
}

func TestPerZone(t *testing.T) {
	const subnets = "{us-east-1a: [UNKNOWN], us-east-1b: [subnet-b]}"
	for name, test := range map[string]struct{ groups, subnets, want string }{
		"all else passes": {
			"{db: {x: null, labels: {a: 1}}}", subnets,
			`{"db-us-east-1a":{"labels":{"a":1},"name":"db-us-east-1a","subnet_ids":[UNKNOWN],"x":null,"zone":"us-east-1a"},"db-us-east-1b":`,
		},
		"its own subnets": {
			"{db: {subnet_ids: [b2]}}", "{us-east-1a: [a], us-east-1b: [b1, b2]}",
			`{"db-us-east-1b":{"name":"db-us-east-1b","subnet_ids":["b2"],"zone":"us-east-1b"}}`,
		},
		"unknown subnets":  {"{db: {subnet_ids: [subnet-b]}}", subnets, "UNKNOWN"},
		"an unknown group": {"{db: UNKNOWN}", subnets, `{"db-us-east-1a":UNKNOWN,"db-us-east-1b":UNKNOWN}`},
		"unknown zones":    {"{db: {}}", "UNKNOWN", "UNKNOWN"},
		"stand-in zones":   {"{db: {}}", "{available-zone-1: [a]}", `{"db-available-zone-1":`},
		"a zone id":        {"{db: {}}", "{use1-az1: [a]}", `subnets_by_zone["use1-az1"]: "use1-az1" is a zone id`},
		"no zone":          {"{db: {}}", "{}", "subnets_by_zone must hold at least 1"},
		"no group":         {"{db: 3}", subnets, `node group "db" must be a map`},
	} {
		t.Run(name, func(t *testing.T) {
			split, err := generate.Functions["per_zone"](tree(t, test.groups), tree(t, test.subnets))
			got := fmt.Sprint(err)
			if err == nil {
				got = printed(split)
			}
			if !strings.HasPrefix(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
