// Package cluster is the plain model of a cluster that readers fill and rules examine.
package cluster

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
)

// Versions holds the releases of what runs beside the driver.
type Versions struct {
	Kubernetes, Autoscaler, Karpenter, Kops release.Version
}

// Over returns v, with what it leaves unstated taken from base.
func (v Versions) Over(base Versions) Versions {
	return Versions{
		Kubernetes: cmp.Or(v.Kubernetes, base.Kubernetes),
		Autoscaler: cmp.Or(v.Autoscaler, base.Autoscaler),
		Karpenter:  cmp.Or(v.Karpenter, base.Karpenter),
		Kops:       cmp.Or(v.Kops, base.Kops),
	}
}

// Cluster is all that an input says about one cluster, or a part of that.
type Cluster struct {
	// Name is empty for objects that do not say which cluster they belong to.
	Name     string
	Versions Versions
	Network  attach.Network
	// NetworkUnknown is set when the CNI, or its settings, may be other than Network says.
	NetworkUnknown bool
	// Partial is set when the cluster has groups that are not in Groups.
	Partial bool
	// Incomplete is set when some input is unknown, so that anything may yet be added.
	Incomplete bool
	ByKops     bool
	// ByEksctl is set when the input shows the cluster's IAM settings, as eksctl's file does.
	ByEksctl bool

	Groups  []Group
	Drivers []Driver
	// DefaultValues is set when the user has said that a driver which is not in Drivers runs with its defaults.
	DefaultValues bool
	// ControllerHasRole is set when the controller gets, or may get, a role of its own. Roles are the fields that name it.
	ControllerHasRole bool
	Roles             []Role

	Classes   []Class
	Claims    []Claim
	Volumes   []Volume
	Workloads []Workload

	// Gaps says what a reader saw and could not use.
	Gaps []Gap
}

// Gap is something that a rule could not examine.
type Gap struct {
	Rule   string
	Reason string
}

// AllRules stands in Gap.Rule for input that no rule saw.
const AllRules = "*"

// Add takes in another part of the same cluster.
func (c *Cluster) Add(part Cluster) {
	c.Name = cmp.Or(c.Name, part.Name)
	c.Versions = c.Versions.Over(part.Versions)
	c.Network = c.Network.Over(part.Network)
	c.NetworkUnknown = c.NetworkUnknown || part.NetworkUnknown
	c.Partial = c.Partial || part.Partial
	c.Incomplete = c.Incomplete || part.Incomplete
	c.ByKops = c.ByKops || part.ByKops
	c.ByEksctl = c.ByEksctl || part.ByEksctl
	c.ControllerHasRole = c.ControllerHasRole || part.ControllerHasRole
	for _, driver := range part.Drivers {
		// EKS and kOps hold one installation each, however many files mention it.
		if driver.Installer == Chart || !c.hasDriver(driver.Installer) {
			c.Drivers = append(c.Drivers, driver)
		}
	}
	c.Groups = append(c.Groups, part.Groups...)
	c.Roles = append(c.Roles, part.Roles...)
	c.Classes = append(c.Classes, part.Classes...)
	c.Claims = append(c.Claims, part.Claims...)
	c.Volumes = append(c.Volumes, part.Volumes...)
	c.Workloads = append(c.Workloads, part.Workloads...)
	c.Gaps = append(c.Gaps, part.Gaps...)
}

// Assemble joins parts into clusters by name. Nameless parts join the one named cluster.
// Beside several they could belong to any, so they stand alone and those clusters count as incomplete.
func Assemble(parts []Cluster) []Cluster {
	var clusters []Cluster
	var nameless Cluster
	for _, part := range parts {
		at := slices.IndexFunc(clusters, func(c Cluster) bool { return c.Name == part.Name && !c.repeats(part) })
		switch {
		case part.Name == "":
			nameless.Add(part)
		case at < 0:
			clusters = append(clusters, part)
		default:
			clusters[at].Add(part)
		}
	}
	if len(clusters) == 1 || len(clusters) > 1 && nameless.IsEmpty() {
		clusters[0].Add(nameless)
		return clusters
	}
	if nameless.IsEmpty() {
		return nil
	}
	for i := range clusters {
		clusters[i].Incomplete = clusters[i].Incomplete || len(nameless.Drivers) > 0 || nameless.ControllerHasRole
		clusters[i].Partial = clusters[i].Partial || len(nameless.Groups) > 0 || nameless.Partial
		clusters[i].NetworkUnknown = clusters[i].NetworkUnknown || nameless.Network != attach.Network{}
	}
	if len(clusters) > 0 {
		nameless.Incomplete = true
		nameless.Gaps = append(nameless.Gaps, Gap{AllRules, "The input holds several clusters, and objects that could " +
			"belong to any. Those were checked on their own; check one cluster at a time to compare them with its nodes."})
	}
	return append(clusters, nameless)
}

// repeats tells a second definition under the same name, as for another environment, from a further part.
func (c *Cluster) repeats(part Cluster) bool {
	return slices.ContainsFunc(part.Drivers, func(d Driver) bool { return d.Installer != Chart && c.hasDriver(d.Installer) }) ||
		slices.ContainsFunc(part.Groups, func(g Group) bool {
			return !g.IsServerless() && slices.ContainsFunc(c.Groups, func(own Group) bool { return own.Subject() == g.Subject() })
		})
}

// IsEmpty tells whether there is nothing to check.
func (c *Cluster) IsEmpty() bool {
	return len(c.Groups)+len(c.Drivers)+len(c.Classes)+len(c.Claims)+len(c.Volumes)+len(c.Workloads) == 0
}

// ShowsAllNodes tells whether the absence of a suitable node means anything.
func (c *Cluster) ShowsAllNodes() bool { return !c.Partial && !c.Incomplete && len(c.Groups) > 0 }

// Driver returns the installation that the rules examine.
func (c *Cluster) Driver() Driver {
	if len(c.Drivers) > 0 {
		return c.Drivers[0]
	}
	return Driver{Installer: Addon, Assumed: true, ValuesUnknown: c.Incomplete}
}

func (c *Cluster) driverIndex(installer Installer) int {
	return slices.IndexFunc(c.Drivers, func(d Driver) bool { return d.Installer == installer })
}

func (c *Cluster) hasDriver(installer Installer) bool { return c.driverIndex(installer) >= 0 }

// Nodes returns every kind of node that the cluster can have.
func (c *Cluster) Nodes(types catalog.Catalog) ([]Node, error) {
	var all []Node
	for i := range c.Groups {
		nodes, err := c.Groups[i].Nodes(types)
		if err != nil {
			return nil, err
		}
		all = append(all, nodes...)
	}
	return all, nil
}

// InstanceTypes returns the names that the groups list.
func (c *Cluster) InstanceTypes() []string {
	var names []string
	for i := range c.Groups {
		names = append(names, c.Groups[i].InstanceTypes...)
	}
	return names
}
