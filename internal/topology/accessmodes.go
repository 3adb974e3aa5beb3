package topology

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func (c Claim) lacksAccessModes() Missing {
	if c.Asks(cluster.UnknownText) {
		return MissingFor(c.Object(), "its access modes or its volume mode are not known. Check again once they are.")
	}
	return nil
}

// isForOneNode tells whether the claim asks for no more than one node at a time.
func (c Claim) isForOneNode() Answer {
	return certain(!c.Asks(corev1.ReadWriteMany) && !c.Asks(corev1.ReadOnlyMany)).unless(c.lacksAccessModes())
}

// RefusedMode returns an access mode of the claim that EBS cannot give.
// Several nodes can have a volume only as a raw io2 or io1 block device, and never for reading alone.
func (t *Topology) RefusedMode(c Claim) (corev1.PersistentVolumeAccessMode, Answer) {
	mode, refused := corev1.ReadWriteMany, yes
	switch {
	case c.IsEBS == verdict.No || c.isForOneNode().Verdict == verdict.Yes:
		return "", no
	case c.IsEBS == verdict.Maybe:
		return "", maybe(MissingFor(c.Object(), "the input does not show what provides it. Add its StorageClass."))
	case c.lacksAccessModes() != nil:
		return "", maybe(c.lacksAccessModes())
	case c.Asks(corev1.ReadOnlyMany):
		mode = corev1.ReadOnlyMany
	case c.Block:
		refused = t.takesMultiAttach(c).Not()
	}
	return mode, refused
}

func (t *Topology) takesMultiAttach(c Claim) Answer {
	classes := c.Classes
	if len(classes) == 0 {
		classes = []cluster.Class{{Parameters: map[string]string{"type": cluster.UnknownText}}}
	}
	var types []string
	if attributes, isKnown := t.attributesOf(c); isKnown {
		for _, class := range classes {
			types = append(types, t.request(class, attributes).TypeName())
		}
	}
	switch {
	case slices.Contains(types, "io2"):
		return yes
	case slices.Contains(types, "io1"):
		return t.Driver.Has(release.DriverMultiAttachesIO1)
	case len(types) == 0 || slices.ContainsFunc(types, cluster.IsUnknown):
		return maybe(MissingFor(c.Object(), "the type of its volume is not in the input. See that it is io2."))
	}
	return no
}
