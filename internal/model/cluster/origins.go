package cluster

import (
	"maps"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Setting names a thing that is set on an object, whatever a tool calls it.
type Setting string

// The settings of a group.
const (
	OfTypes    Setting = "instance types"
	OfZones    Setting = "zones"
	OfLabels   Setting = "labels"
	OfTaints   Setting = "taints"
	OfMinSize  Setting = "minimum size"
	OfMaxSize  Setting = "maximum size"
	OfDisks    Setting = "disks"
	OfImage    Setting = "image"
	OfMaxPods  Setting = "max pods"
	OfMetadata Setting = "metadata options"
	OfTags     Setting = "tags"
)

// The settings of a class. Its allowed topologies are OfZones, as is a volume's node affinity.
const (
	OfProvisioner Setting = "provisioner"
	OfBindingMode Setting = "binding mode"
	OfDefault     Setting = "default"
)

// OfDeletion is the time at which a volume was deleted.
const OfDeletion Setting = "deletion"

// The settings of a claim.
const (
	OfClass           Setting = "class"
	OfAttributesClass Setting = "attributes class"
	OfAccessModes     Setting = "access modes"
	OfSize            Setting = "size"
	OfSelector        Setting = "selector"
	OfSource          Setting = "data source"
)

// The settings of a workload. OfPlacement is its node selector, or else its node affinity.
const (
	OfReplicas  Setting = "replicas"
	OfStrategy  Setting = "strategy"
	OfPlacement Setting = "placement"
	OfSpreading Setting = "spreading"
	OfRequests  Setting = "requests"
	OfVolumes   Setting = "volumes"
)

// OfVersion is the version of a driver's add-on or chart.
const OfVersion Setting = "version"

// OfParameter is one parameter of a class, in any letter case.
func OfParameter(name string) Setting { return Setting("parameter " + strings.ToLower(name)) }

// OfTaint is one taint of a group, also a start-up taint.
func OfTaint(key string) Setting { return Setting("taint " + key) }

// OfType is one instance type of a group.
func OfType(name string) Setting { return Setting("type " + name) }

// Origins says where an object's settings are written. It lacks those that are left to a tool's default.
type Origins map[Setting]value.Origin

// Set records an origin that is somewhere. Copies of the object keep their own.
func (o *Origins) Set(setting Setting, origin value.Origin) {
	if origin.Line != 0 {
		*o = o.With(Origins{setting: origin})
	}
}

// With returns these origins and others, which win.
func (o Origins) With(others Origins) Origins {
	all := make(Origins, len(o)+len(others))
	maps.Copy(all, o)
	maps.Copy(all, others)
	return all
}

// Note is Set for a reader that has made the map itself, and may have many. The first that is somewhere counts.
func (o Origins) Note(setting Setting, origins ...value.Origin) {
	for _, origin := range origins {
		if _, has := o[setting]; !has && origin.Line != 0 {
			o[setting] = origin
		}
	}
}

// Keys says under which keys a tool has each setting: paths with dots, of which the first that is written counts.
type Keys map[Setting][]string

// In returns where a map has the settings.
func (k Keys) In(node *value.Node) Origins {
	origins := Origins{}
	for setting, paths := range k {
		for _, path := range paths {
			if first, _, _ := strings.Cut(path, "."); node.At(first) != nil {
				origins.Note(setting, node.OriginAt(strings.Split(path, ".")...))
			}
		}
	}
	return origins
}

var classKeys = Keys{
	OfProvisioner: {"provisioner", "driverName"}, OfBindingMode: {"volumeBindingMode"}, OfZones: {"allowedTopologies"},
}

// ClassOrigins returns those of a StorageClass or a VolumeAttributesClass, which has these annotations.
func ClassOrigins(class, annotations *value.Node) Origins {
	origins := classKeys.In(class)
	for _, key := range DefaultClassAnnotations {
		origins.Note(OfDefault, annotations.OriginAt(key))
	}
	for _, parameter := range class.At("parameters").Entries() {
		origins.Note(OfParameter(parameter.Key), parameter.Origin())
	}
	return origins
}

// Of returns the origin of the first of these settings that is written.
func (o Origins) Of(settings ...Setting) value.Origin {
	for _, setting := range settings {
		if origin, isWritten := o[setting]; isWritten {
			return origin
		}
	}
	return value.Origin{}
}
