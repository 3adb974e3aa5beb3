package nodepool

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// The limits of EKS and of Auto Scaling.
const (
	maxName     = 63
	maxEKSTypes = 20
	maxASGTypes = 40
	maxTaints   = 50
	maxEKSKey   = 63
	maxTags     = 50
	maxTagKey   = 128
	maxTagValue = 256
	// tagsAddedByEKS: the cluster's and the group's name, the cluster's ownership, and two for the autoscaler.
	tagsAddedByEKS = 5
)

var (
	eksName    = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z_-]*$`)
	objectName = regexp.MustCompile(`^[0-9a-z]([0-9a-z.-]*[0-9a-z])?$`)
)

// Validate returns what the pool's manager would refuse at apply. It passes over what is unknown.
func (p Pool) Validate() []*cluster.InputError {
	var found faults
	if p.Subnets != nil {
		p.validateZones(&found, "subnets_by_zone")
	} else {
		p.validateZones(&found, "zones")
	}
	p.validateNodes(&found)
	p.validateSubnets(&found)
	if cluster.IsUnknown(string(p.ManagedBy)) {
		return found
	}
	p.validateNames(&found)
	p.validateCounts(&found)
	p.validateLabels(&found)
	p.validateTags(&found)
	return found
}

// ValidateSubnets returns what is malformed in a subnets_by_zone.
func ValidateSubnets(subnets map[string][]string) []*cluster.InputError {
	var found faults
	p := Pool{Nodes: Nodes{Zones: sortedKeys(subnets)}, Subnets: subnets}
	p.validateZones(&found, "subnets_by_zone")
	p.validateSubnets(&found)
	return found
}

// FitsTag tells whether AWS takes a tag with this key.
func FitsTag(key string) bool { return len(key) <= maxTagKey }

func (p Pool) validateSubnets(found *faults) {
	zoneOf := map[string]string{}
	for _, zone := range sortedKeys(p.Subnets) {
		for _, subnet := range p.Subnets[zone] {
			if other, seen := zoneOf[subnet]; seen && other != zone && !cluster.IsUnknown(subnet) {
				found.add(argument("subnets_by_zone").AtKey(zone),
					"One of these subnets is also listed under %s, and a subnet is in one zone.", other)
			}
			zoneOf[subnet] = zone
		}
	}
}

func (p Pool) validateNames(found *faults) {
	pattern, allowed := eksName, "letters, digits, hyphens and underscores, beginning with a letter or digit"
	if p.ManagedBy == cluster.Kops || p.ManagedBy == cluster.Karpenter {
		pattern, allowed = objectName, "lower-case letters, digits, hyphens and dots, "+
			"beginning and ending with a letter or digit"
	}
	wellFormed := func(at *cluster.Argument, name string) {
		if !cluster.IsUnknown(name) && !pattern.MatchString(name) {
			found.add(at, "This is not a valid name: use %s.", allowed)
		}
	}
	wellFormed(argument("name"), p.Name)
	for _, zone := range sortedKeys(p.GroupNames) {
		at := argument("group_names").AtKey(zone)
		wellFormed(at, p.GroupNames[zone])
		if !p.Unknown.Has(cluster.Zones) && !slices.Contains(p.Zones, zone) {
			found.add(at, "The pool has no zone %q. "+
				"group_names maps the pool's zones to the names of existing groups.", zone)
		}
	}
	zoneOf := map[string]string{}
	for _, zone := range p.Zones {
		name, at := p.GroupName(zone), argument("name")
		if _, adopted := p.GroupNames[zone]; adopted {
			at = argument("group_names").AtKey(zone)
		}
		switch other, taken := zoneOf[name]; {
		case cluster.IsUnknown(name):
		case len(name) > maxName:
			found.add(at, "A group's name has %d characters, and at most %d are allowed.", len(name), maxName)
			return
		case taken && other != zone:
			found.add(argument("group_names"), "The groups in %s and %s would both be named alike.", other, zone)
		}
		zoneOf[name] = zone
	}
}

func (p Pool) validateCounts(found *faults) {
	most := maxASGTypes
	if p.ManagedBy == cluster.EKS {
		most = maxEKSTypes
	}
	if len(p.InstanceTypes) > most && p.ManagedBy != cluster.Karpenter {
		found.add(argument("instance_types"),
			"A group takes at most %d instance types, and %d are listed.", most, len(p.InstanceTypes))
	}
	for i, taint := range p.Taints {
		if taint.Key == cluster.StartupTaintKey && p.StartupTaint {
			found.add(argument("taint").AtIndex(i), "startup_taint adds %s already. Remove this block.", taint.Key)
		}
		if p.ManagedBy == cluster.EKS && len(taint.Key) > maxEKSKey {
			found.add(argument("taint").AtIndex(i),
				"EKS takes taint keys of at most %d characters, and this has %d.", maxEKSKey, len(taint.Key))
		}
	}
	if p.ManagedBy != cluster.EKS {
		return
	}
	if taints := len(p.AllTaints()); taints > maxTaints {
		found.add(argument("taint"), "EKS takes at most %d taints, and the pool has %d.", maxTaints, taints)
	}
	if p.MaxSize != nil && *p.MaxSize == 0 {
		found.add(argument("max_size"), "EKS needs a max_size of at least 1. "+
			"Set min_size and desired_size to 0 for an empty group.")
	}
}

func (p Pool) validateLabels(found *faults) {
	for _, key := range sortedKeys(p.Labels) {
		at := argument("labels").AtKey(key)
		switch prefix, _, _ := strings.Cut(key, "/"); {
		case prefix != key && p.reserves(prefix), slices.Contains(cluster.ZoneLabels, key), key == corev1.LabelHostname:
			found.add(at, "Label %q has a reserved prefix, "+
				"and would be rejected when the group is created or its nodes join. Use a prefix of your own.", key)
		case p.ManagedBy == cluster.EKS && len(key) > maxEKSKey:
			found.add(at, "EKS takes label keys of at most %d characters, and %q has %d.", maxEKSKey, key, len(key))
		case p.ManagedBy == cluster.EKS && p.Labels[key] == "":
			found.add(at, `EKS takes no empty label value. Give %q one, such as "true".`, key)
		}
	}
}

// reserves tells whether the manager, or the kubelet that it starts, refuses labels with this prefix.
func (p Pool) reserves(prefix string) bool {
	under := func(domain string) bool { return prefix == domain || strings.HasSuffix(prefix, "."+domain) }
	switch {
	case p.ManagedBy == cluster.EKS && prefix == "eks.amazonaws.com":
		return true
	case p.ManagedBy == cluster.Karpenter:
		// What older releases refuse besides is left to a rule, which knows the release.
		return under("karpenter.sh") || under("karpenter.k8s.aws")
	case p.ManagedBy == cluster.Kops:
		// Its controller labels the node, so the kubelet's restriction does not bind it.
		return prefix == "kubernetes.io" || prefix == "k8s.io"
	}
	isExempt := under("node.kubernetes.io") || under("kubelet.kubernetes.io")
	return (under("kubernetes.io") || under("k8s.io")) && !isExempt
}

func (p Pool) validateTags(found *faults) {
	for _, key := range sortedKeys(p.Tags) {
		at := argument("tags").AtKey(key)
		switch length := utf8.RuneCountInString(key); {
		case length == 0 || length > maxTagKey:
			found.add(at, "A tag key has 1 to %d characters, and %q has %d.", maxTagKey, key, length)
		case strings.HasPrefix(strings.ToLower(key), "aws:"):
			found.add(at, "Tag %q has the prefix aws:, which AWS reserves.", key)
		case utf8.RuneCountInString(p.Tags[key]) > maxTagValue:
			found.add(at, "The value of tag %q is longer than %d characters.", key, maxTagValue)
		}
	}
	if len(p.Tags) > maxTags {
		found.add(argument("tags"), "AWS takes at most %d tags, and %d are given.", maxTags, len(p.Tags))
		return
	}
	onGroup := p.TemplateTags(cluster.UnknownText)
	for _, key := range sortedKeys(onGroup) {
		if !FitsTag(key) {
			at := argument("taint")
			if label, isLabel := strings.CutPrefix(key, cluster.LabelTagPrefix); isLabel {
				at = argument("labels").AtKey(label)
			}
			found.add(at, "The autoscaler's tag %q would have %d characters, and AWS takes %d. "+
				"Shorten the key.", key, len(key), maxTagKey)
		}
	}
	others, whose := tagsAddedByEKS, "that EKS adds"
	if p.ManagedBy != cluster.EKS {
		others, whose = len(p.Tags), "in tags"
	}
	if len(onGroup)+others > maxTags {
		found.add(argument("labels"), "An Auto Scaling group takes at most %d tags. The zone, labels, taints and "+
			"csi_driver_tag need %d, beside the %d %s.",
			maxTags, len(onGroup), others, whose)
	}
}

// ValidateImage refuses to choose an AMI type for an instance type whose architecture nobody stated.
func (p Pool) ValidateImage(types catalog.Catalog) []*cluster.InputError {
	var found faults
	image, _ := attach.ParseImage(p.AMIType)
	row, err := types.Lookup(cmp.Or(p.InstanceTypes...))
	if err == nil && row.Architecture == "" && image.Type == "" && !p.Unknown.Has(cluster.Image) {
		found.add(argument("ami_type"), "The architecture of %s is not known, so no AMI type can be chosen. "+
			"Set ami_type, or architecture in the provider's instance_type block.", row.Name)
	}
	return found
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
