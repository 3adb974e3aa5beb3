package generate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func (r *run) setPoolOutputs(pool nodepool.Pool) {
	root := r.root
	if pool.Unknown == 0 && isJudgeable(root) && root.known("imds_hop_limit", "group_names", "csi_driver_tag") {
		r.outputs["spec"] = text(pool.Spec())
	}
	if pool.Unknown.Has(cluster.Zones) || !root.known("name", "group_names") {
		return
	}
	taintsPending := r.hasPendingTaints(pool)
	tagsPending := taintsPending || root.at("labels").isUnknown() || !root.known("csi_driver_tag")

	shared := r.sharedByGroups(pool)
	shared["taints"] = unless(taintsPending || !root.known("startup_taint"), taintMap(pool.AllTaints()))
	groups := fields{}
	tags := map[string]map[string]string{}
	for _, zone := range pool.Zones {
		name := pool.GroupName(zone)
		tags[name] = pool.TemplateTags(zone)

		group := maps.Clone(shared)
		group["name"] = text(name)
		group["zone"] = text(zone)
		group["subnet_ids"] = textList(nil)
		if subnets := root.node.At("subnets_by_zone", zone); subnets != nil {
			group["subnet_ids"] = subnets
		}
		group["autoscaling_group_tags"] = unless(tagsPending, textMap(tags[name]))
		group["iam_role_name"] = text(name)
		if _, adopted := pool.GroupNames[zone]; adopted {
			group["iam_role_name"] = null()
		}
		groups[name] = object(group)
	}
	r.outputs["groups"] = object(groups)
	r.outputs["asg_tags"] = unless(tagsPending, flatTags(tags))
}

// hasPendingTaints tells whether the keys under which the taints go are unknown. Their values may be.
func (r *run) hasPendingTaints(pool nodepool.Pool) bool {
	blocks := r.root.at("taint")
	if !r.root.known("managed_by") || blocks.isUnknown() || len(pool.Taints) < len(blocks.node.Elements()) {
		return true
	}
	return slices.ContainsFunc(pool.Taints, func(t corev1.Taint) bool {
		return cluster.IsUnknown(t.Key + string(t.Effect))
	})
}

func (r *run) sharedByGroups(pool nodepool.Pool) fields {
	root := r.root
	size := func(name string, resolved *int) *value.Node {
		if root.at(name).isSet() {
			return unless(!root.known(name), number(*resolved))
		}
		// A size that is left out follows from the others.
		return unless(!root.known("min_size", "max_size", "desired_size"), number(*resolved))
	}
	return fields{
		"instance_types": unless(root.at("instance_types").isUnknown(), textList(pool.InstanceTypes)),
		"ami_type":       unless(!root.known("managed_by"), text(pool.AMIType)),
		"capacity_type":  text(pool.CapacityType),
		"min_size":       size("min_size", pool.MinSize),
		"max_size":       size("max_size", pool.MaxSize),
		"desired_size":   size("desired_size", pool.DesiredSize),
		"labels":         unless(root.at("labels").isUnknown(), textMap(pool.Labels)),
		"tags":           unless(root.at("tags").isUnknown(), textMap(pool.Tags)),
		"metadata_options": object(fields{
			"http_endpoint":               text("enabled"),
			"http_tokens":                 text("required"),
			"http_put_response_hop_limit": asWritten(root.at("imds_hop_limit")),
		}),
	}
}

func taintMap(taints []corev1.Taint) *value.Node {
	byKey := fields{}
	for _, taint := range taints {
		key, effect := taint.Key, cluster.EKSEffects[taint.Effect]
		if byKey[key] != nil {
			key += ":" + effect
		}
		byKey[key] = object(fields{"key": text(taint.Key), "value": text(taint.Value), "effect": text(effect)})
	}
	return object(byKey)
}
