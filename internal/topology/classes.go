package topology

import (
	"regexp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// ClassesInPlay lists the input's EBS classes, without those of EKS and kOps unless a claim or a volume uses them.
func (t *Topology) ClassesInPlay() []cluster.Class {
	return slices.DeleteFunc(slices.Clone(t.Classes), func(class cluster.Class) bool {
		return !class.IsEBS() || t.isBuiltIn(class) && !t.isUsed(class)
	})
}

func (t *Topology) isUsed(class cluster.Class) bool {
	claimed := slices.ContainsFunc(t.Claims, func(claim Claim) bool { return claim.wants(class) })
	return claimed || slices.ContainsFunc(t.Volumes, func(v cluster.Volume) bool { return v.Class == class.Name })
}

// DefaultClasses lists the classes that are sure to be marked as the default. Of several with one name, it lists one.
func (t *Topology) DefaultClasses() []cluster.Class {
	all := slices.Concat(t.Classes, t.builtIn)
	defaults := slices.DeleteFunc(all, func(class cluster.Class) bool { return !class.Default })
	return slices.CompactFunc(defaults, func(a, b cluster.Class) bool { return a.Name == b.Name })
}

// lacksClasses says why the absence of a storage class proves nothing. It is nil where the input shows all of them.
func (t *Topology) lacksClasses() Missing {
	if t.mayHideClasses() || t.lacksNodes() != nil && !t.listsRunningClasses() {
		return missing("The cluster may have storage classes that are not in the input. " +
			"Check the claims together with all that makes the cluster and its classes.")
	}
	return nil
}

func (t *Topology) listsRunningClasses() bool {
	return slices.ContainsFunc(t.Classes, func(class cluster.Class) bool { return class.Running })
}

func (t *Topology) mayHideClasses() bool {
	isUnnamed := func(class cluster.Class) bool { return cluster.IsUnknown(class.Name) }
	hiddenInValues := t.Driver.Deployed.ClassesUnknown || t.Driver.Sensitive
	return t.Cluster.MayLack(gap.Classes) || hiddenInValues || slices.ContainsFunc(t.Classes, isUnnamed)
}

// HasDefaultClass tells whether a claim that names no class gets one.
func (t *Topology) HasDefaultClass() Answer {
	if len(t.DefaultClasses()) > 0 {
		return yes
	}
	showsClasses := len(t.Classes) > 0 && !t.mayHideClasses()
	madeWithout := t.Cluster.Versions.Kubernetes.Known() && t.lacksClasses() == nil
	mayBeBuiltIn := (t.Cluster.ByKops || t.mayKeepOldDefault()) && !t.listsRunningClasses()
	if mayBeBuiltIn || !showsClasses && !madeWithout {
		return maybe(missing("A claim names no class, " +
			"and the cluster may have a default one that is not in the input. Add all of its StorageClasses."))
	}
	return no
}

// otherProviders matches the names that people give to classes of other kinds of storage, which charts often bring.
var otherProviders = regexp.MustCompile(`(?i)efs|fsx|nfs|smb|s3|lustre|ontap|local|host-?path|nvme|` +
	`longhorn|ceph|rook|openebs|mayastor|portworx|topolvm|linstor|directpv|juicefs`)

// LacksItsClass tells whether a claim waits for a volume of a class that the cluster does not have.
func (t *Topology) LacksItsClass(claim Claim) Answer {
	if claim.Class == nil || *claim.Class == "" || !claim.needsVolume() || len(claim.Classes) > 0 {
		return no
	}
	name := *claim.Class
	isOfClass := func(volume cluster.Volume) bool { return volume.Class == name && volume.ClaimName == "" }
	switch {
	case slices.Contains(t.Cluster.OtherVolumeClasses, name), slices.ContainsFunc(t.Volumes, isOfClass):
		return no // a volume that was made by hand needs no StorageClass
	case cluster.IsUnknown(name), slices.ContainsFunc(t.Cluster.OtherVolumeClasses, cluster.IsUnknown):
		return maybe(MissingFor(claim.Object(), "the name of a storage class is not known. Check again once it is."))
	case otherProviders.MatchString(name):
		return maybe(MissingFor(claim.Object(),
			"its class is not in the input, and is named like one of another kind of storage. Add the StorageClass."))
	case t.Cluster.ByKops && t.Cluster.KopsClassesAt == nil && isKopsClass(name):
		return maybe(missing("Whether kOps makes its own storage classes is not in the input. " +
			"Add the Cluster or the class."))
	}
	return yes.unless(t.lacksClasses())
}

// ClassNames lists, sorted, the names of the classes that the cluster is known to have.
func (t *Topology) ClassNames() []string {
	var names []string
	for _, class := range slices.Concat(t.Classes, t.builtIn) {
		names = append(names, class.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// HasDriver tells whether the cluster has the ordinary driver, or needs none for its ordinary classes.
func (t *Topology) HasDriver() Answer {
	// With only Auto Mode nodes, a driver would serve no class.
	if !t.Driver.Assumed || t.Cluster.ByKops || t.hasOnlyAutoMode() {
		return yes
	}
	needed := Has(release.KubernetesNeedsDriver, t.Cluster.Versions.Kubernetes, missingKubernetes)
	if needed.Verdict == verdict.Yes && t.Cluster.MayLack(gap.Driver) {
		return maybe(missing("Some input is not known, and may hold the driver. Check again once it is."))
	}
	return needed.Not()
}
