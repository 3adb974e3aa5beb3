package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/nodepool"
)

var (
	taintAttributes = map[string]schema.Attribute{
		"key":    textOutput("The taint's key."),
		"value":  textOutput("The taint's value, which may be empty."),
		"effect": textOutput("`NO_SCHEDULE`, `NO_EXECUTE` or `PREFER_NO_SCHEDULE`."),
	}
	metadataAttributes = map[string]schema.Attribute{
		"http_endpoint":               textOutput("Always `enabled`."),
		"http_tokens":                 textOutput("Always `required`."),
		"http_put_response_hop_limit": numberOutput("`imds_hop_limit`. Null leaves it to the eks module v21, which sets 1, or else to EC2."),
	}
	groupAttributes = map[string]schema.Attribute{
		"name":           textOutput("`<name>-<zone>`, or the name from `group_names`."),
		"zone":           textOutput("The group's zone."),
		"subnet_ids":     textsOutput("The zone's subnets."),
		"instance_types": textsOutput("The instance types, in lower case and in their order."),
		"ami_type":       textOutput("The EKS AMI type."),
		"capacity_type":  textOutput("The capacity type."),
		"min_size":       numberOutput("The fewest nodes."),
		"max_size":       numberOutput("The most nodes."),
		"desired_size":   numberOutput("The nodes at the start."),
		"labels":         textsByKeyOutput("The pool's labels. None differs by zone, as that would stop the autoscaler from balancing the groups."),
		"taints": schema.MapNestedAttribute{
			Computed: true, NestedObject: schema.NestedAttributeObject{Attributes: taintAttributes},
			MarkdownDescription: "The taints by key, the start-up taint included. A key with a second effect also appears as `<key>:<effect>`.",
		},
		"tags":                   textsByKeyOutput("The pool's tags."),
		"autoscaling_group_tags": textsByKeyOutput("Cluster Autoscaler's template tags: both zone labels, and the pool's labels and taints."),
		"metadata_options": schema.SingleNestedAttribute{
			Computed: true, Attributes: metadataAttributes, MarkdownDescription: "Instance metadata settings for a launch template.",
		},
		"iam_role_name": textOutput("The group's name, since the eks module's default overflows past 22 characters. Null for an adopted group, whose role stays as it is."),
	}
	asgTagAttributes = map[string]schema.Attribute{
		"group": textOutput("The group's key in `groups`."),
		"key":   textOutput("The tag's key."),
		"value": textOutput("The tag's value."),
	}

	taintType, metadataType = typeOf(taintAttributes), typeOf(metadataAttributes)
	groupType, asgTagType   = typeOf(groupAttributes), typeOf(asgTagAttributes)
)

// setOutputs makes each output known as soon as the arguments that it depends on are, and no sooner.
func (m *nodePoolModel) setOutputs(in reader, pool nodepool.Pool) {
	m.Spec, m.Groups, m.ASGTags = types.StringUnknown(), types.MapUnknown(groupType), types.MapUnknown(asgTagType)
	if pool.Unknown == 0 && m.judgeable(in) && in.known(m.HopLimit, m.GroupNames) {
		m.Spec = types.StringValue(pool.Spec())
	}
	if pool.Unknown.Has(cluster.Zones) || !in.known(m.Name, m.GroupNames) {
		return
	}
	taintsPending := !in.known(m.ManagedBy) || m.Taints.IsUnknown() || len(pool.Taints) < len(m.Taints.Elements()) ||
		slices.ContainsFunc(pool.Taints, func(t corev1.Taint) bool { return cluster.IsUnknown(t.Key + string(t.Effect)) })
	tagsPending := taintsPending || m.Labels.IsUnknown()

	shared := m.sharedGroupAttributes(in, pool)
	shared["taints"] = when(taintsPending || m.StartupTaint.IsUnknown(), types.MapUnknown(taintType), taintMap(pool.AllTaints()))
	groups, tags := map[string]attr.Value{}, map[string]attr.Value{}
	for _, zone := range pool.Zones {
		name, templateTags := pool.GroupName(zone), pool.TemplateTags(zone)
		_, adopted := pool.GroupNames[zone]
		subnets, given := m.SubnetsByZone.Elements()[zone]
		if !given {
			subnets = when(m.SubnetsByZone.IsUnknown(), unknownTextList, textList(nil))
		}
		groups[name] = objectValue(groupType, with(shared, map[string]attr.Value{
			"name": textValue(name), "zone": textValue(zone), "subnet_ids": subnets,
			"autoscaling_group_tags": when(tagsPending, unknownTextMap, textMap(templateTags)),
			"iam_role_name":          when(adopted, types.StringNull(), textValue(name)),
		}))
		for key, value := range templateTags {
			tags[name+"|"+key] = objectValue(asgTagType, map[string]attr.Value{"group": textValue(name), "key": textValue(key), "value": textValue(value)})
		}
	}
	m.Groups = types.MapValueMust(groupType, groups)
	m.ASGTags = when(tagsPending, m.ASGTags, types.MapValueMust(asgTagType, tags))
}

func (m *nodePoolModel) sharedGroupAttributes(in reader, pool nodepool.Pool) map[string]attr.Value {
	// A size that is left out follows from the others.
	size := func(given types.Int64, resolved *int) types.Int64 {
		if !given.IsNull() {
			return given
		}
		return when(!in.known(m.MinSize, m.MaxSize, m.DesiredSize), types.Int64Unknown(), numberValue(*resolved))
	}
	return map[string]attr.Value{
		"instance_types": when(m.InstanceTypes.IsUnknown(), unknownTextList, textList(pool.InstanceTypes)),
		"ami_type":       when(m.ManagedBy.IsUnknown(), types.StringUnknown(), textValue(pool.AMIType)),
		"capacity_type":  textValue(pool.CapacityType),
		"min_size":       size(m.MinSize, pool.MinSize),
		"max_size":       size(m.MaxSize, pool.MaxSize),
		"desired_size":   size(m.DesiredSize, pool.DesiredSize),
		"labels":         when(m.Labels.IsUnknown(), unknownTextMap, textMap(pool.Labels)),
		"tags":           when(m.Tags.IsUnknown(), unknownTextMap, textMap(pool.Tags)),
		"metadata_options": objectValue(metadataType, map[string]attr.Value{
			"http_endpoint": textValue("enabled"), "http_tokens": textValue("required"), "http_put_response_hop_limit": m.HopLimit,
		}),
	}
}

func taintMap(taints []corev1.Taint) types.Map {
	elements := map[string]attr.Value{}
	for _, taint := range taints {
		key, effect := taint.Key, cluster.EKSEffects[taint.Effect]
		if elements[key] != nil {
			key += ":" + effect
		}
		elements[key] = objectValue(taintType, map[string]attr.Value{
			"key": textValue(taint.Key), "value": textValue(taint.Value), "effect": textValue(effect),
		})
	}
	return types.MapValueMust(taintType, elements)
}
