package eksctl

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// eksctl's defaults.
const (
	eksctlType     = "m5.large"
	eksctlSize     = 2
	eksctlHopLimit = 2
)

type eksctlGroup struct {
	value.Node
	Name string

	InstanceType          *value.Node
	InstanceTypes         []*value.Node
	InstancesDistribution struct{ InstanceTypes []*value.Node }
	InstanceSelector      map[string]*value.Node
	Spot                  bool
	InstanceMarketOptions *struct{}

	AvailabilityZones, LocalZones []*value.Node
	Subnets                       []string
	PrivateNetworking             bool
	OutpostARN                    string

	MinSize, MaxSize, DesiredCapacity *int

	AMI, AMIFamily           string
	LaunchTemplate           *struct{}
	AdditionalVolumes        []struct{}
	EFAEnabled               bool
	DisablePodIMDS           bool
	MaxPodsPerNode           *int
	KubeletExtraConfig       struct{ MaxPods *int }
	OverrideBootstrapCommand string
	PreBootstrapCommands     []string

	Labels, Tags     map[string]string
	Taints           *value.Node
	PropagateASGTags bool
	IAM              eksctlNodeIAM
}

var eksctlKeys = cluster.Keys{
	cluster.OfTypes:    {"instanceTypes", "instancesDistribution.instanceTypes", "instanceType", "instanceSelector"},
	cluster.OfZones:    {"availabilityZones", "subnets", "localZones"},
	cluster.OfLabels:   {"labels"},
	cluster.OfTaints:   {"taints"},
	cluster.OfMinSize:  {"minSize", "desiredCapacity"},
	cluster.OfMaxSize:  {"maxSize", "desiredCapacity", "minSize"},
	cluster.OfDisks:    {"additionalVolumes"},
	cluster.OfImage:    {"amiFamily", "ami"},
	cluster.OfMaxPods:  {"kubeletExtraConfig.maxPods", "maxPodsPerNode"},
	cluster.OfMetadata: {"disablePodIMDS"},
	cluster.OfTags:     {"tags", "propagateASGTags"},
}

func (r reader) groupOf(config *clusterConfig, written eksctlGroup, manager cluster.Manager) cluster.Group {
	g := cluster.Group{
		Name: written.Name, Place: r.PlaceOf(written.Origin), Manager: manager,
		Labels: written.Labels, Origins: eksctlKeys.In(&written.Node),
		ToolLabels: map[string]string{
			cluster.EksctlGroupLabel: written.Name, "alpha.eksctl.io/cluster-name": config.Metadata.Name,
		},
	}
	g.Taints = r.taintsOf(g.Origins, written.Taints)
	if g.Name == "" {
		g.Name = g.Place.String() // eksctl makes one up
	}
	desired := r.Count(written.Origin, "desiredCapacity", written.DesiredCapacity, eksctlSize)
	g.Min = r.Count(written.Origin, "minSize", written.MinSize, desired)
	g.Start = r.Count(written.Origin, "desiredCapacity", written.DesiredCapacity, g.Min)
	g.Max = r.Count(written.Origin, "maxSize", written.MaxSize, max(g.Start, g.Min))

	if written.PropagateASGTags {
		g.Tags = object.Merged(propagatedTags(&g), config.Metadata.Tags, written.Tags)
	} else if manager == cluster.Self {
		g.Tags = object.Merged(config.Metadata.Tags, written.Tags)
	}
	if manager == cluster.EKS {
		g.ToolLabels[cluster.NodeGroupLabel] = written.Name
		if written.Spot {
			g.ToolLabels[cluster.CapacityTypeLabel] = cluster.Spot
		} else if written.InstanceMarketOptions == nil {
			g.ToolLabels[cluster.CapacityTypeLabel] = cluster.OnDemand
		}
	}
	r.typesOf(written, &g)
	r.zonesOf(config, written, &g)
	r.machineOf(written, &g)
	r.nodeRole(written.IAM, &g)
	return g
}

// propagatedTags returns what propagateASGTags writes. Its taint tags lack the effect, so the autoscaler ignores them.
func propagatedTags(g *cluster.Group) map[string]string {
	tags := cluster.TemplateTags(object.Merged(g.ToolLabels, g.Labels), nil)
	for _, t := range g.Taints {
		tags[cluster.TaintTagPrefix+t.Key] = t.Value
	}
	return tags
}

// taintsOf reads a list of taints, or the older map of key to value:Effect.
func (r reader) taintsOf(origins cluster.Origins, node *value.Node) []corev1.Taint {
	if node == nil {
		return nil
	}
	var written []object.Taint
	if node.Kind != value.Map {
		r.DecodeAs(node, "taints", &written)
	}
	for _, field := range node.Fields {
		var text string
		r.DecodeAs(field.Value, "taints."+field.Key, &text)
		t := object.Taint{Node: *field.Value, Key: field.Key, Effect: text}
		if value, effect, hasValue := strings.Cut(text, ":"); hasValue {
			t.Value, t.Effect = value, effect
		}
		written = append(written, t)
	}
	return r.Taints(origins, written)
}

func (r reader) typesOf(written eksctlGroup, g *cluster.Group) {
	names := r.InstanceTypes(g.Origins, slices.Concat(
		[]*value.Node{written.InstanceType}, written.InstanceTypes, written.InstancesDistribution.InstanceTypes)...)
	g.InstanceTypes = slices.DeleteFunc(names, func(name string) bool { return name == "mixed" })
	switch {
	case len(g.InstanceTypes) > 0:
	case len(written.InstanceSelector) > 0 || written.LaunchTemplate != nil:
		g.Unknown |= cluster.Types
	default:
		g.InstanceTypes = []string{eksctlType}
	}
}

var setsMaxPods = regexp.MustCompile(`(?i)max[-_]?pods`)

func (r reader) machineOf(written eksctlGroup, g *cluster.Group) {
	g.Image = r.Image(written.Origin, written.AMIFamily)
	customAMI := written.AMI != "" && !strings.HasPrefix(written.AMI, "auto")
	if customAMI && g.Manager == cluster.EKS {
		g.Image.Type = attach.CustomType
	} else {
		g.PicksImage = customAMI
	}
	g.ExtraVolumes = len(written.AdditionalVolumes)
	g.MaxPods = r.Count(written.Origin, "max pods", cmp.Or(written.KubeletExtraConfig.MaxPods, written.MaxPodsPerNode), 0)
	if setsMaxPods.MatchString(written.OverrideBootstrapCommand) ||
		slices.ContainsFunc(written.PreBootstrapCommands, setsMaxPods.MatchString) {
		g.Unknown |= cluster.MaxPods
	}
	switch {
	case written.LaunchTemplate != nil:
		g.Unknown |= cluster.Disks | cluster.Metadata | cluster.MaxPods
	case written.DisablePodIMDS:
		g.HopLimit = 1
	default:
		g.HopLimit = eksctlHopLimit
	}
	if written.EFAEnabled && len(g.InstanceTypes) > 0 {
		// eksctl puts an interface on each network card that all of the types have.
		cards := math.MaxInt
		for _, name := range g.InstanceTypes {
			row, _ := catalog.Embedded().Lookup(name)
			cards = min(cards, row.NetworkCards)
		}
		g.ExtraENIs = max(cards-1, 0)
	}
}
