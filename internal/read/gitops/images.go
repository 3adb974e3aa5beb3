package gitops

import (
	"cmp"
	"regexp"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// imageOverride matches what kustomize edit set image takes: [NAME=]NEW_NAME[:TAG][@DIGEST].
var imageOverride = regexp.MustCompile(`^(?:([^=]+)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$`)

// imagesOf reads the overrides of images, whose tags give the driver's version. Argo CD writes each as one text.
func imagesOf(settings *value.Node) []types.Image {
	var images []types.Image
	for _, item := range settings.At("images").Elements() {
		image := types.Image{
			Name: item.TextAt("name"), NewName: item.TextAt("newName"),
			NewTag: item.TextAt("newTag"), Digest: item.TextAt("digest"),
		}
		if parts := imageOverride.FindStringSubmatch(item.Text); item.IsScalar() && parts != nil {
			image = types.Image{Name: cmp.Or(parts[1], parts[2]), NewName: parts[2], NewTag: parts[3], Digest: parts[4]}
		}
		images = append(images, image)
	}
	return images
}
