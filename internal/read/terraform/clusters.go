package terraform

import (
	"regexp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

var regionInARN = regexp.MustCompile(`:eks:([a-z]+(?:-[a-z]+)+-\d+):`)

func (in *reader) readClusters() {
	for _, r := range in.All(eksCluster) {
		if r.IsData && !in.describesClusterMadeElsewhere(r) {
			continue
		}
		if r.IsDoubtful && !r.IsData {
			in.doubt(r)
		}
		part := in.part(in.nameOf(r))
		if !r.IsData {
			part.ByTerraform, part.MadeAt = true, r.Place
		}
		if match := regionInARN.FindStringSubmatch(r.At("arn").PartialText()); match != nil {
			part.StatedRegion = match[1]
		}
		part.Versions.Kubernetes, _ = release.Parse(r.At("version").KnownText())
		if r.At("kubernetes_network_config", "ip_family").Text() == "ipv6" {
			part.Network.IPv6 = new(true)
		}
		if r.SetsUnknown("kubernetes_network_config", "ip_family") {
			part.NetworkUnknown = true
		}
		if r.At("compute_config", "enabled").Text() == "true" {
			part.Groups = append(part.Groups, cluster.NewAutoMode(r.Place))
		} else if r.SetsUnknown("compute_config", "enabled") {
			part.AddUnlisted(gap.Groups)
		}
	}
}

func (in *reader) describesClusterMadeElsewhere(data *resource.Resource) bool {
	return data.At("name").KnownText() != "" && len(in.Link(data, []string{"name"}, eksCluster, "name")) == 0
}

// nameOf returns a cluster's name, or its address where the name is unknown or, in another region, taken.
func (in *reader) nameOf(r *resource.Resource) string {
	name := r.At("name").KnownText()
	for _, other := range in.Lookup(eksCluster, "name", name) {
		if other != r && !other.IsData && name != "" {
			return r.Address
		}
	}
	if name == "" {
		return r.Address
	}
	return name
}

// partOf returns the part for the cluster that a resource's provider or its cluster_name means.
func (in *reader) partOf(r *resource.Resource) *cluster.Cluster {
	if name, isFound := in.destinations[r.Address]; isFound {
		return in.part(name)
	}
	path := []string{"cluster_name"}
	clusters := in.Link(r, path, eksCluster, "name")
	if len(clusters) > 1 {
		clusters = r.Config.Trace(path, eksCluster).Found
		if len(clusters) != 1 {
			return in.part("")
		}
	}
	if len(clusters) == 1 {
		return in.part(in.nameOf(clusters[0]))
	}
	return in.part(r.At(path...).KnownText())
}

// partNamed returns the part for a cluster that is known by its name alone.
func (in *reader) partNamed(name string, from *resource.Resource) *cluster.Cluster {
	namesakes := in.Lookup(eksCluster, "name", name)
	for _, r := range namesakes {
		if region := r.At("region").KnownText(); region != "" && region == from.At("region").KnownText() && !r.IsData {
			return in.part(in.nameOf(r))
		}
	}
	if cluster.IsUnknown(name) && len(namesakes) == 1 {
		return in.part(in.nameOf(namesakes[0]))
	}
	if cluster.IsUnknown(name) || len(namesakes) > 0 && in.nameOf(namesakes[0]) != name {
		return in.part("")
	}
	return in.part(name)
}

// showsCluster tells whether the input has the cluster that a part belongs to, and so presumably all that goes with it.
func (in *reader) showsCluster(part *cluster.Cluster) bool {
	return part.ByTerraform || part.Name == "" && len(in.Managed(eksCluster)) == 1
}

// noteMissingCNIs marks the clusters that EKS gives no CNI, and for which the input shows none.
func (in *reader) noteMissingCNIs() {
	for _, r := range in.Managed(eksCluster) {
		part := in.part(in.nameOf(r))
		shown := slices.ContainsFunc(in.parts, func(other *cluster.Cluster) bool {
			return other.ShowsCNI && (other == part || other.Name == "")
		})
		const bootstraps = "bootstrap_self_managed_addons"
		if !shown && (r.At(bootstraps).Text() == "false" || r.SetsUnknown(bootstraps)) {
			part.NetworkUnknown = true
		}
	}
}
