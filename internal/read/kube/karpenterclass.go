package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// nodeClass is an EC2NodeClass.
type nodeClass struct {
	name string
	// machine holds the fields of a group that the class decides.
	machine      cluster.Group
	picksSubnets bool
}

type nodeClassSpec struct {
	AMIFamily           string
	AMISelectorTerms    []struct{ Alias string }
	SubnetSelectorTerms []struct{ ID string }
	BlockDeviceMappings []struct{ DeviceName string }
	NetworkInterfaces   []struct{ NetworkCardIndex int }
	Kubelet             karpenterKubelet
	MetadataOptions     struct {
		HTTPEndpoint, HTTPTokens string
		HTTPPutResponseHopLimit  *int
	}
}

var nodeClassKeys = cluster.Keys{
	cluster.OfDisks: {"blockDeviceMappings"}, cluster.OfImage: {"amiFamily", "amiSelectorTerms"},
	cluster.OfMaxPods: {"kubelet.maxPods"}, cluster.OfMetadata: {"metadataOptions"},
}

func (r *reader) nodeClass(node *value.Node) {
	var written struct {
		Metadata object.Metadata
		Spec     nodeClassSpec
	}
	if !r.Decode(node, &written) {
		return
	}
	spec, imds := written.Spec, written.Spec.MetadataOptions
	family := spec.AMIFamily
	hopLimit := 1
	if strings.HasSuffix(r.Object.APIVersion, "/v1beta1") {
		hopLimit = 2
	}
	picksImage := len(spec.AMISelectorTerms) > 0
	for _, term := range spec.AMISelectorTerms {
		if alias, _, _ := strings.Cut(term.Alias, "@"); alias != "" {
			family, picksImage = alias, false
		}
	}
	if cluster.IsUnknown(family) {
		family = ""
	}
	g := cluster.Group{
		Place: r.Place, Image: r.Image(node.Origin, family), PicksImage: picksImage,
		HopLimit: r.Count(node.Origin, "httpPutResponseHopLimit", imds.HTTPPutResponseHopLimit, hopLimit),
		Origins:  nodeClassKeys.In(node.At("spec")),
	}
	g.SetMetadataOptions(imds.HTTPEndpoint, imds.HTTPTokens)
	if family == "" {
		g.Unknown |= cluster.Image | cluster.Disks
	}
	var devices []string
	for _, mapping := range spec.BlockDeviceMappings {
		devices = append(devices, mapping.DeviceName)
	}
	if family != "" {
		g.ExtraVolumes = g.Image.ExtraVolumes(devices)
	}
	g.ListsInterfaces = len(spec.NetworkInterfaces) > 0
	for _, networkInterface := range spec.NetworkInterfaces {
		g.AddInterface(networkInterface.NetworkCardIndex)
	}
	r.karpenterPods(spec.Kubelet, &g)
	picksSubnets := slices.ContainsFunc(spec.SubnetSelectorTerms,
		func(term struct{ ID string }) bool { return term.ID != "" })
	picksSubnets = r.Excuse("spec.subnetSelectorTerms") || picksSubnets
	g.Unknown |= r.unknownAspects(nodeClassAspects)
	if cluster.IsUnknown(strings.Join(devices, "")) {
		g.Unknown |= cluster.Disks
	}
	if cluster.IsUnknown(imds.HTTPEndpoint + imds.HTTPTokens) {
		g.Unknown |= cluster.Metadata
	}
	r.found.nodeClasses = append(r.found.nodeClasses, nodeClass{
		name: written.Metadata.Name, machine: g,
		picksSubnets: picksSubnets,
	})
}

// with returns the pool's group, given the classes that have the name it refers to.
// Of several, only one in its own file counts.
func (p nodePool) with(classes []nodeClass) cluster.Group {
	g := p.group
	if g.Manager != cluster.Karpenter {
		return g
	}
	if len(classes) > 1 {
		classes = slices.DeleteFunc(slices.Clone(classes),
			func(c nodeClass) bool { return c.machine.Place.Source() != g.Place.Source() })
	}
	if len(classes) != 1 {
		g.Unknown |= cluster.Disks | cluster.Image | cluster.Metadata
		if g.MaxPods == 0 {
			g.Unknown |= cluster.MaxPods
		}
		return g
	}
	machine := classes[0].machine
	if g.Image.Family != attach.Windows || machine.Image.Family == attach.Windows {
		g.Image, g.PicksImage = machine.Image, machine.PicksImage
	}
	g.MaxPods = cmp.Or(g.MaxPods, machine.MaxPods)
	g.ExtraVolumes, g.LaunchENIs, g.ExtraENIs = machine.ExtraVolumes, machine.LaunchENIs, machine.ExtraENIs
	g.HopLimit, g.MetadataOff, g.TokensOptional = machine.HopLimit, machine.MetadataOff, machine.TokensOptional
	g.ListsInterfaces = machine.ListsInterfaces
	g.InEveryZone = g.InEveryZone && !classes[0].picksSubnets
	g.Unknown |= machine.Unknown
	// An origin without a file is a line of the pool's own text.
	if own := machine.Place; own.File != "" || own.Source() == g.Place.Source() {
		g.Origins = machine.Origins.With(g.Origins)
	}
	return g
}
