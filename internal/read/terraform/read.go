// Package terraform reads Terraform's resources into the cluster model, whether they come from a plan or from source.
//
// Resources are linked by id, by the id's stand-in, or else by the configuration's references.
// What none of these settles is recorded as unknown.
package terraform

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// The types of resource that are read.
const (
	eksCluster       = "aws_eks_cluster"
	nodeGroup        = "aws_eks_node_group"
	fargateProfile   = "aws_eks_fargate_profile"
	eksAddon         = "aws_eks_addon"
	podIdentity      = "aws_eks_pod_identity_association"
	scalingGroup     = "aws_autoscaling_group"
	scalingGroupTag  = "aws_autoscaling_group_tag"
	launchTemplate   = "aws_launch_template"
	subnet           = "aws_subnet"
	iamRole          = "aws_iam_role"
	instanceProfile  = "aws_iam_instance_profile"
	helmRelease      = "helm_release"
	kubernetesObject = "kubernetes_manifest"
	kubectlManifest  = "kubectl_manifest"
)

// reader is the resources of one plan or root, and what has been read from them so far.
type reader struct {
	*resource.Set
	hasPlan bool
	// folder is the root's. locate finds a file by the path that the code writes. It is nil for a plan alone.
	folder       string
	locate       func(path string) (string, bool)
	install      func(*kube.Set, []helm.Release)
	otherSubnets func(id string) []*resource.Resource

	// parts have no name when nothing ties them to a cluster.
	parts []*cluster.Cluster
	// destinations gives the name of the part for each resource that goes to the Kubernetes API, by its address.
	destinations map[string]string
	moduleGroups map[string]moduleGroup
	cures        []cluster.Cure
	declarations []cluster.Declaration
	generators   map[*resource.Resource]cluster.Generator
	// listedZones gives the zone that a pool lists each subnet under, and subnets are those that groups list.
	listedZones map[string]string
	subnets     []cluster.Subnet
	// zoneCauses say why zones of the group at hand were not found.
	zoneCauses []resource.Cause
	err        error
}

// readNodes comes first, and is all that depends on the number of zones.
func (in *reader) readNodes() {
	in.readClusters()
	in.readModuleCalls()
	in.readDeclarations()
	in.readGroups()
}

func (in *reader) readRest() {
	in.readAddons()
	in.readObjects()
	in.linkGenerators()
	in.readAccess()
	in.noteNodeServices()
	in.noteExposed()
	in.noteOmissions()
}

func (in *reader) result() []cluster.Cluster {
	in.addSubnets()
	in.addCures()
	return list.Map(in.parts, func(part *cluster.Cluster) cluster.Cluster { return *part })
}

func (in *reader) hasGroups() bool {
	return slices.ContainsFunc(in.parts, func(part *cluster.Cluster) bool { return len(part.Groups) > 0 })
}

// part returns the part with this name, which may be empty.
func (in *reader) part(name string) *cluster.Cluster {
	if at := slices.IndexFunc(in.parts, func(part *cluster.Cluster) bool { return part.Name == name }); at >= 0 {
		return in.parts[at]
	}
	in.parts = append(in.parts, &cluster.Cluster{Name: name})
	return in.parts[len(in.parts)-1]
}

// noteOmissions records what the input as a whole leaves out.
func (in *reader) noteOmissions() {
	for _, part := range in.parts {
		// Groups whose cluster and driver are both made elsewhere are an addition to that.
		if len(part.Groups) > 0 && len(part.Drivers) == 0 && !in.showsCluster(part) {
			part.AddUnlisted(gap.Groups)
		}
		if in.IsPartial {
			part.AddNotRead(gap.WholePlan, gap.Anything,
				"The plan failed or was limited to some resources, so it may lack others.")
		}
	}
	in.noteMissingCNIs()
}
