package object

import (
	"path"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// SplitImage returns an image's repository and its tag, which is "" for an image that is pinned by digest alone.
func SplitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	folder, file := path.Split(image) // a registry's port has a colon too
	name, tag, _ := strings.Cut(file, ":")
	return folder + name, tag
}

// IsImage tells whether an image's repository ends in this name, whichever registry or mirror it is in.
func IsImage(image, name string) bool {
	repository, _ := SplitImage(image)
	return strings.HasSuffix(repository, name)
}

// ImageVersion returns the release that an image's tag names, if it names one.
func ImageVersion(image string) release.Version {
	_, tag := SplitImage(image)
	version, err := release.Parse(tag)
	if err != nil || cluster.IsUnknown(tag) {
		return release.Version{}
	}
	return version.Bare()
}
