package check_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v3"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// fixedOnceMade lists, by block or kind, what cannot change without replacing the object or taking away its nodes.
var fixedOnceMade = map[string][]string{
	"node_group":         {"instance_types", "zones", "ami_type", "imds_hop_limit", "max_pods", "labels", "managed_by"},
	"ebsk8s_node_pool":   {"instance_types", "zones", "ami_type", "imds_hop_limit", "max_pods", "subnets_by_zone"},
	"aws_eks_node_group": {"for_each", "node_group_name", "instance_types", "subnet_ids", "ami_type"},
	"scaling_config":     {"desired_size"},
	"network":            {"prefix_delegation"},

	"StorageClass":          {"provisioner", "parameters", "volumeBindingMode", "reclaimPolicy", "allowedTopologies"},
	"PersistentVolumeClaim": {"spec"},
	"PersistentVolume":      {"spec"},
	"StatefulSet":           {"spec.volumeClaimTemplates", "spec.selector"},
	"NodePool":              {"spec.template"},
	"ClusterConfig":         {"managedNodeGroups", "nodeGroups"},
}

var heredoc = regexp.MustCompile(`(?s)<<-EOT\n(.*?)\n *EOT`)

// lastingParts gives, for each object of an example, the text of all that is fixed once it is made.
func lastingParts(t *testing.T, text string) map[string]string {
	t.Helper()
	file, faults := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if faults.HasErrors() {
		t.Fatal(faults)
	}
	parts := map[string]string{}
	_ = hclsyntax.VisitAll(file.Body.(*hclsyntax.Body), func(node hclsyntax.Node) hcl.Diagnostics {
		block, isBlock := node.(*hclsyntax.Block)
		if !isBlock {
			return nil
		}
		value := func(key string) string {
			if attribute := block.Body.Attributes[key]; attribute != nil {
				return string(attribute.Expr.Range().SliceBytes(file.Bytes))
			}
			return ""
		}
		kind := append(slices.Clone(block.Labels), block.Type)[0]
		for _, key := range fixedOnceMade[kind] {
			parts[kind+" "+value("name")] += value(key) + "\n"
		}
		return nil
	})
	for _, match := range heredoc.FindAllStringSubmatch(text, -1) {
		for document := range strings.SplitSeq(match[1], "---\n") {
			var object map[string]any
			if err := yaml.Unmarshal([]byte(document), &object); err != nil {
				t.Fatal(err)
			}
			kind := at(object, "kind")
			for _, path := range fixedOnceMade[kind] {
				parts[kind+" "+at(object, "metadata.name")] += at(object, path) + "\n"
			}
		}
	}
	return parts
}

func at(value any, path string) string {
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return fmt.Sprint(value)
}

func TestAFixedExampleReplacesNothingOrSaysSo(t *testing.T) {
	for _, rule := range check.Rules {
		folder := filepath.Join(harness.Root(), "examples", "rules", rule.ID)
		applied := filepath.Join(folder, "before.tf")
		if _, err := os.Stat(applied); err != nil {
			applied = filepath.Join(folder, "failing.tf")
		}
		fixed := harness.ReadFile(t, filepath.Join(folder, "fixed.tf"))
		lost, after := lastingParts(t, harness.ReadFile(t, applied)), lastingParts(t, fixed)
		maps.DeleteFunc(lost, func(name, part string) bool { return strings.HasPrefix(after[name], part) })
		const warning = "# Applied at once, this "
		if says := strings.HasPrefix(fixed, warning); says != (len(lost) > 0) {
			t.Errorf("fixed.tf of %s replaces %q, and must begin with %q if, and only if, that is anything",
				rule.ID, slices.Sorted(maps.Keys(lost)), warning)
		}
	}
}
