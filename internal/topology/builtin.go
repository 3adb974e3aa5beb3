package topology

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// eksClass is in every EKS cluster. It is the default in those that were created before 1.30.
var eksClass = cluster.Class{Name: cluster.BuiltInClass, Provisioner: cluster.InTreeProvisioner, WaitsForPod: true}

// kopsClasses come with kOps unless cloudConfig.manageStorageClasses is false.
var kopsClasses = []cluster.Class{
	{Name: "default", Provisioner: cluster.InTreeProvisioner},
	{Name: "gp2", Provisioner: cluster.InTreeProvisioner},
	{Name: "kops-csi-1-21", Provisioner: cluster.DriverProvisioner, WaitsForPod: true, Default: true},
	{Name: "kops-ssd-1-17", Provisioner: cluster.InTreeProvisioner, WaitsForPod: true},
}

func isKopsClass(name string) bool {
	return slices.ContainsFunc(kopsClasses, func(class cluster.Class) bool { return class.Name == name })
}

// resolveBuiltIn finds the classes that EKS or kOps brings, and that the input does not show itself.
func (t *Topology) resolveBuiltIn() {
	if at := t.Cluster.KopsClassesAt; at != nil {
		for _, class := range kopsClasses {
			class.Place = *at
			t.builtIn = append(t.builtIn, class)
		}
	} else {
		class := eksClass
		// Who adds a default of their own takes the mark off this one, often in a way that the input does not show.
		hasOwn := slices.ContainsFunc(t.Classes, func(class cluster.Class) bool { return class.Default })
		class.Default = t.mayKeepOldDefault() && !hasOwn && t.lacksClasses() == nil
		t.builtIn = []cluster.Class{class}
	}
	t.builtIn = slices.DeleteFunc(t.builtIn, func(class cluster.Class) bool { return t.shows(class.Name) })
}

// mayKeepOldDefault tells whether EKS made gp2 the default, and the input does not show what became of it.
func (t *Topology) mayKeepOldDefault() bool {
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
	for _, class := range t.builtIn {
		if at := slices.IndexFunc(t.Claims, func(claim Claim) bool { return claim.wants(class) }); at >= 0 {
			class.Place = t.Claims[at].Place
			used = append(used, class)
		}
	}
	return used
}
