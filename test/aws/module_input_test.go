//go:build e2e

package aws_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksmodule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

type object = map[string]any

func disk(device string) object {
	return object{"device_name": device, "ebs": object{"volume_size": 20}}
}

func taint(key, effect string) object { return object{"key": key, "value": "yes", "effect": effect} }

// choices gives, for each key, values that v20 and v21 both take.
var choices = map[string][]any{
	"instance_types": {[]string{"m5.large"}, []string{"m5d.4xlarge", "m5.4xlarge"}, []string{"m7i.large"}, nil},
	"ami_type":       {"AL2023_x86_64_STANDARD", "AL2_x86_64", "BOTTLEROCKET_x86_64"},
	"capacity_type":  {"SPOT", "ON_DEMAND"},
	"labels":         {object{"pool": "a"}, object{"tier": 1, "ebs": true}, nil},
	"min_size":       {0, "1"},
	"max_size":       {2, 7},
	"taints": {
		object{}, object{"a": taint("a", "NO_SCHEDULE")},
		object{"b": taint("b", "NO_EXECUTE"), "c": object{"key": "c", "effect": "PREFER_NO_SCHEDULE"}},
	},
	"block_device_mappings": {
		object{}, object{"root": disk("/dev/xvda")}, object{"root": disk("/dev/xvda"), "data": disk("/dev/xvdb")},
		object{"a": disk("/dev/sdf"), "b": disk("/dev/sdg"), "c": object{"device_name": "/dev/sdh", "virtual_name": "ephemeral0"}},
	},
	"metadata_options": {
		object{"http_put_response_hop_limit": 1}, object{"http_put_response_hop_limit": "3", "http_tokens": "required"},
		object{"http_tokens": "required"},
	},
	"use_custom_launch_template": {true, true, false},
	"pre_bootstrap_user_data":    {"export FLAGS=--max-pods=31"},
	"bootstrap_extra_args":       {"[settings.kubernetes]\nmax-pods = 32"},
	"cloudinit_pre_nodeadm":      {[]object{{"content_type": "application/node.eks.aws", "content": "maxPods: 33"}}},
}

// looseChoices gives shapes that only v20 takes.
var looseChoices = map[string][]any{
	"taints":                {[]object{taint("d", "NO_SCHEDULE")}},
	"block_device_mappings": {[]object{disk("/dev/xvda"), disk("/dev/xvdc")}},
}

func randomSettings(random *rand.Rand, keys []string, version eksmodule.Version) object {
	settings := object{}
	for _, key := range keys {
		from := choices[key]
		if version == eksmodule.V20 {
			from = slices.Concat(from, looseChoices[key])
		}
		if random.IntN(2) == 0 {
			settings[key] = from[random.IntN(len(from))]
		}
	}
	return settings
}

