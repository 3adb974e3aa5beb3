package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

const (
	poolsAsTheyAre = "merge(ebsk8s_node_pool.system.groups, ebsk8s_node_pool.db.groups)"
	furtherDisk    = `block_device_mappings = { a = { device_name = "/dev/xvdb", ebs = { volume_size = 10 } } }`
	inPool         = "max_size        = 4"
	inAddon        = `addon_version      = "v1.64.0-eksbuild.1"`
)

// onTheWay changes the groups of the pool db between it and the eks module.
func onTheWay(settings string) []string {
	return []string{
		poolsAsTheyAre,
		"merge(ebsk8s_node_pool.system.groups, { for key, g in ebsk8s_node_pool.db.groups : key => merge(g, { " + settings + " }) })",
	}
}

// adding puts a line after another.
func adding(after, line string) []string { return []string{after, after + "\n" + line} }

func replaced(t *testing.T, code string, pairs []string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(code, pair[0]) {
			t.Fatalf("the code has no %q", pair[0])
		}
		code = strings.Replace(code, pair[0], pair[1], 1)
	}
	return code
}

func exampleCode(t *testing.T, path ...string) string {
	return harness.ReadFile(t, filepath.Join(harness.Root(), "examples", filepath.Join(path...)))
}

func checkStrictly(t *testing.T, code string) outcome {
	t.Helper()
	inFolder(t, map[string]string{
		"main.tf":          code,
		"terraform.tfvars": `subnets_by_zone = { us-east-1a = ["subnet-0a"], us-east-1b = ["subnet-0b"] }`,
	})
	return ebsk8s("", "check", "--strict", ".")
}

func TestNodesThatDifferFromWhatTheProviderWasTold(t *testing.T) {
	disk, tellDisk := onTheWay(furtherDisk), adding(inPool, "extra_volumes = 1")
	const setDisk = "Set extra_volumes = 1 in ebsk8s_node_pool.db (restarts the plugin"
	const listed = "[ebsk8s_node_pool.system.spec, ebsk8s_node_pool.db.spec]"
	const byHand = `node_group {
		name = "web"
		instance_types = ["r5.large"]
		zones = ["us-east-1a"]
		# its disks
	}`
	web := []string{poolsAsTheyAre, `merge({ web = { instance_types = ["r5.large"], subnet_ids = ["subnet-0a"], ` +
		furtherDisk + " } }, " + poolsAsTheyAre + ")"}
	const maxPods = `cloudinit_pre_nodeadm = [{ content_type = "application/node.eks.aws", content = "spec: {kubelet: {config: {maxPods: 200}}}" }]`
	const installed = "configuration_values     = ebsk8s_csi_addon.this.configuration_values"
	for name, c := range map[string]struct {
		fault []string
		want  string
		// cure is the advice, followed.
		cure []string
	}{
		"a disk":                {disk, setDisk, tellDisk},
		"a disk, and a reserve": {slices.Concat(disk, adding(inAddon, `limit_strategy = "reserved"`)), setDisk, tellDisk},
		"a disk, where compact leaves the count to the driver": {
			slices.Concat(disk, adding(inAddon, `limit_strategy = "compact"`), []string{`"m5d.4xlarge", "m5.4xlarge"`, `"m7i.xlarge"`}),
			setDisk, tellDisk,
		},
		"a disk, under other keys and names": {
			[]string{poolsAsTheyAre, `merge(ebsk8s_node_pool.system.groups, { for g in ebsk8s_node_pool.db.groups :
				g.zone => merge(g, { name = "shop-${g.name}", ` + furtherDisk + " }) })",
				"[each.value.group]", `[trimprefix(each.value.group, "db-")]`},
			setDisk, tellDisk,
		},
		"a type": {
			onTheWay(`instance_types = ["r5d.4xlarge"]`), "Add r5d.4xlarge to instance_types in ebsk8s_node_pool.db (can replace",
			[]string{`"m5.4xlarge"]`, `"r5d.4xlarge"]`},
		},
		"an image": {
			onTheWay(`ami_type = "BOTTLEROCKET_x86_64"`), `Set ami_type = "BOTTLEROCKET_x86_64" in ebsk8s_node_pool.db`,
			adding(inPool, `ami_type = "BOTTLEROCKET_x86_64"`),
		},
		"max pods": {
			slices.Concat(onTheWay(maxPods), adding(inAddon, `network { eni_bound = "max_pods" }`)),
			"Set max_pods = 200 in ebsk8s_node_pool.db", adding(inPool, "max_pods = 200"),
		},
		"an interface on another card": {
			slices.Concat(onTheWay("network_interfaces = [{ network_card_index = 0 }, { network_card_index = 1 }]"),
				[]string{`"m5d.4xlarge", "m5.4xlarge"`, `"m6in.32xlarge"`}),
			"Set network.extra_enis = 1 in ebsk8s_csi_addon.this", adding(inAddon, "network { extra_enis = 1 }"),
		},
		"a CNI that is not set up": {
			adding(inAddon, "network { max_enis = 7 }"), "give its add-on vpc_cni_configuration_values",
			[]string{"vpc-cni                = {", "vpc-cni = { configuration_values = ebsk8s_csi_addon.this.vpc_cni_configuration_values,"},
		},
		"a pool that is not listed": {
			[]string{listed, "[ebsk8s_node_pool.system.spec]"}, "Add ebsk8s_node_pool.db.spec to node_pools in ebsk8s_csi_addon.this",
			[]string{"[ebsk8s_node_pool.system.spec]", listed},
		},
		"a group that is not described": {
			web, "Describe the group in a node_group block of ebsk8s_csi_addon.this",
			slices.Concat(adding(inAddon, byHand), []string{"# its disks", "extra_volumes = 1"}),
		},
		"a group that is described without its disk": {
			slices.Concat(web, adding(inAddon, byHand)), `Set extra_volumes = 1 in the node_group "web" of ebsk8s_csi_addon.this`,
			[]string{"# its disks", "extra_volumes = 1"},
		},
		"values that are not installed": {
			[]string{installed, "# no values"}, "The driver does not get the values of ebsk8s_csi_addon.this",
			[]string{"# no values", installed},
		},
		"one pool's tags": {
			[]string{", ebsk8s_node_pool.db.asg_tags", ""}, "Give ebsk8s_node_pool.db.asg_tags to the for_each",
			[]string{"system.asg_tags", "system.asg_tags, ebsk8s_node_pool.db.asg_tags"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			faulty := replaced(t, exampleCode(t, "eks-module-pools", "main.tf"), c.fault)
			checkStrictly(t, faulty).expect(t, 1, c.want)
			checkStrictly(t, replaced(t, faulty, c.cure)).expect(t, 0)
		})
	}
}

