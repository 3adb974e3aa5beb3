package eksmodule

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const (
	defaultSelfManagedType = "m6i.large"
	defaultMaxSize         = 3
	usesEBSKey             = "uses_ebs"
)

func (r *groupReader) isManaged() bool { return r.group.Manager == cluster.EKS }

func (r *groupReader) isCreated() (created, known bool) {
	switches := []argument{r.root.at("create"), r.own.at("create")}
	if !r.isManaged() {
		switches = append(switches, r.setting("create_autoscaling_group"))
	}
	allKnown := true
	for _, v := range switches {
		on, known := r.flag(v, true, 0)
		if !on {
			return false, true
		}
		allKnown = allKnown && known
	}
	return true, allKnown
}

func (r *groupReader) read() {
	r.readName()
	r.readUse()
	r.readSizes()
	r.readZones()
	if r.isManaged() {
		r.readManagedTypes()
		r.group.Labels = r.textMap(r.setting("labels"), cluster.Labels)
		r.place(cluster.OfLabels, r.setting("labels"))
		r.readTaints()
	} else {
		r.readSelfManagedTypes()
		r.readTags()
		// User data is a program, which may set more of these than can be read from it.
		r.group.Unknown |= cluster.Labels | cluster.Taints
	}
	r.readTemplate()
	r.readRole()
}

func (r *groupReader) readName() {
	g := &r.group
	name := cmp.Or(r.text(r.own.at("name"), 0), g.Key)
	hasSuffix, known := r.flag(r.setting("use_name_prefix"), true, 0)
	g.Name = name
	g.HasNameSuffix = hasSuffix && known
	g.ToolLabels = map[string]string{}
	if cluster.IsUnknown(name) || !known {
		g.Pending |= cluster.Labels
	}
	if cluster.IsUnknown(name) {
		g.Name = g.Key
		return
	}
	g.nameLength = len(name)
	switch {
	case !r.isManaged() || !known:
	case hasSuffix:
		g.ToolLabels[cluster.NodeGroupLabel] = name + "-" + cluster.UnknownText
	default:
		g.ToolLabels[cluster.NodeGroupLabel] = name
	}
}

// readUse reads uses_ebs, which the module ignores.
func (r *groupReader) readUse() {
	usesEBS, _ := r.flag(r.setting(usesEBSKey), true, cluster.Disks)
	r.group.NoEBS = !usesEBS
}

func (r *groupReader) readSizes() {
	fewest := 0
	if r.Version >= V21 || r.isManaged() && r.root.isSet() {
		fewest = 1
	}
	r.group.Min = r.count(r.setting("min_size"), fewest, cluster.MinSize)
	r.group.Max = r.count(r.setting("max_size"), defaultMaxSize, cluster.MaxSize)
	r.place(cluster.OfMinSize, r.setting("min_size"))
	r.place(cluster.OfMaxSize, r.setting("max_size"))
	r.group.Start = r.count(r.setting("desired_size"), 1, cluster.StartSize)
	if r.group.Unknown.Has(cluster.StartSize) {
		r.group.Start = r.group.Min
	}
}

func (r *groupReader) readManagedTypes() {
	g := &r.group
	g.InstanceTypes = r.texts(r.setting("instance_types"), cluster.Types)
	r.placeTypes(r.setting("instance_types"), r.setting("instance_types").children()...)
	capacity := cmp.Or(r.text(r.setting("capacity_type"), cluster.Labels), cluster.OnDemand)
	if !cluster.IsUnknown(capacity) {
		g.ToolLabels[cluster.CapacityTypeLabel] = capacity
	}
	if capacity == cluster.CapacityBlock && r.Version >= V20 && len(g.InstanceTypes) > 1 {
		g.InstanceTypes = g.InstanceTypes[:1]
	}
	if cluster.IsUnknown(capacity) && len(g.InstanceTypes) > 1 {
		g.Pending |= cluster.Types
		g.Unknown |= cluster.Types
	}
	g.InstanceTypes = normalized(g.InstanceTypes)
}

