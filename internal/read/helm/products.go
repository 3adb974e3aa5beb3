package helm

import (
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func readDriver(r Release) cluster.Cluster {
	var part cluster.Cluster
	driver := cluster.Driver{
		Installer: cluster.Chart, Place: r.Place, Namespace: r.Namespace, Values: r.Values,
		ValuesUnknown: r.ValuesUnknown || r.PostRendered, Sensitive: r.Sensitive, RoleShown: r.RoleShown,
		InOwnRoot: r.InOwnRoot,
	}
	driver.Origins.Set(cluster.OfVersion, r.VersionAt)
	switch version := r.version(); {
	case r.pinnedVersion() == "" && !isOtherRepository(r.Repository):
	case !version.Known():
		driver.VersionUnknown = true
		part.AddNotRead(gap.ChartVersion, gap.Nothing,
			"The version of %s is not known, so the newest known driver was checked in its place.", r)
	case !release.ChartIsModelled.In(version):
		// Its values mean nothing to the charts that are modelled.
		driver.Values = nil
		driver.ValuesUnknown = true
		part.AddNotRead(gap.RenderChart, gap.Nothing, "The values of %s were not checked, as chart %s is not supported.",
			r, version.Bare())
	default:
		driver.Version = version
	}
	if r.PostRendered {
		part.AddNotRead(gap.RenderChart, gap.Nothing,
			"What %s renders is patched afterwards, so its values do not determine it.", r)
	}
	part.Drivers = []cluster.Driver{driver}
	return part
}

// isOtherRepository tells a fork or a mirror, whose newest chart may be years old, from the driver's own.
func isOtherRepository(address string) bool {
	return strings.Contains(address, "://") && !strings.Contains(address, "kubernetes-sigs")
}

// printable returns the values, which are unknown as a whole where they may not be printed.
func (r Release) printable() *value.Node {
	if r.Sensitive {
		return value.Unknown(0)
	}
	return r.Merged()
}

func readAutoscaler(r Release) cluster.Cluster {
	part := cluster.Cluster{Autoscalers: []cluster.Autoscaler{autoscalerOf(r)}}
	tag := r.printable().At("image", "tag")
	// A setting, which has no lines of its own, wins over documents that are not known.
	for _, file := range r.Values {
		if set := file.Root.At("image", "tag"); set != nil && file.Root.Line == 0 {
			tag = set
		}
	}
	if tag == nil || tag.Text == "" {
		part.Versions.Autoscaler = release.AutoscalerOfChart(r.version())
	} else if version, err := release.Parse(tag.Text); err == nil && !tag.IsUnknown() {
		part.Versions.Autoscaler = version.Bare()
	}
	return part
}

func readKarpenter(r Release) cluster.Cluster {
	return cluster.Cluster{Versions: cluster.Versions{Karpenter: r.version()}, KarpenterBy: r.String()}
}

func readVPCCNI(r Release) cluster.Cluster {
	part := cluster.Cluster{ShowsCNI: true}
	part.NetworkUnknown = helmvalues.TakeCNI(&part.Network, r.printable()) != nil
	return part
}

// overlayModes are those in which Cilium gives pods addresses from outside the VPC.
var overlayModes = []string{"cluster-pool", "kubernetes", "multi-pool"}

func readCilium(r Release) cluster.Cluster {
	values := r.printable()
	chaining := values.At("cni", "chainingMode")
	eni := values.At("eni", "enabled")
	mode := values.At("ipam", "mode")
	prefixes := values.At("eni", "awsEnablePrefixDelegation")

	part := cluster.Cluster{ShowsCNI: true}
	switch {
	case slices.ContainsFunc([]*value.Node{chaining, eni, mode, prefixes}, (*value.Node).IsUnknown):
		part.NetworkUnknown = true
	case values.TextAt("cni", "chainingMode") == "aws-cni":
		// The VPC CNI still attaches the interfaces.
	case eni.Is(true) || values.TextAt("ipam", "mode") == "eni":
		part.Network.CNI = attach.CiliumENI
		if prefixes.Is(true) {
			part.Network.PrefixDelegation = new(true)
		}
	case slices.Contains(overlayModes, values.TextAt("ipam", "mode")):
		part.Network.CNI = attach.Overlay
	default:
		part.NetworkUnknown = true
	}
	return part
}
