package cluster

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// PodIdentityAgent is the name of the add-on, the chart and the DaemonSet that hand out Pod Identity's credentials.
const PodIdentityAgent = "eks-pod-identity-agent"

// Access is what the input shows of IAM and KMS.
type Access struct {
	// Roles holds those that the input makes, whoever uses them.
	Roles []*iam.Role
	Keys  []*iam.Key
	// Defaults holds what the input sets for all new volumes, in any region.
	Defaults []VolumeDefaults
	// Disks are the EBS volumes that the input makes itself.
	Disks []Disk
	// HasAgent is set when the cluster has, or may have, the Pod Identity agent.
	HasAgent bool
	// LacksAgent is set when the user says that it has none.
	LacksAgent bool
}

// Add takes in what another part of the input shows.
func (a *Access) Add(part Access) {
	a.Roles = slices.Concat(a.Roles, part.Roles)
	a.Keys = slices.Concat(a.Keys, part.Keys)
	a.Defaults = slices.Concat(a.Defaults, part.Defaults)
	a.Disks = slices.Concat(a.Disks, part.Disks)
	a.HasAgent = a.HasAgent || part.HasAgent
	a.LacksAgent = a.LacksAgent || part.LacksAgent
}

// VolumeDefaults are settings of EBS for one region of an account.
type VolumeDefaults struct {
	// Region is "" where it is not known.
	Region string
	// Key names the key that EBS uses where a class names none. It is empty for AWS's own.
	Key string
	// EncryptsAll is set when EBS encrypts a volume whatever its class says.
	EncryptsAll bool
}

// DefaultsIn returns those of a region, which may be "". Key is unknown text where it may be one of several.
func (a *Access) DefaultsIn(region string) VolumeDefaults {
	here := VolumeDefaults{Region: region}
	for _, set := range a.Defaults {
		if set.Region != "" && region != "" && set.Region != region {
			continue
		}
		here.EncryptsAll = here.EncryptsAll || set.EncryptsAll
		if here.Key = cmp.Or(here.Key, set.Key); set.Key != "" && set.Key != here.Key {
			here.Key = UnknownText
		}
	}
	return here
}

// Disk is an EBS volume, as EC2 knows it.
type Disk struct {
	// Name is how a message refers to it. Zone is "" where it is not known.
	Name, ID, Zone string
	Tags           map[string]string
	// MayHaveMoreTags is set when some are not known.
	MayHaveMoreTags bool
}

// DiskOf returns the disk behind a PersistentVolume, or nil.
func (a *Access) DiskOf(volume Volume) *Disk {
	if at := slices.IndexFunc(a.Disks, func(disk Disk) bool { return disk.ID == volume.ID }); at >= 0 {
		return &a.Disks[at]
	}
	return nil
}

// Velero is an installation that uses its own role for snapshots of volumes, if it has a location for them.
type Velero struct {
	Place   Place
	Account iam.ServiceAccount
}

// ControllerAccounts names the service accounts that the controller may run as, without rendering its chart.
func (c *Cluster) ControllerAccounts() []string {
	names := []string{ControllerServiceAccount}
	for _, driver := range c.Drivers {
		for _, file := range driver.Values {
			names = append(names, file.Root.TextAt("controller", "serviceAccount", "name"))
		}
	}
	return names
}

// Role is a field that gives a service account an IAM role.
type Role struct {
	Field string
	ARN   string
	Place Place
	// Made is set in place of ARN for a role that is made for this very purpose, as by eksctl.
	Made *iam.Role
	// IsStated is set for a role that the user describes to us. It wins over all others.
	IsStated bool
	// Account is the service account that gets the role. A part that is empty is that of whoever is meant.
	Account iam.ServiceAccount

	// ByPodIdentity is set for an association. Otherwise the account's OIDC token assumes the role.
	ByPodIdentity bool
	// SkipsSessionTags is set for an association that disables them.
	SkipsSessionTags bool
	// FollowsDriver is set for an association that is made only once the driver has been installed.
	FollowsDriver bool
}

// GiveRole records a role of the controller's own.
func (c *Cluster) GiveRole(role Role) {
	c.ControllerHasRole = true
	c.Roles = append(c.Roles, role)
}

// SetRole records what the group's nodes may do with volumes. Their role is one of these, and unknown with none.
func (g *Group) SetRole(roles ...*iam.Role) {
	attaches := func(role *iam.Role) verdict.Verdict { return role.Allows(iam.AttachVolume).Verdict() }
	differs := func(role *iam.Role) bool { return attaches(role) != attaches(roles[0]) }
	if len(roles) == 0 || attaches(roles[0]) == verdict.Maybe || slices.ContainsFunc(roles, differs) {
		g.Unknown |= NodeRole
	} else if attaches(roles[0]) == verdict.Yes {
		g.VolumeRoles = roles
	}
}
