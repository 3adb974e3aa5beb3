// Package cluster is the plain model of a cluster that readers fill and rules examine.
package cluster

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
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
	Name string
	// Variant tells apart the alternatives of one input, such as its overlays for several environments.
	Variant string
	// Namesake is set where the name holds a folder, to tell it from that of another root's cluster.
	Namesake    Namesake
	Environment Environment
	// Members are the units that it was formed of.
	Members []Member
	// StatedRegion is that in the cluster's ARN or its eksctl file, where it is known.
	StatedRegion string
	Versions     Versions
	Network      attach.Network
	// NetworkUnknown is set when the CNI, or its settings, may be other than Network says.
	NetworkUnknown bool
	// ShowsCNI is set when the input holds what installs a CNI.
	ShowsCNI bool
	// KarpenterBy names what installs Karpenter. Without a NodePool, such a cluster has unlisted groups.
	KarpenterBy string
	ByKops      bool
	// KopsClassesAt is the spec that has kOps make its own storage classes, or nil.
	KopsClassesAt *Place
	// ByEksctl is set when the input shows the cluster's IAM settings, as eksctl's file does.
	ByEksctl bool
	// ByTerraform is set when the input holds the resource that makes the cluster.
	ByTerraform bool
	// MadeAt is that resource, or eksctl's file.
	MadeAt Place

	Autoscalers []Autoscaler

	Groups  []Group
	Drivers []Driver
	// DefaultValues is set when the user has said that a driver which is not in Drivers runs with its defaults.
	DefaultValues bool
	// ControllerHasRole is set when the controller gets, or may get, a role of its own.
	// Roles are the fields that name it.
	ControllerHasRole bool
	Roles             []Role
	// Accounts are the roles of service accounts that are declared apart from whoever runs as them.
	Accounts []Role
	Access   Access

	Veleros []Velero
	// HasSnapshotLocation is set when Velero is told to take snapshots through EC2.
	HasSnapshotLocation bool

	Classes   []Class
	Claims    []Claim
	Volumes   []Volume
	Workloads []Workload
	Scalers   []Scaler
	Budgets   []Budget
	// DaemonSets are those without volumes, one of each name. They only take room on nodes, and are nothing to check.
	DaemonSets []Workload

	AttributesClasses []AttributesClass
	// ClassesOfCharts are the classes that the values of charts outside the input name, each as a claim that may be made.
	ClassesOfCharts []Claim
	// OtherVolumes are the PersistentVolumes that are not on EBS. They only take claims away from the rules.
	OtherVolumes []Volume
	// LocalClasses are those of a cluster on a laptop that the input describes too.
	LocalClasses []string

	// Subnets are those that Terraform declares, in any cluster's network.
	Subnets []Subnet
	// Before is empty unless the input is a plan that changes groups or drivers.
	Before Prior
	// IsPlanned is set when the input holds a plan, whatever that changes.
	IsPlanned   bool
	Alterations []Alteration

	Misspellings []Misspelling
	// Exposed lists the arguments through which the provider would print a sensitive value.
	Exposed []Object
	// Gaps says what a reader saw and could not use, and what the cluster may have beyond this.
	Gaps  []Gap
	Cures []Cure
}

