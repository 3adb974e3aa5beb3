package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// stepOrder puts the steps first that cost least.
var stepOrder = []gap.Step{
	gap.Unlock, gap.Decrypt, gap.Variables, gap.Environment, gap.Init, gap.Include, gap.Fix, gap.Render, gap.Upgrade,
	gap.KeepSecretsApart,
	gap.Subnets, gap.Terragrunt, gap.Plan,
}

// causeOf sums up why arguments of a resource are unknown, by the first step to take.
func (in *reader) causeOf(r *resource.Resource, arguments ...string) resource.Cause {
	if r.Code == nil {
		return in.lastResort()
	}
	return in.foremost(r.Code.Causes(arguments...))
}

func (in *reader) foremost(causes []resource.Cause) resource.Cause {
	const mostReasons = 3
	for _, step := range stepOrder {
		var reasons []string
		for _, cause := range causes {
			if cause.Step == step && !slices.Contains(reasons, cause.Reason) && len(reasons) < mostReasons {
				reasons = append(reasons, cause.Reason)
			}
		}
		if len(reasons) > 0 && (step != gap.Plan || !in.hasPlan) {
			return resource.Cause{Step: step, Reason: strings.Join(reasons, " ")}
		}
	}
	return in.lastResort()
}

// lastResort is the step for a value of which no more can be told than that it is unknown.
func (in *reader) lastResort() resource.Cause {
	switch {
	case !in.hasPlan:
		return resource.Cause{Step: gap.Plan, Reason: "A plan beside the source may resolve it."}
	case in.locate == nil:
		return resource.Cause{Step: gap.Source, Reason: "The source beside the plan may resolve it."}
	}
	return resource.Cause{Step: gap.AfterApply, Reason: "Neither the plan nor the source resolves it."}
}

// explain records why arguments are unknown, for any rule that then cannot check the resource.
func (in *reader) explain(r *resource.Resource, arguments ...string) {
	if slices.ContainsFunc(arguments, func(name string) bool { return r.At(name).HoldsHidden() }) {
		in.record(r.Address, 0, in.causeOf(r, arguments...))
	}
}

func (in *reader) record(address string, aspects cluster.Aspects, cause resource.Cause) {
	cure := cluster.Cure{Address: address, Aspects: aspects, Step: cause.Step, Reason: cause.Reason}
	in.cures = append(in.cures, cure)
}

// decidingArguments gives those of a group, or of its launch template, that settle each aspect.
var decidingArguments = []struct {
	aspects   cluster.Aspects
	arguments []string
}{
	{cluster.Types, []string{"instance_types", "instance_type", "mixed_instances_policy", "launch_template"}},
	{cluster.Zones, []string{"subnet_ids", "vpc_zone_identifier", "availability_zones"}},
	{cluster.Labels | cluster.Taints, []string{"labels", "taint", "taints", "user_data"}},
	{cluster.MinSize | cluster.MaxSize | cluster.StartSize, []string{"scaling_config", "min_size", "max_size"}},
	{cluster.Image, []string{"ami_type", "user_data"}},
	{cluster.Disks | cluster.Metadata, []string{
		"block_device_mappings", "metadata_options", "network_interfaces", "launch_template",
	}},
	{cluster.MaxPods, []string{"user_data", "launch_template"}},
	{cluster.Tags | cluster.NodeRole, []string{"tag", "node_role_arn"}},
}

// explainGroup is explain for each aspect that a group lacks. The resources are those that declare it,
// and more gives further arguments of theirs that bear on some aspects.
func (in *reader) explainGroup(g cluster.Group, more func(cluster.Aspects) []string, resources ...*resource.Resource) {
	for _, deciding := range decidingArguments {
		if !g.Unknown.Has(deciding.aspects) {
			continue
		}
		arguments := deciding.arguments
		if more != nil {
			arguments = slices.Concat(arguments, more(deciding.aspects))
		}
		var causes []resource.Cause
		for _, r := range resources {
			if r.Code != nil {
				causes = append(causes, r.Code.Causes(arguments...)...)
			}
		}
		if deciding.aspects == cluster.Zones {
			causes = append(causes, in.zoneCauses...)
		}
		if len(causes) > 0 || in.hasPlan {
			in.record(g.Place.Address, deciding.aspects, in.foremost(causes))
		}
	}
	in.zoneCauses = nil
}

var likelyOfType = map[string]gap.Things{eksCluster: gap.Groups, eksAddon: gap.Driver}

// addUnknown names what could not be used, with the cause of the arguments at fault.
func (in *reader) addUnknown(
	part *cluster.Cluster, hides gap.Things, reason string, r *resource.Resource, arguments ...string,
) {
	cause := in.causeOf(r, arguments...)
	guess := gap.Guess{May: hides, Likely: likelyOfType[r.Type]}
	if hides != gap.Anything {
		guess.Likely = hides
	} else if (r.Type == kubectlManifest || r.Type == kubernetesObject) && installsDefinitions(r.Address) {
		guess = gap.Guess{}
	}
	g := cluster.Unread(cause.Step, guess, "%s %s", reason, cause.Reason)
	if r.Type == helmRelease && hides == gap.Workloads {
		g.Likely, g.Kind, g.Name = gap.Nothing, gap.Release, r.Address // its chart is merely not known
	}
	if cause.Step != gap.Include {
		g.Folder = in.folder
	}
	part.AddGap(g)
}

// doubt names a resource that may or may not exist, and keeps the rules from reporting the absence of one like it.
func (in *reader) doubt(r *resource.Resource) {
	hides := gap.Anything
	if r.Type == nodeGroup || r.Type == scalingGroup || r.Type == fargateProfile {
		hides = gap.Groups
	}
	in.doubtHiding(r, hides)
}

func (in *reader) doubtHiding(r *resource.Resource, hides gap.Things) {
	in.addUnknown(in.partOf(r), hides,
		fmt.Sprintf("%s was not read, as its count or for_each is not known.", r.Place), r)
}

// certain returns the resources of a type that are known to exist, and names the others.
func (in *reader) certain(resourceType string) []*resource.Resource {
	return slices.DeleteFunc(in.Managed(resourceType), func(r *resource.Resource) bool {
		if r.IsDoubtful {
			in.doubt(r)
		}
		return r.IsDoubtful
	})
}

// fail keeps a plan's first fault. In source, a fault costs only the object that it is in.
func (in *reader) fail(err error) {
	switch {
	case err == nil:
	case in.hasPlan:
		in.err = cmp.Or(in.err, err)
	default:
		in.part("").AddNotRead(gap.Fix, gap.Anything, "%s", phrase.Sentence(err.Error()))
	}
}

// addCures gives each part the causes, and adds them to what the readers of objects could not use.
func (in *reader) addCures() {
	for _, part := range in.parts {
		part.Cures = in.cures
		for i, g := range part.Gaps {
			at := slices.IndexFunc(in.cures, func(cure cluster.Cure) bool {
				return g.Step == gap.Settle && g.Object.Place.Address == cure.Address
			})
			if at >= 0 {
				part.Gaps[i] = g.CuredBy(in.cures[at])
			}
			if g.Step == gap.Settle && g.Hides == gap.Anything && installsDefinitions(g.Object.Place.Address) {
				part.Gaps[i].Hides, part.Gaps[i].IsUnrelated, part.Gaps[i].Kind = gap.Nothing, true, gap.Definitions
			}
		}
	}
}
