package terraform

import (
	"maps"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// readDisks reads the EBS volumes that a PersistentVolume may name, with their tags from all three places.
func (in *reader) readDisks() []cluster.Disk {
	var disks []cluster.Disk
	for _, r := range in.Managed("aws_ebs_volume") {
		disk := cluster.Disk{Name: r.Address, ID: r.At("id").Identity(), Tags: map[string]string{}}
		if disk.ID == "" {
			continue
		}
		if zone := r.At("availability_zone").KnownText(); !cluster.IsStandInZone(zone) {
			disk.Zone = zone
		}
		tag := func(tags resource.Value) {
			known, whole := tags.TextMap()
			maps.Copy(disk.Tags, known)
			disk.MayHaveMoreTags = disk.MayHaveMoreTags || !whole
		}
		if provider := providerOf(r); provider != nil {
			tag(provider.At("default_tags", "tags"))
		}
		tag(r.At("tags"))
		for _, one := range in.Lookup("aws_ec2_tag", "resource_id", disk.ID) {
			disk.Tags[one.At("key").Text()] = one.At("value").Text()
			disk.MayHaveMoreTags = disk.MayHaveMoreTags || one.At("key").IsHidden()
		}
		disks = append(disks, disk)
	}
	return disks
}
