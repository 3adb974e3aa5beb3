package attach

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Family is a line of machine images. The zero value is AL2023.
type Family int

// The image families. Custom is a Linux image with one disk.
const (
	AL2023 Family = iota
	AL2
	Bottlerocket
	Windows
	Custom
)

// Image is what a node boots from. The zero value is AL2023 for any architecture.
type Image struct {
	Family Family
	// Type is the EKS AMI type, and Architecture what it runs on. Both are empty for a bare family.
	Type         string
	Architecture catalog.Architecture
}

// CustomType is the AMI type of an image that the user supplies, of whatever family.
const CustomType = "CUSTOM"

// amiTypes lists the AMI types of EKS, each family's default for an architecture first.
var amiTypes = map[Family][]string{
	AL2023: {
		"AL2023_x86_64_STANDARD", "AL2023_ARM_64_STANDARD",
		"AL2023_x86_64_NVIDIA", "AL2023_ARM_64_NVIDIA", "AL2023_x86_64_NEURON",
	},
	AL2: {"AL2_x86_64", "AL2_ARM_64", "AL2_x86_64_GPU"},
	Bottlerocket: {
		"BOTTLEROCKET_x86_64", "BOTTLEROCKET_ARM_64", "BOTTLEROCKET_x86_64_FIPS", "BOTTLEROCKET_ARM_64_FIPS",
		"BOTTLEROCKET_x86_64_NVIDIA", "BOTTLEROCKET_ARM_64_NVIDIA",
		"BOTTLEROCKET_x86_64_NVIDIA_FIPS", "BOTTLEROCKET_ARM_64_NVIDIA_FIPS",
	},
	Windows: {
		"WINDOWS_CORE_2022_x86_64", "WINDOWS_FULL_2022_x86_64", "WINDOWS_CORE_2019_x86_64", "WINDOWS_FULL_2019_x86_64",
		"WINDOWS_CORE_2025_x86_64", "WINDOWS_FULL_2025_x86_64",
	},
	Custom: {CustomType},
}

// imagesByName holds the AMI types, and the names that eksctl and Karpenter give to families.
var imagesByName = func() map[string]Image {
	images := map[string]Image{
		"AL2023": {Family: AL2023}, "AmazonLinux2023": {Family: AL2023},
		"AL2": {Family: AL2}, "AmazonLinux2": {Family: AL2},
		"Bottlerocket": {Family: Bottlerocket}, "BottlerocketFips": {Family: Bottlerocket},
		"Windows": {Family: Windows, Architecture: catalog.AMD64}, "Ubuntu": {Family: Custom},
	}
	for family, types := range amiTypes {
		for _, name := range types {
			images[name] = Image{Family: family, Type: name, Architecture: architectureOf(name)}
		}
	}
	for _, year := range []string{"2019", "2022", "2025"} {
		images["Windows"+year] = images["WINDOWS_CORE_"+year+"_x86_64"]
		images["WindowsServer"+year+"CoreContainer"] = images["WINDOWS_CORE_"+year+"_x86_64"]
		images["WindowsServer"+year+"FullContainer"] = images["WINDOWS_FULL_"+year+"_x86_64"]
	}
	return images
}()

func architectureOf(amiType string) catalog.Architecture {
	switch {
	case strings.Contains(amiType, "x86_64"):
		return catalog.AMD64
	case strings.Contains(amiType, "ARM_64"):
		return catalog.ARM64
	}
	return ""
}

// ParseImage reads an EKS AMI type or a family's name, in any letter case. An empty name is AL2023.
func ParseImage(name string) (Image, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return Image{}, nil
	}
	for known, image := range imagesByName {
		if strings.EqualFold(known, name) {
			return image, nil
		}
	}
	if strings.HasPrefix(strings.ToLower(name), "ubuntu") {
		return Image{Family: Custom}, nil
	}
	return Image{}, fmt.Errorf("the value is neither an EKS AMI type, such as AL2023_x86_64_STANDARD, "+
		"nor a family: AL2023, AL2, Bottlerocket, Windows or Custom.%s",
		phrase.DidYouMean(name, slices.Sorted(maps.Keys(imagesByName))))
}

// TypeFor returns the EKS AMI type: the one named, or the family's default for the architecture.
func (i Image) TypeFor(architecture catalog.Architecture) string {
	if i.Type != "" {
		return i.Type
	}
	for _, name := range amiTypes[i.Family] {
		if architectureOf(name) == architecture {
			return name
		}
	}
	return amiTypes[i.Family][0]
}

// Disks is the number of EBS volumes that the image boots with.
func (i Image) Disks() int {
	if i.Family == Bottlerocket {
		return 2
	}
	return 1
}

// ExtraVolumes counts the devices among a node's EBS block device mappings that are not the image's own.
func (i Image) ExtraVolumes(devices []string) int {
	extra, root := 0, false
	for _, device := range devices {
		switch name := strings.TrimPrefix(device, "/dev/"); {
		case !root && i.mayBootFrom(name):
			root = true
		case i.Family == Bottlerocket && name == "xvdb":
		default:
			extra++
		}
	}
	return extra
}

// mayBootFrom tells the root device. A mapping under the other usual name makes a second disk.
func (i Image) mayBootFrom(device string) bool {
	switch {
	case i.Family == Custom || i.Type == CustomType:
		return device == "xvda" || device == "sda1"
	case i.Family == Windows:
		return device == "sda1"
	}
	return device == "xvda"
}

// OS is the value of the node's kubernetes.io/os label.
func (i Image) OS() string {
	if i.Family == Windows {
		return "windows"
	}
	return "linux"
}
