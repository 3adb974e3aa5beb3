package gitops

import (
	"cmp"
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// imageOverride matches what kustomize edit set image takes: [NAME=]NEW_NAME[:TAG][@DIGEST].
var imageOverride = regexp.MustCompile(`^(?:([^=]+)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$`)

// imagesOf reads the overrides of images, whose tags give the driver's version. Argo CD writes each as one text.
func imagesOf(written *value.Node) *value.Node {
	images := []any{}
	for _, item := range written.Items {
		image := map[string]any{}
		parts := imageOverride.FindStringSubmatch(item.Text)
		for i, key := range []string{"name", "newName", "newTag", "digest"} {
			if image[key] = item.TextAt(key); item.IsScalar() && parts != nil {
				image[key], image["name"] = parts[i+1], cmp.Or(parts[1], parts[2])
			}
		}
		images = append(images, image)
	}
	return value.FromPlain(images, 0)
}
