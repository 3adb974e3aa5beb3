package planning

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const (
	fullNodes = `name: db, managed_by: eks, instance_types: [m5d.4xlarge, m5.4xlarge], min_size: 1, max_size: 4,
		ami_type: Bottlerocket, labels: {a: b}, extra_volumes: 1, imds_hop_limit: 2, startup_taint: true, uses_ebs: true,
		rules: {single-instance-type: "off"}, taint: [{key: a, value: b, effect: NoExecute}]`
	fullModule = `eks_module: {version: 20, subnets_by_zone: {us-east-1a: [a], us-east-1b: [b]},
		node_group_defaults: {ami_type: AL2_x86_64, taints: [{key: a, effect: NO_SCHEDULE}]},
		node_groups: {
			web: {name: w, use_name_prefix: false, instance_types: [m5.large], subnet_ids: [a], labels: {a: b}, desired_size: 1,
				pre_bootstrap_user_data: "--max-pods=20 --node-labels=c=d --register-with-taints=e=f:NoSchedule",
				block_device_mappings: [{device_name: /dev/sdf, ebs: {size: 1}}], network_interfaces: [{network_card_index: 1}]},
			own: {ami_id: ami-1, instance_types: [c5.large], zone: us-east-1b, enable_bootstrap_user_data: true,
				create_launch_template: true, bootstrap_extra_args: "[settings.kubernetes]", taints: {}, desired_size: 0}}}`
	fullAddon = fullModule + `, kubernetes_version: "1.33", headroom: 1, vpc_cni_values: ["env: {MAX_ENI: '3'}"],
		limit_overrides: {m5.large: 9}, ignore: [{rule: limit-rises, object: a, reason: b}], partial: false`
	selectingValues = `, network: {eni_bound: max_pods}, values: ["{node: {nodeSelector: {c: d}, tolerateAllTaints: false},
		additionalDaemonSets: {b: {nodeSelector: {topology.kubernetes.io/zone: us-east-1b}}}}"]`
)

var fullRequests = map[string]struct {
	run       func(generate.Request) Outcome
	arguments string
}{
	"pool":      {nodePool, fullNodes + ", subnets_by_zone: {us-east-1a: [a]}, tags: {a: b}, group_names: {us-east-1a: old}"},
	"add-on":    {csiAddon, fullAddon},
	"selecting": {csiAddon, fullAddon + selectingValues},
	"check":     {clusterCheck, fullModule + ", node_group: [{" + fullNodes + "}], values: ['{}'], manifests: ['']"},
	"lookup":    {judged(generate.AttachLimit), "instance_type: m5.large, ami_type: AL2, max_pods: 9, network: {max_enis: 2}"},
	"lookups":   {judged(generate.AttachLimits), "instance_types: ['m5.*'], min_limit: 3"},
}

// parts yields every part of a tree but its root, with its path.
func parts(node *value.Node, path string) iter.Seq2[string, *value.Node] {
	return func(yield func(string, *value.Node) bool) {
		children := map[string]*value.Node{}
		for i, item := range node.Items {
			children[fmt.Sprint(path, "/", i)] = item
		}
		for _, field := range node.Fields {
			children[path+"/"+field.Key] = field.Value
		}
		for _, at := range slices.Sorted(maps.Keys(children)) {
			yield(at, children[at])
			parts(children[at], at)(yield)
		}
	}
}

// replacing runs a function while a part of a tree is another.
func replacing(part, other *value.Node, run func()) {
	was := *part
	*part = *other
	run()
	*part = was
}

// agrees tells whether all that is known of a planned value is so in the final one.
func agrees(planned, final *value.Node) bool {
	if planned.IsUnknown() {
		return true
	}
	if final == nil || planned.Text != final.Text || len(planned.Items) != len(final.Items) || len(planned.Fields) != len(final.Fields) {
		return false
	}
	for i, item := range planned.Items {
		if !agrees(item, final.Items[i]) {
			return false
		}
	}
	for i, field := range planned.Fields {
		if field.Key != final.Fields[i].Key || !agrees(field.Value, final.Fields[i].Value) {
			return false
		}
	}
	return true
}

func TestAnOutputThatIsKnownInThePlanStaysSo(t *testing.T) {
	for name, request := range fullRequests {
		t.Run(name, func(t *testing.T) {
			arguments := tree(t, "{"+request.arguments+"}")
			final := request.run(generate.Request{Arguments: arguments, OutputsOnly: true})
			wantSaid(t, final, "!fault at")
			for path, part := range parts(arguments, "") {
				replacing(part, value.Unknown(0), func() {
					planned := request.run(generate.Request{Arguments: arguments, OutputsOnly: true})
					for _, fault := range planned.Faults {
						t.Errorf("while %s is unknown: %v", path, fault)
					}
					for _, output := range planned.Outputs.Fields {
						if last, _ := final.Outputs.Field(output.Key); !agrees(output.Value, last.Value) {
							t.Errorf("while %s is unknown, %s is %.200s", path, output.Key, printed(output.Value))
						}
					}
				})
			}
		})
	}
}

// Source has no schema to hold it to a shape.
func TestAnyShapeGivesOutputsOrAFaultWithAPlace(t *testing.T) {
	shapes := tree(t, "[null, x, -1, [], [[]], {}, {a: {}}]").Items
	for name, request := range fullRequests {
		t.Run(name, func(t *testing.T) {
			arguments := tree(t, "{"+request.arguments+"}")
			for path, part := range parts(arguments, "") {
				for _, shape := range shapes {
					replacing(part, shape, func() {
						for _, fault := range request.run(generate.Request{Arguments: arguments, OutputsOnly: true}).Faults {
							if fault.Place.Argument == nil || strings.Contains(fault.Error(), "\x00") {
								t.Errorf("with %s at %s: %q", printed(shape), path, fault)
							}
						}
					})
				}
			}
		})
	}
}
