package read

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
)

// install adds to a set what these releases, and its own Applications and HelmReleases, put into the cluster.
func (s *scan) install(set *kube.Set, releases []helm.Release) {
	tree := s.gitops.NewTree("Terraform", *set)
	for _, release := range releases {
		tree.Install(release)
	}
	tree.Follow()
	*set = tree.Set
	for _, branch := range tree.WithBranches()[1:] {
		set.Join(&branch.Set)
	}
	s.installed = append(s.installed, tree)
}
