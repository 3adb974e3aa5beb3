package read

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// clusters joins what the readers found, and lays the settings over it.
func (s *scan) clusters() ([]cluster.Cluster, error) {
	formed, err := form(s.units, s.Scope.IsOneCluster)
	if err != nil {
		return nil, err
	}
	clusters, err := s.withRunning(s.withoutBare(formed))
	if err != nil {
		return nil, err
	}
	// Values are input enough, unless another scan has had them.
	hasValues := len(s.Settings.Values) > 0 && len(s.Scope.After) == 0
	if !hasValues && !slices.ContainsFunc(clusters, func(c cluster.Cluster) bool { return !c.IsEmpty() }) {
		return nil, s.nothingToCheck()
	}
	if len(clusters) == 0 {
		clusters = []cluster.Cluster{{}}
	}
	for i := range clusters {
		for _, name := range s.NoEBS {
			clusters[i].MarkNoEBS(name)
		}
		clusters[i].Apply(s.Settings)
		s.setAsideUnknownTypes(&clusters[i])
	}
	return clusters, nil
}

// withoutBare drops the variants that hold nothing to check, and keeps what they say was not read.
func (s *scan) withoutBare(clusters []cluster.Cluster) []cluster.Cluster {
	return slices.DeleteFunc(clusters, func(c cluster.Cluster) bool {
		isBare := c.Variant != "" && c.Name == "" && c.IsEmpty()
		if isBare {
			s.skipAll(c.Gaps)
		}
		return isBare
	})
}
