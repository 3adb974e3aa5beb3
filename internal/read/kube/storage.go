package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const defaultNamespace = "default"

var csiDrivers = []string{cluster.DriverProvisioner, cluster.AutoModeProvisioner}

func (r *reader) storageClass(node *value.Node) {
	var written struct {
		Metadata          object.Metadata
		Provisioner       string
		VolumeBindingMode *value.Node
		Parameters        map[string]string
		AllowedTopologies []corev1.TopologySelectorTerm
	}
	if !r.Decode(node, &written) {
		return
	}
	for _, term := range written.AllowedTopologies {
		for _, expression := range term.MatchLabelExpressions {
			r.spellLabel(r.OriginOf("allowedTopologies"), expression.Key)
			for _, zone := range expression.Values {
				r.Settled(node.Origin, "a zone in allowedTopologies", zone)
			}
		}
	}
	mode := r.Text(written.VolumeBindingMode, "volumeBindingMode")
	if mode != "" && mode != "Immediate" && mode != "WaitForFirstConsumer" {
		r.Failf(written.VolumeBindingMode.Origin,
			"volumeBindingMode must be WaitForFirstConsumer or Immediate")
	}
	r.Excuse("metadata.labels")
	r.SpellKeys(node.At("metadata", "annotations"), cluster.DefaultClassAnnotations...)
	for _, key := range cluster.DefaultClassAnnotations {
		r.Settled(node.Origin, "whether it is the default", object.OrUnknown(written.Metadata.Annotations[key]))
	}
	provisioner := r.Settled(node.Origin, "provisioner", object.OrUnknown(written.Provisioner))
	r.spellProvisioner(r.OriginOf("provisioner"), provisioner, ebsProvisioners...)
	r.Part.Classes = append(r.Part.Classes, cluster.Class{
		Name: written.Metadata.Name, Place: r.Place, Provisioner: provisioner,
		Default: cluster.IsDefaultClass(written.Metadata.Annotations), WaitsForPod: mode == "WaitForFirstConsumer",
		Parameters: r.parameters(written.Parameters), AllowedTopologies: written.AllowedTopologies,
		Origins: cluster.ClassOrigins(node, node.At("metadata", "annotations")),
	})
}

// parameters returns those of a class. When they are unknown as a whole, so is the type, on which all others depend.
func (r *reader) parameters(written map[string]string) map[string]string {
	if r.Excuse("parameters") {
		r.Gapf(gap.Settle, gap.Nothing, "The parameters of %s were not checked, as they are not known.", r.Object)
		return map[string]string{"type": cluster.UnknownText}
	}
	for key, value := range written {
		// The driver itself fills in templates in tags.
		if !strings.HasPrefix(strings.ToLower(key), "tagspecification") {
			written[key] = object.OrUnknown(value)
		}
	}
	return written
}

func (r *reader) attributesClass(node *value.Node) {
	var written struct {
		Metadata   object.Metadata
		DriverName string
		Parameters map[string]string
	}
	if !r.Decode(node, &written) {
		return
	}
	r.spellProvisioner(r.OriginOf("driverName"), written.DriverName, csiDrivers...)
	r.Part.AttributesClasses = append(r.Part.AttributesClasses, cluster.AttributesClass{
		Name: written.Metadata.Name, Place: r.Place,
		Driver: object.OrUnknown(written.DriverName), Parameters: r.parameters(written.Parameters),
		Origins: cluster.ClassOrigins(node, nil),
	})
}

type claim struct {
	value.Node
	Metadata object.Metadata
	Spec     claimSpec
	// origins are those of the settings that an operator has under keys of its own.
	origins cluster.Origins
}

type claimSpec struct {
	value.Node
	StorageClassName *string
	VolumeName       string

	VolumeAttributesClassName, VolumeMode, AccessModes, Resources, Selector, DataSource, DataSourceRef *value.Node
}

var claimKeys = cluster.Keys{
	cluster.OfClass: {"storageClassName"}, cluster.OfAttributesClass: {"volumeAttributesClassName"},
	cluster.OfAccessModes: {"accessModes"}, cluster.OfSize: {"resources.requests.storage"},
	cluster.OfSelector: {"selector"}, cluster.OfSource: {"dataSource", "dataSourceRef"},
}

const snapshotKind, claimKind = "VolumeSnapshot", "PersistentVolumeClaim"

func (r *reader) claim(written claim, namespace string) cluster.Claim {
	spec := written.Spec
	source := cmp.Or(spec.DataSource, spec.DataSourceRef)
	r.Spell(written.Origin, object.RoleKind, source.TextAt("kind"), snapshotKind, claimKind)
	r.SpellKeys(source, "kind")
	c := cluster.Claim{
		Namespace: cmp.Or(namespace, defaultNamespace), Name: written.Metadata.Name, Place: r.PlaceOf(written.Origin),
		Volume: spec.VolumeName, FromSnapshot: source != nil, Restores: source.TextAt("kind") == snapshotKind,
		Clones: source.TextAt("kind") == claimKind, Origins: claimKeys.In(&spec.Node),
	}
	maps.Copy(c.Origins, written.origins)
	c.Origins.Set(cluster.OfClass, written.OriginAt("metadata", "annotations", corev1.BetaStorageClassAnnotation))
	for _, key := range slices.Sorted(maps.Keys(written.Metadata.Annotations)) {
		r.Spell(written.Origin, object.RoleKey, key, corev1.BetaStorageClassAnnotation)
	}
	if class := cluster.ClassAskedFor(written.Metadata.Annotations, spec.StorageClassName); class != nil {
		c.Class = new(object.OrUnknown(*class))
	}

	var mode corev1.PersistentVolumeMode
	var size resources
	r.DecodeAside(spec.VolumeAttributesClassName, "volumeAttributesClassName", &c.AttributesClass)
	r.DecodeAside(spec.VolumeMode, "volumeMode", &mode)
	r.DecodeAside(spec.AccessModes, "accessModes", &c.AccessModes)
	r.DecodeAside(spec.Resources, "resources", &size)
	if !r.DecodeAside(spec.Selector, "selector", &c.Selector) {
		c.Selector = nil // it may be null
	}
	r.SpellKeys(spec.Resources.At("requests"), "storage")
	c.AttributesClass = object.OrUnknown(c.AttributesClass)
	c.Block = mode == corev1.PersistentVolumeBlock
	if quantity, ok := parseQuantity(size.Requests["storage"]); ok {
		c.Size = quantity.Value()
	}
	if cluster.IsUnknown(object.OrUnknown(string(mode))) || spec.AccessModes.IsUnknown() {
		// Which access modes work depends on the volume mode.
		c.AccessModes = []corev1.PersistentVolumeAccessMode{cluster.UnknownText}
	}
	c.Origins = r.Kept(c.Origins)
	return c
}

func (r *reader) persistentVolumeClaim(node *value.Node) {
	var written claim
	if r.Decode(node, &written) {
		r.Excuse("metadata.labels")
		r.Part.Claims = append(r.Part.Claims, r.claim(written, written.Metadata.Namespace))
	}
}