// randomArguments returns the arguments of one call of the module.
func randomArguments(seed uint64, version eksmodule.Version) object {
	const groupsInACall = 10
	random := rand.New(rand.NewPCG(seed, 0))
	var keys []string
	for key := range choices {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	groups := object{}
	for i := range groupsInACall {
		group := randomSettings(random, keys, version)
		// moto has no AMI parameters, and its default AMI type is not that of EKS.
		group["use_latest_ami_release_version"] = false
		if group["ami_type"] == nil && version == eksmodule.V20 {
			group["ami_type"] = "AL2023_x86_64_STANDARD"
		}
		group["create_iam_role"] = false
		group["iam_role_arn"] = "arn:aws:iam::123456789012:role/node"
		groups[fmt.Sprintf("s%dg%d", seed, i)] = group
	}
	arguments := object{eksmodule.ManagedGroups: groups}
	if version == eksmodule.V20 {
		arguments[eksmodule.ManagedDefaults] = randomSettings(random, keys, version)
	}
	return arguments
}

// readArguments is what the product makes of them.
func readArguments(t *testing.T, arguments object, version eksmodule.Version) eksmodule.Result {
	t.Helper()
	documents, err := value.Parse(asJSON(t, arguments))
	if err != nil {
		t.Fatal(err)
	}
	result, err := eksmodule.Read(eksmodule.Call{
		Version: version, Arguments: documents[0], Kubernetes: release.Must("1.33"),
		PlaceOf: func(...string) cluster.Place { return cluster.Place{} },
		ZoneOf:  func(string) string { return "" },
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// withRest completes a call, in the JSON syntax of Terraform.
func withRest(arguments object, name string, version eksmodule.Version) object {
	prefix := ""
	if version == eksmodule.V20 {
		prefix = "cluster_"
		arguments["cluster_version"] = "1.33"
		arguments["cluster_encryption_config"] = object{}
	} else {
		arguments["kubernetes_version"] = "1.33"
		arguments["encryption_config"] = nil
	}
	arguments["source"] = "./eks"
	arguments[prefix+"name"] = name
	arguments[prefix+"service_ipv4_cidr"] = "172.20.0.0/16"
	arguments["vpc_id"] = "${aws_vpc.this.id}"
	arguments["subnet_ids"] = "${flatten(values(local.subnets_by_zone))}"
	arguments["dataplane_wait_duration"] = "0s"
	for _, key := range []string{"create_kms_key", "enable_irsa", "create_node_security_group", "create_cloudwatch_log_group"} {
		arguments[key] = false
	}
	return arguments
}

// nodeFacts is what must be the same in what is read and what is built.
type nodeFacts struct {
	Types, Taints           []string
	Labels                  map[string]string
	Disks, HopLimit, Pods   int
	Min, Max, Start         int
	Capacity, AMIType       string
	HopLimitIsLeftToAccount bool
}

func factsOf(g cluster.Group) nodeFacts {
	facts := nodeFacts{
		Types: g.InstanceTypes, Labels: g.Labels, Disks: g.Image.Disks() + g.ExtraVolumes, HopLimit: g.HopLimit,
		Pods: g.MaxPods, Min: g.Min, Max: g.Max, Start: g.Start,
		Capacity: g.ToolLabels[cluster.CapacityTypeLabel], AMIType: g.Image.Type,
		HopLimitIsLeftToAccount: g.Unknown.Has(cluster.Metadata),
	}
	for _, taint := range g.Taints {
		facts.Taints = append(facts.Taints, taint.ToString())
	}
	slices.Sort(facts.Taints)
	return facts
}

func TestRandomGroupsAreReadAsTheRealModuleBuildsThem(t *testing.T) {
	t.Parallel()
	const calls = 3
	w, v20 := withRealModule(t, t.TempDir())
	version := eksmodule.V21
	if v20 {
		version = eksmodule.V20
	}
	startMoto(t, w, "ap-southeast-1")
	modules, read := object{}, map[string]nodeFacts{}
	for seed := range uint64(calls) {
		arguments := randomArguments(seed, version)
		for _, group := range readArguments(t, arguments, version).Groups {
			read[group.Name] = factsOf(group.Group)
		}
		name := fmt.Sprint("seed", seed)
		modules[name] = withRest(arguments, name, version)
	}
	w.Write("network.tf", newNetwork).Write("main.tf.json", asJSON(t, object{"module": modules}))
	w.Run("apply", "-auto-approve", "-no-color")

	built := map[string]nodeFacts{}
	for _, c := range examineAll(t, w.Run("show", "-json")) {
		for _, group := range c.Groups {
			key, _, _ := strings.Cut(group.Name, "-")
			built[key] = factsOf(group)
		}
	}
	if diff := cmp.Diff(built, read, cmpopts.EquateEmpty()); diff != "" || len(read) == 0 {
		t.Errorf("%d groups (-built +read):\n%s", len(read), diff)
	}
}

var variableName = regexp.MustCompile(`(?m)^variable "(\w+)"`)

func TestNoKeyOfTheRealModuleIsTakenForAMisspelling(t *testing.T) {
	t.Parallel()
	for folder, argument := range map[string]string{
		"eks-managed-node-group": eksmodule.ManagedGroups, "self-managed-node-group": "self_managed_node_groups",
	} {
		text, err := os.ReadFile(filepath.Join(harness.Folder(t, "EBSK8S_EKS_MODULE"), "modules", folder, "variables.tf"))
		if err != nil {
			t.Fatal(err)
		}
		group := object{}
		for _, match := range variableName.FindAllStringSubmatch(string(text), -1) {
			group[match[1]] = cluster.UnknownText
		}
		found := readArguments(t, object{argument: object{"all": group}}, eksmodule.V20).Misspellings
		if len(found) > 0 || len(group) == 0 {
			t.Errorf("among the %d keys of %s: %+v", len(group), folder, found)
		}
	}
}
