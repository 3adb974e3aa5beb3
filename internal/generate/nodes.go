package generate

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// argumentsOf lists the arguments on which each aspect of a pool or a node_group block hangs.
var argumentsOf = map[cluster.Aspects][]string{
	cluster.Types:     {"instance_types"},
	cluster.Zones:     {"zones"},
	cluster.Image:     {"ami_type"},
	cluster.Labels:    {"labels", "name", "capacity_type"},
	cluster.Taints:    {"taint", "startup_taint"},
	cluster.MinSize:   {"min_size"},
	cluster.MaxSize:   {"max_size"},
	cluster.StartSize: {"desired_size"},
	cluster.Disks:     {"extra_volumes"},
	cluster.MaxPods:   {"max_pods"},
}

// nodes reads the arguments that a pool and a node_group block share.
func (r *reader) nodes(block argument) nodepool.Nodes {
	r.require(block, "name", "instance_types")
	r.refuseEmpty(block.at("instance_types"))
	nodes := nodepool.Nodes{
		Name:         r.text(block.at("name")),
		ManagedBy:    cmp.Or(choice(r, block.at("managed_by"), cluster.DeclarableManagers), cluster.EKS),
		Zones:        r.texts(block.at("zones")),
		MinSize:      r.optionalCount(block.at("min_size"), 0, nodepool.LargestCount),
		MaxSize:      r.optionalCount(block.at("max_size"), 0, nodepool.LargestCount),
		DesiredSize:  r.optionalCount(block.at("desired_size"), 0, nodepool.LargestCount),
		AMIType:      r.text(block.at("ami_type")),
		CapacityType: choice(r, block.at("capacity_type"), nodepool.CapacityTypes),
		Labels:       r.textMap(block.at("labels")),
		Taints:       r.taints(block.at("taint")),
		ExtraVolumes: r.count(block.at("extra_volumes"), 0),
		MaxPods:      r.count(block.at("max_pods"), 1),
		HopLimit:     orZero(r.optionalCount(block.at("imds_hop_limit"), 1, nodepool.MostHops)),
		StartupTaint: r.flagOr(block.at("startup_taint"), false),
		NoEBS:        !r.flagOr(block.at("uses_ebs"), true),
		Rules:        r.levels(block.at("rules")),
	}
	for _, name := range r.texts(block.at("instance_types")) {
		nodes.InstanceTypes = append(nodes.InstanceTypes, catalog.Normalize(name))
	}
	for aspect, names := range argumentsOf {
		if !block.known(names...) {
			nodes.Unknown |= aspect
		}
	}
	return nodes
}

// isJudgeable is false while it is unknown what the nodes are called, which rules apply to them, or how.
func isJudgeable(block argument) bool { return block.known("name", "managed_by", "uses_ebs", "rules") }

func (r *reader) taints(blocks argument) []corev1.Taint {
	var taints []corev1.Taint
	for _, block := range r.knownItems(blocks) {
		taint := corev1.Taint{
			Key:    r.text(block.at("key")),
			Value:  r.text(block.at("value")),
			Effect: corev1.TaintEffect(r.text(block.at("effect"))),
		}
		// An effect that is not valid stays as written, for validation to report.
		if effect, err := cluster.ParseEffect(string(taint.Effect)); err == nil {
			taint.Effect = effect
		}
		taints = append(taints, taint)
	}
	return taints
}