func (r *groupReader) readSelfManagedTypes() {
	var names []string
	if mixed, _ := r.flag(r.setting("use_mixed_instances_policy"), false, cluster.Types); mixed {
		policy := r.setting("mixed_instances_policy")
		if r.Version >= V21 {
			policy = policy.at("launch_template")
		}
		overrides := r.objects(policy.at("override"), value.List, []string{"instance_type"}, cluster.Types)
		for _, override := range overrides {
			names = append(names, r.text(override.at("instance_type"), cluster.Types))
			r.placeTypes(policy.at("override"), override.at("instance_type"))
		}
	}
	requirements := r.settingSince(V19, "instance_requirements")
	switch {
	case len(names) > 0, r.group.Unknown.Has(cluster.Types):
	case requirements.isUnknown(), len(requirements.children()) > 0:
		r.group.Unknown |= cluster.Types
	default:
		names = []string{r.text(r.setting("instance_type"), cluster.Types)}
		r.placeTypes(r.setting("instance_type"), r.setting("instance_type"))
		if names[0] == "" {
			return // the launch template decides
		}
	}
	// An override without a type has requirements, from which EC2 chooses.
	if slices.Contains(names, "") {
		r.group.Unknown |= cluster.Types
	}
	r.group.InstanceTypes = normalized(names)
}

// normalized returns the known names as the catalog spells them, each once.
func normalized(names []string) []string {
	var known []string
	for _, name := range names {
		name = catalog.Normalize(name)
		if name != "" && !cluster.IsUnknown(name) && !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	return known
}

func (r *groupReader) readTaints() {
	r.place(cluster.OfTaints, r.setting("taints"))
	for _, written := range r.objects(r.setting("taints"), value.Map, taintKeys, cluster.Taints) {
		key := r.requiredText(written.at("key"), cluster.Taints)
		text := r.text(written.at("value"), cluster.Taints)
		effect, err := cluster.ParseEffect(r.requiredText(written.at("effect"), cluster.Taints))
		taint := corev1.Taint{Key: key, Value: text, Effect: effect}
		if err != nil {
			r.refuse(written.at("effect"), "NO_SCHEDULE, NO_EXECUTE or PREFER_NO_SCHEDULE", cluster.Taints)
		} else if !cluster.IsUnknown(key+text) && !slices.Contains(r.group.Taints, taint) {
			r.group.Taints = append(r.group.Taints, taint)
			r.place(cluster.OfTaint(key), written.at("key"))
		}
	}
}

// readTags reads those of a self-managed group. A managed group's tags do not reach its Auto Scaling group.
func (r *groupReader) readTags() {
	r.group.Tags = map[string]string{}
	for _, tags := range []argument{r.root.at("tags"), r.setting("tags"), r.setting("autoscaling_group_tags")} {
		maps.Copy(r.group.Tags, r.textMap(tags, cluster.Tags))
		r.place(cluster.OfTags, tags)
	}
}

func (r *groupReader) readRole() {
	g := &r.group
	switchKey, arnKey := "create_iam_role", "iam_role_arn"
	if !r.isManaged() {
		switchKey, arnKey = "create_iam_instance_profile", "iam_instance_profile_arn"
	}
	created, known := r.flag(r.setting(switchKey), true, cluster.NodeRole)
	if !created || !known {
		g.Role = r.text(r.setting(arnKey), cluster.NodeRole)
		g.Unknown |= cluster.NodeRole
		return
	}
	var attached []iam.Policy
	policies := r.setting("iam_role_additional_policies")
	statements := r.settingSince(V20, "iam_role_policy_statements")
	if policies.isUnknown() || statements.isUnknown() || len(statements.children()) > 0 {
		attached = append(attached, iam.Unread("the further policies of the group"))
	}
	for _, policy := range policies.children() {
		arn := r.text(policy, 0)
		g.Policies = append(g.Policies, arn)
		attached = append(attached, iam.ByARN(arn))
	}
	g.SetRole(iam.NodeRole(strconv.Quote(g.Name), attached...))
}
