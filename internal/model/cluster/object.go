package cluster

import "cmp"

// Kind says what sort of thing an Object is. A workload has its Kubernetes kind.
type Kind string

// The kinds that are not workloads. Reports print these names, so they never change.
const (
	KindNodeGroup     Kind = "NodeGroup"
	KindPool          Kind = "ebsk8s_node_pool"
	KindKarpenterPool Kind = "NodePool"
	KindInstanceType  Kind = "InstanceType"
	KindDriver        Kind = "Driver"
	KindController    Kind = "DriverController"
	KindDriverValue   Kind = "DriverValue"
	KindClass         Kind = "StorageClass"
	KindAttributes    Kind = "VolumeAttributesClass"
	KindClaim         Kind = "PersistentVolumeClaim"
	KindVolume        Kind = "PersistentVolume"
	KindArgument      Kind = "Argument"
	KindKey           Kind = "Key"
	KindKind          Kind = "Kind"
	KindAPIVersion    Kind = "APIVersion"
	KindProvisioner   Kind = "Provisioner"
	KindIgnore        Kind = "Ignore"
	KindAddon         Kind = "Addon"
)

// Object is the one thing that a diagnostic is about.
type Object struct {
	Kind            Kind
	Namespace, Name string
	Place           Place
}

// IsGroup tells whether the object stands for nodes.
func (o Object) IsGroup() bool {
	return o.Kind == KindNodeGroup || o.Kind == KindPool || o.Kind == KindKarpenterPool
}

// QualifiedName is the name behind its namespace, unless that is the default one.
func (o Object) QualifiedName() string {
	if o.Namespace == "" || o.Namespace == "default" {
		return o.Name
	}
	return o.Namespace + "/" + o.Name
}

// Compare orders objects by name, whatever order the input has them in.
func (o Object) Compare(other Object) int {
	return cmp.Or(
		cmp.Compare(o.Namespace, other.Namespace),
		cmp.Compare(o.Name, other.Name),
		cmp.Compare(o.Kind, other.Kind),
		o.Place.Compare(other.Place),
	)
}

// Object returns the group as an object. The zones of an ebsk8s_node_pool are one object, the pool.
func (g *Group) Object() Object {
	switch {
	case g.Pool != "":
		return Object{Kind: KindPool, Name: g.Pool, Place: g.Place}
	case g.Manager == Karpenter:
		return Object{Kind: KindKarpenterPool, Name: g.Name, Place: g.Place}
	}
	return Object{Kind: KindNodeGroup, Name: g.Name, Place: g.Place}
}

// Object returns the installation as an object.
func (d Driver) Object() Object { return Object{Kind: KindDriver, Name: DriverName, Place: d.Place} }

// Object returns the class as an object.
func (c Class) Object() Object { return Object{Kind: KindClass, Name: c.Name, Place: c.Place} }

// Object returns the class as an object.
func (c AttributesClass) Object() Object {
	return Object{Kind: KindAttributes, Name: c.Name, Place: c.Place}
}

// Object returns the claim as an object.
func (c Claim) Object() Object {
	return Object{Kind: KindClaim, Namespace: c.Namespace, Name: c.Name, Place: c.Place}
}

// Object returns the volume as an object.
func (v Volume) Object() Object { return Object{Kind: KindVolume, Name: v.Name, Place: v.Place} }

// Label names the volume by its claim, if it has one, as a provisioned volume's own name is a random one.
func (v Volume) Label() string {
	return cmp.Or(Object{Namespace: v.ClaimNamespace, Name: v.ClaimName}.QualifiedName(), v.Name)
}

// Object returns the workload as an object.
func (w Workload) Object() Object {
	return Object{Kind: Kind(w.Kind), Namespace: w.Namespace, Name: w.Name, Place: w.Place}
}

// Object returns one of the resource's arguments as an object.
func (a *Argument) Object() Object {
	return Object{Kind: KindArgument, Name: a.String(), Place: a.Place()}
}
