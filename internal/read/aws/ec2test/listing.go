package ec2test

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

// AssumedKey is the access key that the server hands out for any role.
const AssumedKey = "assumed"

const assumedRole = `<AssumeRoleResponse><AssumeRoleResult><Credentials>
<AccessKeyId>` + AssumedKey + `</AccessKeyId><SecretAccessKey>testing</SecretAccessKey>
<SessionToken>testing</SessionToken>
<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`

// listing is the whole answer to a request, as XML.
type listing struct {
	element     string
	largestPage int
	items       []string
}

func (f Facts) list(action, region string, form url.Values) listing {
	var wanted []string
	for field, values := range form {
		if strings.HasPrefix(field, "Filter.1.Value.") {
			wanted = append(wanted, values...)
		}
	}
	var items []string
	add := func(key, item string) {
		isHidden := slices.Contains(f.Managed, key) && form.Get("IncludeManagedResources") != "true"
		if !isHidden && (len(wanted) == 0 || slices.Contains(wanted, key)) {
			items = append(items, element("item", item))
		}
	}
	switch action {
	case "DescribeInstanceTypes":
		for _, row := range slices.Concat(f.Types, f.Regions[region]) {
			add(row.Name, describe(row))
		}
		return listing{"instanceTypeSet", 100, items}
	case "DescribeInstanceTypeOfferings":
		for _, name := range slices.Sorted(maps.Keys(f.Offerings)) {
			for _, zone := range f.Offerings[name] {
				add(name, element("instanceType", name)+element("location", zone))
			}
		}
		return listing{"instanceTypeOfferingSet", 1000, items}
	case "DescribeSubnets":
		for _, id := range slices.Sorted(maps.Keys(f.Subnets)) {
			add(id, element("subnetId", id)+element("availabilityZone", f.Subnets[id]))
		}
		return listing{"subnetSet", 1000, items}
	case "DescribeInstances":
		for _, id := range slices.Sorted(maps.Keys(f.Instances)) {
			add(id, reservation(id, f.Instances[id]))
		}
		return listing{"reservationSet", 1000, items}
	case "DescribeVolumes":
		for _, id := range slices.Sorted(maps.Keys(f.Volumes)) {
			add(id, volume(id, f.Volumes[id]))
		}
		return listing{"volumeSet", 500, items}
	case "DescribeRegions":
		for name := range f.Regions {
			add(name, element("regionName", name))
		}
		return listing{"regionInfo", 0, items}
	}
	return listing{}
}

func describe(row catalog.InstanceType) string {
	hypervisor := "nitro"
	if row.Kind == catalog.Xen {
		hypervisor, row.Kind = "xen", catalog.Shared
	}
	architectures := element("item", row.Architecture)
	if row.Architecture == catalog.AMD64 {
		architectures = element("item", "i386") + element("item", "x86_64")
	}
	var cards string
	for index := range row.NetworkCards {
		cards += element("item", element("networkCardIndex", index)+element("maximumNetworkInterfaces", row.MaxENIs))
	}
	return element("instanceType", row.Name) + element("hypervisor", hypervisor) +
		element("ebsInfo", element("attachmentLimitType", row.Kind)+element("maximumEbsAttachments", row.Slots)) +
		element("networkInfo", element("maximumNetworkInterfaces", row.MaxENIs*max(row.NetworkCards, 1))+
			element("maximumNetworkCards", row.NetworkCards)+element("networkCards", cards)+
			element("ipv4AddressesPerInterface", row.IPv4PerENI)) +
		element("processorInfo", element("supportedArchitectures", architectures)) +
		element("vCpuInfo", element("defaultVCpus", row.VCPUs)) +
		element("memoryInfo", element("sizeInMiB", row.MemoryMiB))
}

// element leaves out a zero value.
func element[V comparable](name string, value V) string {
	var zero V
	if value == zero {
		return ""
	}
	return fmt.Sprintf("<%s>%v</%[1]s>", name, value)
}