// Add takes in another part of the same cluster.
func (c *Cluster) Add(part Cluster) {
	c.Name, c.Namesake = cmp.Or(c.Name, part.Name), cmp.Or(c.Namesake, part.Namesake)
	if c.Environment.Root == "" {
		c.Environment = cmp.Or(part.Environment, c.Environment)
	}
	c.StatedRegion = cmp.Or(c.StatedRegion, part.StatedRegion)
	c.Versions = c.Versions.Over(part.Versions)
	c.Network = c.Network.Over(part.Network)
	c.NetworkUnknown = c.NetworkUnknown || part.NetworkUnknown
	c.ShowsCNI = c.ShowsCNI || part.ShowsCNI
	c.KarpenterBy = cmp.Or(c.KarpenterBy, part.KarpenterBy)
	c.ByKops = c.ByKops || part.ByKops
	c.KopsClassesAt = cmp.Or(c.KopsClassesAt, part.KopsClassesAt)
	c.ByEksctl = c.ByEksctl || part.ByEksctl
	c.ByTerraform = c.ByTerraform || part.ByTerraform
	c.MadeAt = cmp.Or(c.MadeAt, part.MadeAt)
	c.ControllerHasRole = c.ControllerHasRole || part.ControllerHasRole
	for _, driver := range part.Drivers {
		// EKS and kOps hold one installation each, however many files mention it.
		isRepeated := driver.Installer != Chart && c.hasDriver(driver.Installer)
		if !isRepeated && !slices.ContainsFunc(c.Drivers, driver.shows) {
			showsIt := func(other Driver) bool { return other.shows(driver) }
			c.Drivers = append(slices.DeleteFunc(slices.Clone(c.Drivers), showsIt), driver)
		}
	}
	c.Groups = append(c.Groups, part.Groups...)
	c.Roles = append(c.Roles, part.Roles...)
	c.Accounts = append(c.Accounts, part.Accounts...)
	c.Access.Add(part.Access)
	c.Veleros = append(c.Veleros, part.Veleros...)
	c.HasSnapshotLocation = c.HasSnapshotLocation || part.HasSnapshotLocation
	c.Autoscalers = append(c.Autoscalers, part.Autoscalers...)
	c.Classes = append(c.Classes, part.Classes...)
	c.AttributesClasses = append(c.AttributesClasses, part.AttributesClasses...)
	c.OtherVolumes = append(c.OtherVolumes, part.OtherVolumes...)
	c.LocalClasses = append(c.LocalClasses, part.LocalClasses...)
	c.Claims = append(c.Claims, part.Claims...)
	c.ClassesOfCharts = append(c.ClassesOfCharts, part.ClassesOfCharts...)
	c.Volumes = append(c.Volumes, part.Volumes...)
	c.Workloads = append(c.Workloads, part.Workloads...)
	c.Scalers = append(c.Scalers, part.Scalers...)
	c.Budgets = append(c.Budgets, part.Budgets...)
	if len(part.DaemonSets) > 0 {
		c.DaemonSets = append(without(c.DaemonSets, part.DaemonSets), part.DaemonSets...)
	}
	c.Misspellings = append(c.Misspellings, part.Misspellings...)
	c.Exposed = slices.Concat(c.Exposed, part.Exposed)
	c.Gaps = append(c.Gaps, part.Gaps...)
	c.Cures = slices.Concat(c.Cures, part.Cures)
	c.Subnets = slices.Concat(c.Subnets, part.Subnets)
	c.Before, c.IsPlanned = c.Before.with(part.Before), c.IsPlanned || part.IsPlanned
	c.Alterations = slices.Concat(c.Alterations, part.Alterations)
}

// IsEmpty tells whether there is nothing to check.
func (c *Cluster) IsEmpty() bool {
	storage := len(c.Classes) + len(c.AttributesClasses) + len(c.Claims) + len(c.Volumes) + len(c.Workloads)
	return len(c.Groups)+len(c.Drivers)+storage+len(c.Misspellings)+len(c.Exposed) == 0 && c.Before.IsEmpty()
}

// ShowsAllNodes tells whether the absence of a suitable node means anything.
func (c *Cluster) ShowsAllNodes() bool {
	return !c.MayLack(gap.Groups) && len(c.Groups) > 0
}

// Driver returns the installation that the rules examine.
func (c *Cluster) Driver() Driver {
	if len(c.Drivers) > 0 {
		return c.Drivers[0]
	}
	return Driver{Installer: Addon, Assumed: true, ValuesUnknown: c.MayLack(gap.Driver)}
}

func (c *Cluster) driverIndex(installer Installer) int {
	return slices.IndexFunc(c.Drivers, func(d Driver) bool { return d.Installer == installer })
}

func (c *Cluster) hasDriver(installer Installer) bool { return c.driverIndex(installer) >= 0 }

// InstanceTypes returns the names that the groups list.
func (c *Cluster) InstanceTypes() []string {
	var names []string
	for i := range c.Groups {
		names = append(names, c.Groups[i].InstanceTypes...)
	}
	return names
}