func TestADifferenceThatLeavesTheLimitsSafePasses(t *testing.T) {
	for name, pairs := range map[string][]string{
		"within the headroom":         slices.Concat(onTheWay(furtherDisk), adding(inAddon, "headroom = 1")),
		"a bound that only it states": adding(inAddon, `network { eni_bound = "max_pods" }`),
		"no limits are asked for":     slices.Concat(onTheWay(furtherDisk), adding(inAddon, `limit_strategy = "driver"`)),
	} {
		t.Run(name, func(t *testing.T) {
			checkStrictly(t, replaced(t, exampleCode(t, "eks-module-pools", "main.tf"), pairs)).expect(t, 0)
		})
	}
}

func TestGroupsThatTheModuleAndTheProviderGetApart(t *testing.T) {
	code := exampleCode(t, "eks-module", "main.tf")
	checkStrictly(t, code).expect(t, 0)
	checkStrictly(t, replaced(t, code, []string{
		"eks_managed_node_groups = local.node_groups",
		"eks_managed_node_groups = { for key, g in local.node_groups : key => merge(g, { " + furtherDisk + " }) }",
	})).expect(t, 1, "Give eks_module.node_groups in ebsk8s_csi_addon.this the very groups")
	tags := regexp.MustCompile(`(?ms)^resource "aws_autoscaling_group_tag".*?^\}`)
	checkStrictly(t, tags.ReplaceAllString(code, "")).expect(t, 1, "Give ebsk8s_csi_addon.this.asg_tags to the for_each")
}

func TestTheExamplesOfUnappliedTags(t *testing.T) {
	checkStrictly(t, exampleCode(t, "rules", "asg-tags-missing", "failing.tf")).expect(t, 1, "(asg-tags-missing)")
	checkStrictly(t, exampleCode(t, "rules", "asg-tags-missing", "fixed.tf")).expect(t, 0)
}

// A pass means something only if each part of the module, taken away, fails the check.
func TestTheStorageModuleIsReadWhole(t *testing.T) {
	module := filepath.Join(harness.Root(), "modules", "eks-storage")
	files := map[string]string{"main.tf": replaced(t, harness.ReadFile(t, filepath.Join(module, "examples", "new-cluster", "main.tf")), []string{
		`"../.."`, `"./storage"` + "\nkms_key_arns = [aws_kms_key.disks.arn]\n# more",
		"max_size = 4", `max_size = 4, disks = { "/dev/xvdb" = { size = 100 } }`,
	}) + theKey}
	files["cluster.tf"] = harness.ReadFile(t, filepath.Join(module, "examples", "new-cluster", "cluster.tf"))
	entries, _ := os.ReadDir(module)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".tf" {
			files["storage/"+entry.Name()] = harness.ReadFile(t, filepath.Join(module, entry.Name()))
		}
	}
	flags := []string{"check", "--strict", "--require-checked", "."}
	inFolder(t, files)
	ebsk8s("", flags...).expect(t, 0, "4 node groups, 1 storage class and add-on")

	const beside = `resource "aws_eks_node_group" "old" {
		cluster_name = aws_eks_cluster.this.name
		subnet_ids = [aws_subnet.this["us-east-1a"].id]
		instance_types = ["m7i.large"]
		ami_type = "BOTTLEROCKET_x86_64"
	}`
	for want, change := range map[string][]string{
		"Set extra_volumes = 1 in module.storage.ebsk8s_node_pool.this[\"db\"]": {"storage/main.tf", "length(each.value.disks)", "0"},
		"(asg-tags-missing":                      {"storage/main.tf", "pool.asg_tags", "{}"},
		`"disk" is a near miss of "disks"`:       {"main.tf", "disks = {", "disk = {"},
		"(kms-key-denied)":                       {"storage/keys.tf", `"kms:CreateGrant"`, `"kms:ListGrants"`},
		"(controller-credentials)":               {"storage/roles.tf", "pods.eks.amazonaws.com", "eks.amazonaws.com"},
		"eks-pod-identity-agent":                 {"main.tf", "# more", "install_pod_identity_agent = false"},
		"other_groups of the module eks-storage": {"main.tf", "# For the storage class.", beside},
	} {
		t.Run(want, func(t *testing.T) {
			changed := maps.Clone(files)
			changed[change[0]] = replaced(t, files[change[0]], change[1:])
			inFolder(t, changed)
			ebsk8s("", append(flags, "--verbose", "--rule=asg-tags-missing=warning")...).expect(t, 1, want)
		})
	}
}
