package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const defaultNamespace = "default"

var csiDrivers = []string{cluster.DriverProvisioner, cluster.AutoModeProvisioner}

func (r *reader) storageClass(node *value.Node) {
	var written struct {
		Metadata          metadata
		Provisioner       string
		VolumeBindingMode *value.Node
		Parameters        map[string]string
		AllowedTopologies []corev1.TopologySelectorTerm
	}
	if !r.decode(node, &written) {
		return
	}
	for _, term := range written.AllowedTopologies {
		for _, expression := range term.MatchLabelExpressions {
			r.spellLabel(r.originOf("allowedTopologies"), expression.Key)
			for _, zone := range expression.Values {
				r.settled(node.Origin, "a zone in allowedTopologies", zone)
			}
		}
	}
	mode := r.text(written.VolumeBindingMode, "volumeBindingMode")
	if mode != "" && mode != "Immediate" && mode != "WaitForFirstConsumer" {
		r.failf(written.VolumeBindingMode.Origin,
			"volumeBindingMode must be WaitForFirstConsumer or Immediate")
	}
	r.excuse("metadata.labels")
	r.spellKeys(node.At("metadata", "annotations"), cluster.DefaultClassAnnotations...)
	for _, key := range cluster.DefaultClassAnnotations {
		r.settled(node.Origin, "whether it is the default", orUnknown(written.Metadata.Annotations[key]))
	}
	provisioner := r.settled(node.Origin, "provisioner", orUnknown(written.Provisioner))
	r.spellProvisioner(r.originOf("provisioner"), provisioner, ebsProvisioners...)
	r.found.rest.Classes = append(r.found.rest.Classes, cluster.Class{
		Name: written.Metadata.Name, Place: r.place, Provisioner: provisioner,
		Default: cluster.IsDefaultClass(written.Metadata.Annotations), WaitsForPod: mode == "WaitForFirstConsumer",
		Parameters: r.parameters(written.Parameters), AllowedTopologies: written.AllowedTopologies,
		Origins: cluster.ClassOrigins(node, node.At("metadata", "annotations")),
	})
}

// parameters returns those of a class. When they are unknown as a whole, so is the type, on which all others depend.
func (r *reader) parameters(written map[string]string) map[string]string {
	if r.excuse("parameters") {
		r.gapf(gap.Settle, gap.Nothing, "The parameters of %s were not checked, as they are not known.", r.object)
		return map[string]string{"type": cluster.UnknownText}
	}
	for key, value := range written {
		// The driver itself fills in templates in tags.
		if !strings.HasPrefix(strings.ToLower(key), "tagspecification") {
			written[key] = orUnknown(value)
		}
	}
	return written
}

func (r *reader) attributesClass(node *value.Node) {
	var written struct {
		Metadata   metadata
		DriverName string
		Parameters map[string]string
	}
	if !r.decode(node, &written) {
		return
	}
	r.spellProvisioner(r.originOf("driverName"), written.DriverName, csiDrivers...)
	r.found.rest.AttributesClasses = append(r.found.rest.AttributesClasses, cluster.AttributesClass{
		Name: written.Metadata.Name, Place: r.place,
		Driver: orUnknown(written.DriverName), Parameters: r.parameters(written.Parameters),
		Origins: cluster.ClassOrigins(node, nil),
	})
}

type claim struct {
	value.Node
	Metadata metadata
	Spec     claimSpec
	// origins are those of the settings that an operator has under keys of its own.
	origins cluster.Origins
}

type claimSpec struct {
	value.Node
	StorageClassName *string
	VolumeName       string

	VolumeAttributesClassName, VolumeMode, AccessModes, Resources, DataSource, DataSourceRef *value.Node
}

var claimKeys = cluster.Keys{
	cluster.OfClass: {"storageClassName"}, cluster.OfAttributesClass: {"volumeAttributesClassName"},
	cluster.OfAccessModes: {"accessModes"}, cluster.OfSize: {"resources.requests.storage"},
}

const snapshotKind = "VolumeSnapshot"

func (r *reader) claim(written claim, namespace string) cluster.Claim {
	spec := written.Spec
	source := cmp.Or(spec.DataSource, spec.DataSourceRef)
	r.spell(written.Origin, roleKind, source.TextAt("kind"), snapshotKind, "PersistentVolumeClaim")
	r.spellKeys(source, "kind")
	c := cluster.Claim{
		Namespace: cmp.Or(namespace, defaultNamespace), Name: written.Metadata.Name, Place: r.placeOf(written.Origin),
		Volume: spec.VolumeName, FromSnapshot: source != nil, Restores: source.TextAt("kind") == snapshotKind,
		Origins: claimKeys.In(&spec.Node),
	}
	maps.Copy(c.Origins, written.origins)
	c.Origins.Set(cluster.OfClass, written.OriginAt("metadata", "annotations", corev1.BetaStorageClassAnnotation))
	for _, key := range slices.Sorted(maps.Keys(written.Metadata.Annotations)) {
		r.spell(written.Origin, roleKey, key, corev1.BetaStorageClassAnnotation)
	}
	if class := cluster.ClassAskedFor(written.Metadata.Annotations, spec.StorageClassName); class != nil {
		c.Class = new(orUnknown(*class))
	}

	var mode corev1.PersistentVolumeMode
	var size resources
	r.decodeAside(spec.VolumeAttributesClassName, "volumeAttributesClassName", &c.AttributesClass)
	r.decodeAside(spec.VolumeMode, "volumeMode", &mode)
	r.decodeAside(spec.AccessModes, "accessModes", &c.AccessModes)
	r.decodeAside(spec.Resources, "resources", &size)
	r.spellKeys(spec.Resources.At("requests"), "storage")
	c.AttributesClass = orUnknown(c.AttributesClass)
	c.Block = mode == corev1.PersistentVolumeBlock
	if quantity, ok := parseQuantity(size.Requests["storage"]); ok {
		c.Size = quantity.Value()
	}
	if cluster.IsUnknown(orUnknown(string(mode))) || spec.AccessModes.IsUnknown() {
		// Which access modes work depends on the volume mode.
		c.AccessModes = []corev1.PersistentVolumeAccessMode{cluster.UnknownText}
	}
	c.Origins = r.kept(c.Origins)
	return c
}

func (r *reader) persistentVolumeClaim(node *value.Node) {
	var written claim
	if r.decode(node, &written) {
		r.excuse("metadata.labels")
		r.found.rest.Claims = append(r.found.rest.Claims, r.claim(written, written.Metadata.Namespace))
	}
}
