package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Names under which the driver is known.
const (
	DriverName               = "aws-ebs-csi-driver"
	ControllerServiceAccount = "ebs-csi-controller-sa"
)

// Installer is how the driver gets into a cluster.
type Installer string

// The installers, worded to fit in a message.
const (
	Addon  Installer = "add-on"
	Chart  Installer = "chart"
	ByKops Installer = "kOps"
	// Objects stands for the driver's own DaemonSets and Deployment, whatever made them.
	Objects Installer = "objects"
)

// Driver is one installation of the EBS CSI driver.
type Driver struct {
	Installer Installer
	Place     Place
	Origins   Origins
	// Version is the add-on's, the chart's or, under kOps, the driver's. Unstated, the first two are the newest known.
	Version release.Version
	// VersionUnknown is set when the version may be any, and the newest known one only stands in for it.
	VersionUnknown bool
	// Namespace is empty where the input does not state it.
	Namespace string
	// Values are merged in order, as Helm does.
	Values []ValuesFile
	// ValuesUnknown is set when some values are not known yet.
	ValuesUnknown bool
	// Sensitive is set when nothing from the values may be printed.
	Sensitive bool
	// Generated is set when the values are those of ebsk8s_csi_addon, so that advice names its arguments.
	Generated bool
	// Generator is that resource, where the command has read it.
	Generator *Generator
	// Assumed is set when the input shows no driver, and this one stands in with default values.
	Assumed bool
	// InOwnRoot is set when Terraform installs the driver, in a root that does not make the cluster.
	InOwnRoot bool
	// RoleShown is set when the input would show the controller's role if it had one.
	RoleShown bool
	Kops      KopsDriver

	// Observed is what the objects hold. It is set for the installer Objects alone, as are the fields below.
	Observed *Deployed
	// InstalledBy is the installer that the objects' labels name, if any.
	InstalledBy Installer
	// Running is set when the objects come from a cluster.
	Running bool
	// Advertised holds the highest limit that a running CSINode shows, for each kind of node that has one.
	Advertised map[GroupType]int
}

// shows tells whether the driver is only what another installation has put, or would put, into the cluster.
func (d Driver) shows(other Driver) bool {
	return d.Installer == Objects && other.Installer != Objects && (d.Running || d.InstalledBy == other.Installer)
}

// KopsDriver holds the few settings that kOps offers.
type KopsDriver struct {
	Limit               *int
	HostNetwork         bool
	ExternalPermissions bool
}

// Installed returns the version of the add-on or chart.
func (d Driver) Installed() release.Version {
	if d.Installer == Chart {
		return cmp.Or(d.Version, release.NewestChart)
	}
	return cmp.Or(d.Version, release.NewestAddon)
}

// ChartVersion returns the chart that the installation is, or behaves like.
func (d Driver) ChartVersion() release.Version {
	if d.Installer == Chart {
		return d.Installed()
	}
	return release.ChartOfAddon(d.Installed())
}

// String names the installation, as in "add-on v1.64.0-eksbuild.1".
func (d Driver) String() string {
	switch d.Installer {
	case ByKops:
		return "the driver that kOps manages"
	case Objects:
		return strings.TrimSpace("the objects of the driver " + d.Version.String())
	}
	return fmt.Sprintf("%s %s", d.Installer, d.Installed())
}

// ParseAddonVersion reads a version of the EKS add-on.
func ParseAddonVersion(text string) (release.Version, error) {
	version, err := release.Parse(text)
	if err == nil && release.ChartIsModelled.In(version) && !strings.Contains(text, "eksbuild") {
		err = fmt.Errorf("%s is a version of the Helm chart; the add-on's are written as %s",
			version, release.NewestAddon)
	}
	return version, err
}

// ParseChartVersion reads a version of the driver's chart.
func ParseChartVersion(text string) (release.Version, error) {
	version, err := release.Parse(text)
	if err == nil && !release.ChartIsModelled.In(version) {
		err = fmt.Errorf("chart versions from %s on are supported, not %s; driver 1.N comes in chart 2.N",
			release.ChartIsModelled.Since(), version)
	}
	return version, err
}

// PlaceOf returns where a key of the values is set, or else where the driver is declared.
func (d Driver) PlaceOf(path ...string) Place {
	for ; len(path) > 0; path = path[:len(path)-1] {
		for _, file := range slices.Backward(d.Values) {
			if field, ok := file.Root.Field(path...); ok {
				return file.Place.From(field.Origin())
			}
		}
	}
	return d.Place
}

// Sets tells whether the values have this key.
func (d Driver) Sets(path ...string) bool {
	return slices.ContainsFunc(d.Values, func(file ValuesFile) bool {
		_, set := file.Root.Field(path...)
		return set
	})
}

// Key returns a key of the values as an object.
func (d Driver) Key(path ...string) Object {
	return Object{Kind: KindDriverValue, Name: strings.Join(path, "."), Place: d.PlaceOf(path...)}
}

// ValuesFile is one document of Helm values.
type ValuesFile struct {
	Root *value.Node
	// Place is where it is given: a file, an argument or a resource. Values that know their file need none.
	Place Place
	// OfSubchart is set when the values stood under an umbrella chart's key for the driver.
	OfSubchart bool
}
