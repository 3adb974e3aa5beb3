package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// Settings is what a user states in arguments or flags. It wins over what manifests and plans say.
type Settings struct {
	Versions Versions
	Network  attach.Network
	// Partial is set when the cluster has groups beyond the input.
	Partial bool

	AddonVersion, ChartVersion release.Version
	Values                     []ValuesFile
	// FillsValues is set when Values stand for those of the input that are not known.
	FillsValues bool
	// Installer is assumed when Values come with no version and the input shows no driver.
	Installer Installer
	// Installs is set when the driver is installed even if nothing above says so.
	Installs bool
}

// DriverRelease returns the release of the driver that the stated add-on or chart installs, if one is stated.
func (s Settings) DriverRelease() release.Version {
	if s.ChartVersion.Known() {
		return release.DriverOfChart(s.ChartVersion)
	}
	return s.AddonVersion.Bare()
}

// Apply lays the settings over a cluster.
func (c *Cluster) Apply(s Settings) {
	c.Versions = s.Versions.Over(c.Versions)
	c.Network = s.Network.Over(c.Network)
	c.NetworkUnknown = c.NetworkUnknown && s.Network.CNI == ""
	if s.Partial {
		c.AddUnlisted(gap.Groups)
	}
	c.ByKops = c.ByKops || slices.ContainsFunc(c.Groups, func(g Group) bool { return g.Manager == Kops })
	c.Drivers = slices.Clone(c.Drivers)
	for i := range c.Drivers {
		d := &c.Drivers[i]
		// With an eksctl file, the input shows every place in which a declared driver could get its role.
		d.RoleShown = d.RoleShown || c.ByEksctl && !d.Running && d.Place != Place{}
		// So it does, as a rule, with both the driver's root and the cluster's.
		d.RoleShown = d.RoleShown || d.InOwnRoot && c.ByTerraform
	}

	version := cmp.Or(s.AddonVersion, s.ChartVersion)
	if !version.Known() && len(s.Values) == 0 && !s.Installs {
		return
	}
	installer := c.installerFor(s)
	var replaced Driver
	if at := c.driverIndex(Objects); at >= 0 && len(s.Values) > 0 {
		replaced, c.Drivers = c.Drivers[at], slices.Concat(c.Drivers[:at], c.Drivers[at+1:])
	} else if at >= 0 {
		// The objects say more than a version does, so they stay.
		if c.Drivers[at].restate(s.DriverRelease()); !c.hasDriver(installer) {
			return
		}
	}
	// What is rendered from a template may well name a role.
	isTemplate := slices.ContainsFunc(s.Values, func(file ValuesFile) bool { return file.Root.HoldsUnknown() })
	showsRole := c.ByEksctl && installer == Chart && len(s.Values) > 0 && !isTemplate
	driver := Driver{Installer: installer, RoleShown: showsRole, Namespace: replaced.Namespace, Version: replaced.Version}
	if installer == Chart && replaced.Version.Known() {
		driver.Version = release.ChartOfAddon(replaced.Version)
	}
	others := c.Drivers
	if at := c.driverIndex(installer); at >= 0 {
		driver, others = others[at], slices.Concat(others[:at], others[at+1:])
	} else if len(s.Values) > 0 {
		driver.Place = s.Values[0].Place
	}
	driver.Version = cmp.Or(version, driver.Version)
	driver.VersionUnknown = driver.VersionUnknown && !version.Known()
	driver.Values = slices.Concat(driver.Values, s.Values)
	driver.ValuesUnknown = driver.ValuesUnknown && !s.FillsValues

	// The installation that the user described goes first, so that it is the one examined.
	c.Drivers = append([]Driver{driver}, others...)
}

func (c *Cluster) installerFor(s Settings) Installer {
	switch {
	case s.AddonVersion.Known():
		return Addon
	case s.ChartVersion.Known(), c.ByKops, c.hasDriver(Chart):
		return Chart
	case c.hasDriver(Addon), slices.ContainsFunc(c.Drivers, func(d Driver) bool { return d.InstalledBy == Addon }):
		return Addon
	}
	return s.Installer
}

// restate gives the driver's objects another release. What their nodes advertise today then says nothing.
func (d *Driver) restate(driver release.Version) {
	if !driver.Known() || d.Version.Known() && d.Version.Compare(driver) == 0 {
		return
	}
	if d.Version.Known() {
		d.Advertised = nil
	}
	observed := *d.Observed
	observed.Version = driver
	d.Version, d.Observed = driver, &observed
}

// MarkNoEBS exempts the groups with this name or address from the rules about volumes.
// It reports whether there were any.
func (c *Cluster) MarkNoEBS(name string) bool {
	for _, groups := range [][]Group{c.Groups, c.Before.Groups} {
		for i := range groups {
			groups[i].NoEBS = groups[i].NoEBS || groups[i].answersTo(name)
		}
	}
	return c.HasGroup(name)
}

// HasGroup tells whether a group, also one that a plan destroys, has this name, key or address,
// or lies within that address.
func (c *Cluster) HasGroup(name string) bool {
	groups := slices.Concat(c.Groups, c.Before.Groups)
	return slices.ContainsFunc(groups, func(g Group) bool { return g.answersTo(name) })
}

func (g *Group) answersTo(name string) bool {
	address := g.Place.Address
	isWithin := strings.HasPrefix(address, name+"[") || strings.HasPrefix(address, name+".")
	return g.Name == name || address == name || isWithin || strings.Contains(address, `["`+name+`"]`)
}
