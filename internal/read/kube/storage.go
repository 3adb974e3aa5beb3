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

const (
	defaultNamespace = "default"
	// betaClassAnnotation still wins over storageClassName.
	betaClassAnnotation = corev1.BetaStorageClassAnnotation
)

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
			r.spellLabel(r.lineOf("allowedTopologies"), expression.Key)
			for _, zone := range expression.Values {
				r.settled(node.Line, "a zone in allowedTopologies", zone)
			}
		}
	}
	mode := r.text(written.VolumeBindingMode, "volumeBindingMode")
	if mode != "" && mode != "Immediate" && mode != "WaitForFirstConsumer" {
		r.failf(written.VolumeBindingMode.Line,
			"volumeBindingMode must be WaitForFirstConsumer or Immediate, not %q", mode)
	}
	r.excuse("metadata.labels")
	r.spellKeys(node.At("metadata", "annotations"), cluster.DefaultClassAnnotations...)
	for _, key := range cluster.DefaultClassAnnotations {
		r.settled(node.Line, "whether it is the default", orUnknown(written.Metadata.Annotations[key]))
	}
	provisioner := r.settled(node.Line, "provisioner", orUnknown(written.Provisioner))
	r.spellProvisioner(r.lineOf("provisioner"), provisioner, ebsProvisioners...)
	r.found.rest.Classes = append(r.found.rest.Classes, cluster.Class{
		Name: written.Metadata.Name, Place: r.place.At(node.Line), Provisioner: provisioner,
		Default: cluster.IsDefaultClass(written.Metadata.Annotations), WaitsForPod: mode == "WaitForFirstConsumer",
		Parameters: r.parameters(written.Parameters), AllowedTopologies: written.AllowedTopologies,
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
	r.spellProvisioner(r.lineOf("driverName"), written.DriverName, csiDrivers...)
	r.found.rest.AttributesClasses = append(r.found.rest.AttributesClasses, cluster.AttributesClass{
		Name: written.Metadata.Name, Place: r.place.At(node.Line),
		Driver: orUnknown(written.DriverName), Parameters: r.parameters(written.Parameters),
	})
}

type claim struct {
	Line     int `value:"line"`
	Metadata metadata
	Spec     claimSpec
}

type claimSpec struct {
	StorageClassName *string
	VolumeName       string

	VolumeAttributesClassName, VolumeMode, AccessModes, Resources, DataSource, DataSourceRef *value.Node
}

const snapshotKind = "VolumeSnapshot"

func (r *reader) claim(written claim, namespace string) cluster.Claim {
	spec := written.Spec
	source := cmp.Or(spec.DataSource, spec.DataSourceRef)
	r.spell(written.Line, roleKind, source.TextAt("kind"), snapshotKind, "PersistentVolumeClaim")
	r.spellKeys(source, "kind")
	c := cluster.Claim{
		Namespace: cmp.Or(namespace, defaultNamespace), Name: written.Metadata.Name, Place: r.place.At(written.Line),
		Volume: spec.VolumeName, FromSnapshot: source != nil, Restores: source.TextAt("kind") == snapshotKind,
	}
	for _, key := range slices.Sorted(maps.Keys(written.Metadata.Annotations)) {
		r.spell(written.Line, roleKey, key, betaClassAnnotation)
	}
	if annotated, ok := written.Metadata.Annotations[betaClassAnnotation]; ok {
		c.Class = new(orUnknown(annotated))
	} else if spec.StorageClassName != nil {
		c.Class = new(orUnknown(*spec.StorageClassName))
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
	return c
}

func (r *reader) persistentVolumeClaim(node *value.Node) {
	var written claim
	if r.decode(node, &written) {
		r.excuse("metadata.labels")
		r.found.rest.Claims = append(r.found.rest.Claims, r.claim(written, written.Metadata.Namespace))
	}
}
