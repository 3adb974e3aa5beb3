package terraform

import (
	"errors"
	"fmt"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func (in *reader) readAddons() {
	for _, r := range in.Managed(eksAddon) {
		switch name := r.At("addon_name").Text(); {
		case name != cluster.DriverName && name != attach.VPCCNIAddon && name != cluster.UnknownText:
		case r.IsDoubtful:
			in.doubt(r)
			in.partOf(r).NetworkUnknown = in.partOf(r).NetworkUnknown || name != cluster.DriverName
		case name == cluster.DriverName:
			in.readDriverAddon(r)
		case name == attach.VPCCNIAddon:
			in.readCNIAddon(r)
		default:
			part := in.partOf(r)
			part.NetworkUnknown = true
			in.addUnknown(part, gap.Anything,
				fmt.Sprintf("The name of the add-on %s is not known.", r.Address), r, "addon_name")
		}
	}
}

func (in *reader) readDriverAddon(r *resource.Resource) {
	part := in.partOf(r)
	driver := cluster.Driver{Installer: cluster.Addon, Place: r.Place, RoleShown: in.showsCluster(part)}
	driver.InOwnRoot = len(in.Managed(eksCluster)) == 0
	if !r.LeftToProvider("namespace_config") {
		driver.Namespace = r.At("namespace_config", "namespace").Text()
	}
	driver.Version, driver.VersionUnknown = in.addonVersion(part, r)
	driver.Origins.Set(cluster.OfVersion, r.At("addon_version").Origin())
	if values := r.At("configuration_values"); !r.LeftToProvider("configuration_values") {
		files, known, err := readValues(r, "configuration_values", 0)
		in.fail(err)
		driver.Values = files
		driver.ValuesUnknown = !known
		driver.Sensitive = values.IsSensitive()
		in.explain(r, "configuration_values")
	}
	part.Drivers = append(part.Drivers, driver)

	in.addAddonRoles(part, r)
}

// addonVersion reads the driver's version. Where one is set and cannot be used, it says that the newest stands in.
func (in *reader) addonVersion(part *cluster.Cluster, r *resource.Resource) (_ release.Version, isUnknown bool) {
	written := r.At("addon_version")
	if written.Text() == "" || r.LeftToProvider("addon_version") || written.PartialText() == resource.NewestVersion {
		return release.Version{}, false
	}
	version, err := release.Parse(written.Text())
	if err != nil {
		const reason = "The version of %s is unknown or not supported, " +
			"so the newest known driver was checked in its place."
		part.AddNotRead(gap.AddonVersion, gap.Nothing, reason, r.Address)
		return release.Version{}, true
	}
	return version, false
}

func (in *reader) readCNIAddon(r *resource.Resource) {
	part := in.partOf(r)
	part.ShowsCNI = true
	if r.LeftToProvider("configuration_values") {
		return
	}
	files, known, err := readValues(r, "configuration_values", 0)
	in.fail(err)
	if !known || r.At("configuration_values").IsSensitive() {
		part.NetworkUnknown = true
		return
	}
	for _, file := range files {
		if err := helmvalues.TakeCNI(&part.Network, file.Root); errors.Is(err, value.ErrTemplate) {
			part.NetworkUnknown = true
		} else {
			in.fail(r.Place.Fault(err))
		}
	}
}
