package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/ebs"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// ClassesInPlay lists the input's EBS classes, without those of EKS and kOps unless a claim or a volume uses them.
func (t *Topology) ClassesInPlay() []cluster.Class {
	return list.Where(t.Classes, func(class cluster.Class) bool {
		return class.IsEBS() && (!t.isBuiltIn(class) || t.isUsed(class))
	})
}

func (t *Topology) isUsed(class cluster.Class) bool {
	claimed := slices.ContainsFunc(t.Claims, func(claim Claim) bool { return claim.Wants(class) })
	return claimed || slices.ContainsFunc(t.Volumes, func(v cluster.Volume) bool { return v.Class == class.Name })
}

// ClassNames lists, sorted, the names of classes.
func ClassNames(classes []cluster.Class) []string {
	return list.Distinct(list.Map(classes, func(class cluster.Class) string { return class.Name }))
}

// LacksClasses says why the absence of a storage class proves nothing. It is nil where the input shows all of them.
func (t *Topology) LacksClasses() Missing {
	if t.MayHideClasses() || t.LacksNodes() != nil && !t.ListsRunningClasses() {
		return Lacking("The cluster may have storage classes that are not in the input. " +
			"Check the claims together with all that makes the cluster and its classes.")
	}
	return nil
}

// ListsRunningClasses tells whether a running cluster has listed its classes.
func (t *Topology) ListsRunningClasses() bool {
	return slices.ContainsFunc(t.Classes, func(class cluster.Class) bool { return class.Running })
}

// MayHideClasses tells whether input that is unread or unknown may hold a class.
func (t *Topology) MayHideClasses() bool {
	isUnnamed := func(class cluster.Class) bool { return cluster.IsUnknown(class.Name) }
	hiddenInValues := t.Driver.Deployed.ClassesUnknown || t.Driver.Sensitive
	return t.Cluster.MayLack(gap.Classes) || hiddenInValues || slices.ContainsFunc(t.Classes, isUnnamed)
}

// RequestFor returns what the cluster's driver would ask of EC2 for a class.
func (t *Topology) RequestFor(class cluster.Class, attributes map[string]string) ebs.Request {
	request := ebs.Request{Class: class, Driver: t.Driver.Deployed.Version, Attributes: attributes}
	if t.Driver.runsNewest() {
		request.Driver = release.NewestCounted
	}
	controller := t.Driver.Deployed.Controller
	request.SkipsInvalidTags = t.Driver.LacksController() != nil || controller != nil && controller.SkipsInvalidTags
	return request
}

// runsNewest tells whether nothing names a release, so that the newest is taken to run.
func (d *Driver) runsNewest() bool {
	return d.Installer != cluster.ByKops && !d.Version.Known() && !d.Sets("image", "tag")
}

// AttributesOf returns the parameters of a claim's VolumeAttributesClass, and false if the input lacks that.
func (t *Topology) AttributesOf(claim Claim) (map[string]string, bool) {
	if claim.AttributesClass == "" {
		return nil, true
	}
	for _, attributes := range SortedByObject(t.Cluster.AttributesClasses) {
		if attributes.Name == claim.AttributesClass {
			return attributes.Parameters, true
		}
	}
	return map[string]string{cluster.UnknownText: cluster.UnknownText}, false
}

// eksClass is in every EKS cluster. It is the default in those that were created before 1.30.
var eksClass = cluster.Class{Name: cluster.BuiltInClass, Provisioner: cluster.InTreeProvisioner, WaitsForPod: true}

// kopsClasses come with kOps unless cloudConfig.manageStorageClasses is false.
var kopsClasses = []cluster.Class{
	{Name: "default", Provisioner: cluster.InTreeProvisioner},
	{Name: "gp2", Provisioner: cluster.InTreeProvisioner},
	{Name: "kops-csi-1-21", Provisioner: cluster.DriverProvisioner, WaitsForPod: true, Default: true},
	{Name: "kops-ssd-1-17", Provisioner: cluster.InTreeProvisioner, WaitsForPod: true},
}

// IsKopsClass tells whether kOps makes a class of this name.
func IsKopsClass(name string) bool { return slices.Contains(ClassNames(kopsClasses), name) }

// resolveBuiltIn finds the classes that EKS or kOps brings, and that the input does not show itself.
func (t *Topology) resolveBuiltIn() {
	if at := t.Cluster.KopsClassesAt; at != nil {
		for _, class := range kopsClasses {
			class.Place = *at
			t.BuiltIn = append(t.BuiltIn, class)
		}
	} else if !t.ListsRunningClasses() || t.MayHideClasses() { // a running cluster would list it
		class := eksClass
		// Who adds a default of their own takes the mark off this one, often in a way that the input does not show.
		hasOwn := slices.ContainsFunc(t.Classes, func(class cluster.Class) bool { return class.Default })
		class.Default = t.MayKeepOldDefault() && !hasOwn && t.LacksClasses() == nil
		t.BuiltIn = []cluster.Class{class}
	}
	t.BuiltIn = slices.DeleteFunc(t.BuiltIn, func(class cluster.Class) bool { return t.shows(class.Name) })
}

// MayKeepOldDefault tells whether EKS made gp2 the default, and the input does not show what became of it.
func (t *Topology) MayKeepOldDefault() bool {
	madeDefault := !t.Cluster.ByKops && release.EKSCreatesDefaultClass.In(t.Cluster.Versions.Kubernetes)
	return madeDefault && !t.shows(eksClass.Name)
}

func (t *Topology) shows(name string) bool {
	return slices.ContainsFunc(t.Classes, func(class cluster.Class) bool { return class.Name == name })
}

func (t *Topology) isBuiltIn(class cluster.Class) bool {
	isSame := func(own cluster.Class) bool { return own.Name == class.Name && own.Provisioner == class.Provisioner }
	return isSame(eksClass) || t.Cluster.ByKops && slices.ContainsFunc(kopsClasses, isSame)
}

// UnlistedClassesInPlay lists the classes of EKS or kOps that claims use and the input lacks, each placed at a claim.
func (t *Topology) UnlistedClassesInPlay() []cluster.Class {
	var used []cluster.Class
	for _, class := range t.BuiltIn {
		if at := slices.IndexFunc(t.Claims, func(claim Claim) bool { return claim.Wants(class) }); at >= 0 {
			class.Place = t.Claims[at].Place
			used = append(used, class)
		}
	}
	return used
}
